//! The final features, chosen from all that the inner searches had.
//!
//! The average of several searches varies less than any of them, so by default one scorecard is
//! fitted to imitate it. Where a few strong features explain as much, those are taken instead.

use relsep_core::BitSet;

use super::selection::{Selection, Term};
use super::{Outcome, schedule};
use crate::logistic::{Logistic, rivals};
use crate::rule::Rule;

/// How far each label is moved towards the average prediction.
const SMOOTHING: f32 = 0.7;
/// What a nat of description costs with smoothed labels, which have little noise left to fit.
const SMOOTH_PRICE: f64 = 0.05;
/// What it costs for the few strong features: more than the best of many noisy ones gains.
const STRICT_PRICE: f64 = 3.0;

/// A label between 0 and 1 for each row.
pub(crate) type Targets = Vec<f32>;

/// Features for each class's scorecard.
pub(crate) struct Choice {
    pub(crate) rules: Vec<Vec<Rule>>,
    /// The labels that they were chosen for, and the log-odds that they give each row.
    pub(crate) targets: Vec<Targets>,
    pub(crate) scores: Vec<Vec<f32>>,
    /// Their description, at the price that they were chosen at.
    pub(crate) charge: f64,
}

impl Choice {
    /// Whether it makes no training error, given the rows of each class that has a scorecard.
    pub(crate) fn fits(&self, classes: &[BitSet]) -> bool {
        let leads = |card: usize, row: usize| match &self.scores[..] {
            [only] => only[row] > 0.0,
            all => (0..all.len()).all(|other| other == card || all[other][row] < all[card][row]),
        };
        let right = |(card, class): (usize, &BitSet)| {
            (0..class.universe()).all(|row| leads(card, row) == class.contains(row))
        };
        classes.iter().enumerate().all(right)
    }
}

pub(crate) struct Consensus<'a> {
    pub(crate) searches: Vec<&'a Outcome>,
    /// The rows of each class that gets a scorecard.
    pub(crate) classes: &'a [BitSet],
}

impl Consensus<'_> {
    /// At most `most` features for each class that imitate the average of the searches at a stage.
    pub(crate) fn smooth(&self, stage: usize, most: usize) -> Choice {
        self.choose(self.targets(stage, SMOOTHING), SMOOTH_PRICE, most)
    }

    /// At most `most` features for each class that pay for their description on the true labels.
    pub(crate) fn strict(&self, most: usize) -> Choice {
        self.choose(self.targets(0, 0.0), STRICT_PRICE, most)
    }

    fn targets(&self, stage: usize, smoothing: f32) -> Vec<Targets> {
        let (searches, classes) = (&self.searches, self.classes);
        let odds = |card: usize| -> Vec<f32> {
            let of_row = |row: usize| {
                let scores = searches
                    .iter()
                    .map(|search| search.stage(stage).scores[card][row]);
                (scores.sum::<f32>() / searches.len() as f32)
                    .clamp(-30.0, 30.0)
                    .exp()
            };
            (0..classes[card].universe()).map(of_row).collect()
        };
        let mut targets: Vec<Targets> = (0..classes.len()).map(odds).collect();
        for row in 0..classes[0].universe() {
            let negative = f32::from(classes.len() == 1);
            let total = targets.iter().fold(negative, |sum, odds| sum + odds[row]);
            for (targets, class) in targets.iter_mut().zip(classes) {
                let label = f32::from(class.contains(row));
                targets[row] = label + smoothing * (targets[row] / total - label);
            }
        }
        targets
    }

    fn choose(&self, targets: Vec<Targets>, price: f64, most: usize) -> Choice {
        let start = |(card, class): (usize, &BitSet)| {
            let model = Logistic::new(BitSet::full(class.universe()), class);
            let chosen = Selection::new(model.smoothed(&targets[card]), price);
            let stages = self.searches.iter().flat_map(|search| &search.stages);
            let mut rules: Vec<&Rule> = Vec::new();
            for rule in stages.flat_map(|stage| &stage.rules[card]) {
                rules.extend((!rules.contains(&rule)).then_some(rule));
            }
            let candidates = rules
                .into_iter()
                .map(|rule| chosen.term(rule.clone()))
                .collect();
            (chosen, candidates)
        };
        let mut cards: Vec<(Selection, Vec<Term>)> =
            self.classes.iter().enumerate().map(start).collect();
        for size in schedule(most) {
            let mut changed = false;
            for class in 0..cards.len() {
                if cards.len() > 1 {
                    let rivals = rivals(cards.iter().map(|card| &card.0.model), class);
                    cards[class].0.model.face(rivals);
                }
                let (chosen, candidates) = &mut cards[class];
                let near = chosen.terms.iter().flat_map(|term| term.rule.neighbours());
                candidates.extend(near.map(|rule| chosen.term(rule)));
                chosen.sift(candidates);
                let before = chosen.model.loss + chosen.charge();
                chosen.grow(size, candidates);
                chosen.swap(candidates);
                chosen.prune(candidates);
                changed |= chosen.model.loss + chosen.charge() < before - 0.05 * price;
            }
            if !changed {
                break;
            }
        }
        let cards = || cards.iter().map(|card| &card.0);
        Choice {
            rules: cards().map(Selection::rules).collect(),
            scores: cards().map(|card| card.model.scores().to_vec()).collect(),
            charge: cards().map(Selection::charge).sum(),
            targets,
        }
    }
}
