//! Integer weights on listed sets.

use num_bigint::BigInt;
use relsep_core::{BitSet, Budget, Stop, Weight};

use super::Classes;

/// Accepts what gets at least `threshold` from the sets that it is in.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// The index of a set, and its weight, which is not zero.
    pub(crate) weights: Vec<(usize, BigInt)>,
    pub(crate) threshold: BigInt,
}

pub(crate) fn weight(integer: &BigInt) -> Weight {
    integer.to_string().parse().expect("an integer is a weight")
}

impl Rule {
    /// The members of the universe on which the rule and `labels` disagree.
    pub(crate) fn wrong<'a>(&self, set: impl Fn(usize) -> &'a BitSet, labels: &BitSet) -> BitSet {
        let mut scores = vec![BigInt::ZERO; labels.universe()];
        for (column, points) in &self.weights {
            set(*column)
                .iter()
                .for_each(|member| scores[member] += points);
        }
        BitSet::from_fn(scores.len(), |i| {
            (scores[i] >= self.threshold) != labels.contains(i)
        })
    }

    /// The same rule, where the sets have these indices.
    pub(crate) fn renumbered(mut self, index: impl Fn(usize) -> usize) -> Self {
        self.weights
            .iter_mut()
            .for_each(|(column, _)| *column = index(*column));
        self
    }
}

/// The smallest whole multiples of `direction` found that get all `rows` right, less the weights
/// that are not needed for that.
pub(super) fn round(
    classes: &Classes,
    rows: &BitSet,
    direction: &[(usize, f64)],
    budget: &Budget,
) -> Result<Option<Rule>, Stop> {
    let largest = direction
        .iter()
        .map(|(_, w)| w.abs())
        .fold(f64::MIN_POSITIVE, f64::max);
    let add = |scores: &mut [i64], column: usize, points: i64| {
        classes.columns[column]
            .iter()
            .for_each(|class| scores[class] += points);
    };
    // Weights stay below 2^40 and sets fewer than 2^22, so no score overflows.
    let scales = std::iter::successors(Some(1.0_f64), |scale| Some((scale * 1.1).ceil()));
    for scale in scales.take_while(|&scale| scale < 1e12 && direction.len() < 1 << 22) {
        budget.spend(((2 + direction.len()) * (10 + classes.len())) as u64)?;
        let whole = |&(column, w): &(usize, f64)| (column, (w / largest * scale).round() as i64);
        let mut weights: Vec<(usize, i64)> = direction.iter().map(whole).collect();
        let mut scores = vec![0; classes.len()];
        weights
            .iter()
            .for_each(|&(column, points)| add(&mut scores, column, points));
        let Some(mut threshold) = gap(classes, rows, &scores) else {
            continue;
        };
        weights.sort_by_key(|&(column, points)| (points.abs(), std::cmp::Reverse(column)));
        weights.retain(|&(column, points)| {
            add(&mut scores, column, -points);
            let without = gap(classes, rows, &scores).inspect(|&new| threshold = new);
            add(
                &mut scores,
                column,
                if without.is_none() { points } else { 0 },
            );
            without.is_none()
        });
        let weights = weights
            .into_iter()
            .map(|(column, points)| (column, points.into()))
            .collect();
        return Ok(Some(Rule {
            weights,
            threshold: threshold.into(),
        }));
    }
    Ok(None)
}

/// A threshold between the scores of the negative and the positive rows.
fn gap(classes: &Classes, rows: &BitSet, scores: &[i64]) -> Option<i64> {
    let side = |label: bool| {
        rows.iter()
            .filter(move |&row| classes.labels.contains(row) == label)
            .map(|row| scores[row])
    };
    match (side(false).max(), side(true).min()) {
        (Some(below), Some(above)) => (below < above).then_some(below + (above - below + 1) / 2),
        (Some(below), None) => Some(below + 1),
        (None, above) => Some(above.unwrap_or(0)),
    }
}
