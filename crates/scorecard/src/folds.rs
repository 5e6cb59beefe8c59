//! Seeded splits and samples of the examples.

use fastrand::Rng;
use relsep_core::Examples;

/// The most examples that the search sees, unless a class would then have few.
const SAMPLE: usize = 30_000;
const LARGEST_SAMPLE: usize = 200_000;
const RARE_EXAMPLES: usize = 2_000;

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
