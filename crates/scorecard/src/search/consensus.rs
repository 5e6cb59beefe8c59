//! One scorecard that imitates the average of several searches, which varies less than any of them.

use relsep_core::BitSet;

use super::selection::{Selection, Term};
use super::{Outcome, schedule};
use crate::logistic::{Logistic, rivals};
use crate::rule::Rule;

/// How far each label is moved towards the average prediction.
const SMOOTHING: f32 = 0.7;
/// Smoothed labels have little noise to fit, so description costs less.
const CONSENSUS_PRICE: f64 = 0.05;
/// For the same reason, the consensus may have this many times the features that one search should.
const STRETCH: usize = 4;
/// A feature must save this share of what the middle one of the validated features saves.
const ELBOW: f64 = 0.1;
const TEACHER_STRETCH: f32 = 1.0;
const NEAR: usize = 1;

/// A label between 0 and 1 for each row.
pub(crate) type Targets = Vec<f32>;

/// For each scorecard, the smoothed labels.
pub(crate) fn targets(searches: &[&Outcome], classes: &[BitSet]) -> Vec<Targets> {
    let odds = |card: usize| -> Vec<f32> {
        let of_row = |row: usize| {
            let scores = searches.iter().map(|search| search.last().scores[card][row]);
            (TEACHER_STRETCH * scores.sum::<f32>() / searches.len() as f32).clamp(-30.0, 30.0).exp()
        };
        (0..classes[card].universe()).map(of_row).collect()
    };
    let mut targets: Vec<Targets> = (0..classes.len()).map(odds).collect();
    for row in 0..classes[0].universe() {
        let negative = f32::from(classes.len() == 1);
        let total = targets.iter().fold(negative, |sum, odds| sum + odds[row]);
        for (targets, class) in targets.iter_mut().zip(classes) {
            let label = f32::from(class.contains(row));
            targets[row] = label + SMOOTHING * (targets[row] / total - label);
        }
    }
    targets
}

/// For each scorecard, at most `most` of the features that any of the searches had, or near ones.
/// `validated` is the number of features with which the searches did best.
pub(crate) fn choose(
    searches: &[&Outcome],
    classes: &[BitSet],
    targets: &[Targets],
    (validated, most): (usize, usize),
) -> Vec<Vec<Rule>> {
    let start = |card: usize| {
        let all = BitSet::full(classes[card].universe());
        let model = Logistic::new(all, &classes[card]).smoothed(&targets[card]);
        let chosen = Selection::new(model, CONSENSUS_PRICE);
        let stages = searches.iter().flat_map(|search| &search.stages);
        let rules = stages.flat_map(|stage| &stage.rules[card]);
        let candidates = rules.map(|rule| chosen.term(rule.clone())).collect();
        (chosen, candidates)
    };
    let mut cards: Vec<(Selection, Vec<Term>)> = (0..classes.len()).map(start).collect();
    for size in schedule(most.min(validated.saturating_mul(STRETCH))) {
        for class in 0..cards.len() {
            if cards.len() > 1 {
                let rivals = rivals(cards.iter().map(|card| &card.0.model), class);
                cards[class].0.model.face(rivals);
            }
            let (chosen, candidates) = &mut cards[class];
            let near = chosen.terms.iter().filter(|_| NEAR > 0).flat_map(|term| term.rule.neighbours());
            candidates.extend(near.map(|rule| chosen.term(rule)));
            chosen.sift(candidates);
            chosen.grow(size, candidates);
            chosen.swap(candidates);
            if size == validated {
                let mut savings: Vec<f64> = chosen.model.savings().collect();
                savings.sort_by(f64::total_cmp);
                let middle = savings.get(savings.len() / 2).copied().unwrap_or(0.0);
                chosen.least = chosen.least.max(ELBOW * middle);
            }
            chosen.prune();
        }
    }
    cards.iter().map(|card| card.0.rules()).collect()
}
