//! One whole search on some of the examples: the best scorecards found for each size.

mod beam;
mod card;
mod pool;
mod propose;
mod scan;

use relsep_core::{BitSet, Budget};

use crate::logistic::{Logistic, rivals};
use crate::progress::Progress;
use crate::rule::Rule;
use crate::space::Space;
use card::Card;

/// The rounds of swaps alone that follow the last addition.
const POLISHING_ROUNDS: usize = 3;

/// The scorecards with at most some number of features each.
pub(crate) struct Stage {
    pub(crate) rules: Vec<Vec<Rule>>,
    /// For each scorecard, the log-odds of each row that was held out.
    pub(crate) held_out: Vec<Vec<f32>>,
}

pub(crate) struct Outcome {
    /// From no feature up, until the limit or until nothing more helps.
    pub(crate) stages: Vec<Stage>,
    /// Whether the last stage is a short model with no training error.
    pub(crate) exact: bool,
}

impl Outcome {
    pub(crate) fn stage(&self, size: usize) -> &Stage {
        &self.stages[size.min(self.stages.len() - 1)]
    }
}

/// The number of progress steps that a search takes.
pub(crate) fn steps(max_features: usize) -> usize {
    max_features.saturating_add(POLISHING_ROUNDS)
}

/// Grows a scorecard for each of the `classes`, given as their rows, on the rows in `train`.
pub(crate) fn search(
    space: &Space,
    classes: &[BitSet],
    train: &BitSet,
    max_features: usize,
    (budget, progress): (&Budget, &Progress),
) -> Outcome {
    let card = |class: &BitSet| Card::new(space, Logistic::new(train.clone(), class.clone()));
    let mut cards: Vec<Card> = classes.iter().map(card).collect();
    let held_out = train.clone().complement();
    let stage = |cards: &[Card]| Stage {
        rules: (cards
            .iter()
            .map(|c| c.terms.iter().map(|t| t.rule.clone()).collect()))
        .collect(),
        held_out: (cards
            .iter()
            .map(|c| held_out.iter().map(|r| c.model.scores[r]).collect()))
        .collect(),
    };
    let mut stages = vec![stage(&cards)];
    let (mut done, mut idle) = (0, 0);
    while done < steps(max_features) && idle < 2 && budget.check().is_ok() {
        let grow = stages.len() <= max_features && !cards[0].is_exact();
        let mut changed = false;
        for class in (0..cards.len()).take_while(|_| budget.check().is_ok()) {
            if cards.len() > 1 {
                let scores: Vec<&[f32]> = cards.iter().map(|c| &c.model.scores[..]).collect();
                cards[class].model.rivals = rivals(&scores, class);
                cards[class].model.refit();
            }
            changed |= cards[class].round(grow, budget);
        }
        stages.truncate(cards.iter().map(|c| c.terms.len()).max().unwrap_or(0));
        stages.push(stage(&cards));
        idle = if changed { 0 } else { idle + 1 };
        done += 1;
        progress.advance(1);
    }
    progress.advance(steps(max_features) - done);
    Outcome {
        stages,
        exact: cards[0].is_exact(),
    }
}
