//! One whole search on some of the examples: the best scorecards found for each size.

mod beam;
mod card;
mod consensus;
mod cover;
mod motif;
mod outcome;
mod pool;
mod propose;
mod pulls;
mod scan;
mod selection;
mod tableau;
#[cfg(feature = "timing")]
pub(crate) mod timing;

use relsep_core::{BitSet, Budget};

use crate::column::Rule;
use crate::logistic::{Logistic, joint_loss, rivals};
use crate::progress::Stretch;
use crate::space::Space;
use card::Card;

pub(crate) use consensus::{Choice, Consensus, Targets};
pub(crate) use outcome::{Outcome, Stage, schedule};

/// Looks for a few rules, any of which accepts a row. Its last stage is exact if they make no error.
pub(crate) fn search_rules(
    space: &Space,
    class: &BitSet,
    train: &BitSet,
    most: usize,
    budget: &Budget,
) -> Outcome {
    let (positives, mut negatives) = (train.intersection(class), train.clone());
    negatives.subtract(class);
    let mut model = Logistic::new(train.clone(), class);
    let (rules, exact) = cover::cover(
        space,
        (&positives, negatives),
        (most, model.loss / 3.0),
        budget,
    );
    let mut accepted = BitSet::empty(train.universe());
    rules
        .iter()
        .for_each(|rule| accepted.union_with(&rule.rows(train.universe())));
    let stage = |model: &Logistic, rules: Vec<Rule>| Stage {
        size: rules.len(),
        loss: model.loss,
        charge: rules.iter().map(Rule::charge).sum(),
        rules: vec![rules],
        scores: vec![model.scores().to_vec()],
    };
    let bare = stage(&model, Vec::new());
    model.features.push(accepted.into());
    model.weights.push(0.0);
    model.refit();
    Outcome {
        stages: vec![bare, stage(&model, rules)],
        exact,
    }
}

/// Grows a scorecard for each of the `classes`, given as their rows, on the rows in `train`.
/// The `redundancy` says how many of those count as one.
pub(crate) fn search(
    space: &Space,
    classes: &[BitSet],
    train: &BitSet,
    (schedule, redundancy): (&[usize], f64),
    (budget, progress): (&Budget, &Stretch),
) -> Outcome {
    let card = |class: &BitSet| Card::new(space, Logistic::new(train.clone(), class), redundancy);
    let mut cards: Vec<Card> = classes.iter().map(card).collect();
    let stage = |cards: &[Card], size| Stage {
        size,
        loss: joint_loss(cards.iter().map(|card| &card.chosen.model)),
        charge: cards.iter().map(Card::base_charge).sum(),
        rules: cards.iter().map(|card| card.chosen.rules()).collect(),
        scores: cards
            .iter()
            .map(|card| card.chosen.model.scores().to_vec())
            .collect(),
    };
    let mut stages = vec![stage(&cards, 0)];
    let (mut done, mut idle) = (0, 0);
    while done < schedule.len() && idle < 2 && budget.check().is_ok() {
        let (size, mut changed) = (schedule[done], false);
        for class in (0..cards.len()).take_while(|_| budget.check().is_ok()) {
            if cards.len() > 1 {
                let rivals = rivals(cards.iter().map(|card| &card.chosen.model), class);
                cards[class].chosen.model.face(rivals);
            }
            changed |= cards[class].round(size, budget);
        }
        stages.retain(|stage| stage.size < size);
        stages.push(stage(&cards, size));
        idle = if changed { 0 } else { idle + 1 };
        done += 1;
        progress.advance(1, budget);
    }
    progress.advance(schedule.len() - done, budget);
    Outcome {
        stages,
        exact: cards[0].is_exact(),
    }
}
