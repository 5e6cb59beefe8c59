//! Seeded splits and samples of the examples.

use fastrand::Rng;
use hashbrown::HashMap;
use relsep_core::{BitSet, Examples, Time};

/// The most examples that the search sees, unless a class would then have few.
const SAMPLE: usize = 30_000;
const LARGEST_SAMPLE: usize = 200_000;
const RARE_EXAMPLES: usize = 2_000;
/// Inner validation splits the examples into parts, and holds out parts until it has this many.
const HELD_OUT: usize = 500;
const INNER_FOLDS: usize = 6;
/// An average of more searches is a better teacher. With this many examples two will do.
const MANY_EXAMPLES: usize = 20_000;
/// The stretches of time that inner folds are made of, so that recognising a day earns nothing.
const STRETCHES: usize = 5 * INNER_FOLDS;

/// The indices of the examples, in the order of their keys.
pub(crate) fn by_key(examples: &Examples) -> Vec<usize> {
    let mut order: Vec<usize> = (0..examples.len()).collect();
    order.sort_by_key(|&i| examples.tuples().key(i));
    order
}

/// The same, shuffled.
fn shuffled(examples: &Examples, seed: u64) -> Vec<usize> {
    let mut order = by_key(examples);
    Rng::with_seed(seed).shuffle(&mut order);
    order
}

/// The fold of each example, such that each fold has its share of each class.
pub(super) fn stratified(examples: &Examples, folds: usize, seed: u64) -> Vec<u32> {
    let mut order = shuffled(examples, seed);
    order.sort_by_key(|&i| examples.labels()[i]);
    let mut fold_of = vec![0; examples.len()];
    for (turn, example) in order.into_iter().enumerate() {
        fold_of[example] = (turn % folds) as u32;
    }
    fold_of
}

/// The fold of each example, such that a group stays together and the classes are spread evenly.
/// There are no more folds than groups, and none for one group.
pub(super) fn grouped(
    examples: &Examples,
    groups: &[u32],
    folds: usize,
    seed: u64,
) -> Option<Vec<u32>> {
    let (mut members, mut places): (Vec<Vec<usize>>, HashMap<u32, usize>) = Default::default();
    for example in shuffled(examples, seed) {
        let place = *places.entry(groups[example]).or_insert(members.len());
        members.resize_with(members.len().max(place + 1), Vec::new);
        members[place].push(example);
    }
    members.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut sizes = examples.class_sizes();
    // Amounts are all of one class.
    sizes.resize(sizes.len().max(1), 0);
    let label = |&i: &usize| examples.labels()[i] as usize;
    let mut counts = vec![vec![0; sizes.len()]; folds.min(members.len())];
    let mut fold_of = vec![0; examples.len()];
    for group in &members {
        let rarest = group
            .iter()
            .map(label)
            .min_by_key(|&class| (sizes[class], class))?;
        let load = |&fold: &usize| (counts[fold][rarest], counts[fold].iter().sum::<usize>());
        let fold = (0..counts.len()).min_by_key(load)?;
        for example in group {
            counts[fold][label(example)] += 1;
            fold_of[*example] = fold as u32;
        }
    }
    (members.len() > 1).then_some(fold_of)
}

/// The stretch of time that each cutoff is in, if there are enough for the inner folds.
fn stretches(cutoffs: &[Time]) -> Option<Vec<u32>> {
    let mut sorted = cutoffs.to_vec();
    sorted.sort_unstable();
    let stretch = |cutoff: &Time| {
        (sorted.partition_point(|other| other < cutoff) * STRETCHES / sorted.len()) as u32
    };
    let count = sorted
        .chunk_by(|a, b| a == b)
        .map(|same| stretch(&same[0]))
        .collect::<hashbrown::HashSet<_>>()
        .len();
    (count >= STRETCHES / 2).then(|| cutoffs.iter().map(stretch).collect())
}

/// The indices of the examples that the search is to see, sorted by their tuples.
pub(crate) fn sample(examples: &Examples, seed: u64) -> Vec<usize> {
    let others = examples.len() - examples.class_sizes().into_iter().max().unwrap_or(0);
    let enough = RARE_EXAMPLES as f64 * examples.len() as f64 / others.max(1) as f64;
    let mut order = shuffled(examples, seed);
    order.truncate((enough as usize).clamp(SAMPLE, LARGEST_SAMPLE));
    order.sort_by_key(|&i| examples.tuples().key(i));
    order
}

/// The number of groups, if they are so few that each tells little more than one example does.
pub(crate) fn few_groups(examples: &Examples) -> Option<usize> {
    let groups = examples
        .groups()
        .filter(|_| examples.len() < MANY_EXAMPLES)?;
    Some(hashbrown::HashSet::<&u32>::from_iter(groups).len()).filter(|&count| count < 2 * HELD_OUT)
}

/// The examples that each inner search holds out; none if there are very few.
pub(crate) fn inner(examples: &Examples, cutoffs: &[Time], seed: u64) -> Vec<BitSet> {
    if examples.len() < 2 * INNER_FOLDS {
        return Vec::new();
    }
    let groups = examples
        .groups()
        .map(Vec::from)
        .or_else(|| stretches(cutoffs));
    let fold_of = groups.and_then(|groups| grouped(examples, &groups, INNER_FOLDS, seed));
    let fold_of = fold_of.unwrap_or_else(|| stratified(examples, INNER_FOLDS, seed));
    let least = if examples.len() < MANY_EXAMPLES { 4 } else { 2 };
    let needed = (HELD_OUT * INNER_FOLDS).div_ceil(few_groups(examples).unwrap_or(examples.len()));
    // An even number, so that two cores share them.
    let searches = needed.next_multiple_of(2).clamp(least, INNER_FOLDS);
    let fold = |fold| BitSet::from_fn(examples.len(), |i| fold_of[i] as usize == fold);
    (0..searches)
        .map(fold)
        .filter(|fold| !fold.is_empty())
        .collect()
}
