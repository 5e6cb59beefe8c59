//! Seeded splits and samples of the examples.

use fastrand::Rng;
use relsep_core::{BitSet, Examples};

use crate::Options;

/// The most examples that the search sees, unless a class would then have few.
const SAMPLE: usize = 30_000;
const LARGEST_SAMPLE: usize = 200_000;
const RARE_EXAMPLES: usize = 2_000;
/// Inner validation splits the examples into parts, and holds out parts until it has this many.
const HELD_OUT: usize = 500;
const INNER_FOLDS: usize = 6;
/// An average of more searches is a better teacher. With this many examples two will do.
const MANY_EXAMPLES: usize = 20_000;
/// A scorecard with room for this many features can imitate the average of all six.
const MANY_FEATURES: usize = 50;

/// The indices of the examples, shuffled in a way that does not depend on their order.
fn shuffled(examples: &Examples, seed: u64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..examples.len()).collect();
    order.sort_by_key(|&i| examples.tuples().get(i));
    Rng::with_seed(seed).shuffle(&mut order);
    order
}

/// The fold of each example, such that each fold has its share of each class.
pub(crate) fn stratified(examples: &Examples, folds: usize, seed: u64) -> Vec<u32> {
    let mut order = shuffled(examples, seed);
    order.sort_by_key(|&i| examples.labels()[i]);
    let mut fold_of = vec![0; examples.len()];
    for (turn, example) in order.into_iter().enumerate() {
        fold_of[example] = (turn % folds) as u32;
    }
    fold_of
}

/// The indices of the examples that the search is to see, sorted by their tuples.
pub(crate) fn sample(examples: &Examples, seed: u64) -> Vec<usize> {
    let mut counts = vec![0; examples.classes().len()];
    examples
        .labels()
        .iter()
        .for_each(|&label| counts[label as usize] += 1);
    let others = examples.len() - counts.into_iter().max().unwrap_or(0);
    let enough = RARE_EXAMPLES as f64 * examples.len() as f64 / others.max(1) as f64;
    let mut order = shuffled(examples, seed);
    order.truncate((enough as usize).clamp(SAMPLE, LARGEST_SAMPLE));
    order.sort_by_key(|&i| examples.tuples().get(i));
    order
}

/// The examples that each inner search holds out; none if there are very few.
pub(crate) fn inner(examples: &Examples, options: &Options) -> Vec<BitSet> {
    if examples.len() < 2 * INNER_FOLDS {
        return Vec::new();
    }
    let fold_of = stratified(examples, INNER_FOLDS, options.seed);
    let least = match examples.len() {
        MANY_EXAMPLES.. => 2,
        _ if options.max_features < MANY_FEATURES => 4,
        _ => INNER_FOLDS,
    };
    let needed = (HELD_OUT * INNER_FOLDS).div_ceil(examples.len());
    // An even number, so that two cores share them.
    let searches = needed.next_multiple_of(2).clamp(least, INNER_FOLDS);
    let fold = |fold| BitSet::from_fn(examples.len(), |i| fold_of[i] as usize == fold);
    (0..searches).map(fold).collect()
}

/// The rows of each class that gets a scorecard.
pub(crate) fn classes(examples: &Examples) -> Vec<BitSet> {
    let classes = examples.classes().len() as u32;
    let rows = |class| BitSet::from_fn(examples.len(), |i| examples.labels()[i] == class);
    (u32::from(classes == 2)..classes).map(rows).collect()
}
