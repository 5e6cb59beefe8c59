//! Balanced sets of four or six classes. They make the best reasons and the strongest bounds, and
//! the simplex method seldom comes upon them.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use hashbrown::HashMap;
use relsep_core::{BitSet, Budget, Stop};

use super::{Balance, Classes};

/// The most classes of each label that pairs, and triples, are taken from: a million of either.
const SIDES: [(usize, usize); 2] = [(2, 1400), (3, 180)];

/// Balanced sets with fewer than `size` members, each with a row that the earlier ones lack.
///
/// The code of a class adds up a random number for each set that it is in, so the sides of a
/// balanced set have the same sum of codes.
pub(super) fn short_balances(
    classes: &Classes,
    rows: &BitSet,
    size: usize,
    budget: &Budget,
) -> Result<Vec<Balance>, Stop> {
    let mut codes = vec![0u64; classes.len()];
    for (index, column) in classes.columns.iter().enumerate() {
        budget.spend(20 + column.count() as u64)?;
        let code = BuildHasherDefault::<DefaultHasher>::default().hash_one(index);
        column
            .iter()
            .for_each(|class| codes[class] = codes[class].wrapping_add(code));
    }
    let sum = |group: &[usize]| {
        group
            .iter()
            .fold(0u64, |sum, &class| sum.wrapping_add(codes[class]))
    };
    let (mut found, mut used) = (Vec::new(), BitSet::empty(classes.len()));
    for (half, most) in SIDES.into_iter().filter(|(half, _)| 2 * half < size) {
        let groups = |label: bool| {
            let side = rows
                .iter()
                .filter(|&row| classes.labels.contains(row) == label);
            combinations(&Vec::from_iter(side.take(most)), half)
        };
        let (positives, negatives) = (groups(true), groups(false));
        budget.spend(20 * (positives.len() + negatives.len()) as u64)?;
        let by_sum: HashMap<u64, &[usize]> = positives
            .chunks(half)
            .map(|group| (sum(group), group))
            .collect();
        for group in negatives.chunks(half) {
            let Some(other) = by_sum.get(&sum(group)) else {
                continue;
            };
            let mut members = [group, other].concat();
            if members.iter().all(|&class| used.contains(class)) {
                continue;
            }
            budget.spend((members.len() * classes.columns.len()) as u64)?;
            let count = |column: &BitSet, side: &[usize]| {
                side.iter().filter(|&&class| column.contains(class)).count()
            };
            if classes
                .columns
                .iter()
                .all(|column| count(column, group) == count(column, other))
            {
                members.sort_unstable();
                members.iter().for_each(|&class| used.insert(class));
                found.push(members.into_iter().map(|class| (class, 1.into())).collect());
            }
        }
    }
    Ok(found)
}

/// Every choice of `size` of the rising `items`, one after another.
fn combinations(items: &[usize], size: usize) -> Vec<usize> {
    let mut all = items.to_vec();
    for length in 1..size {
        let mut longer = Vec::new();
        for start in all.chunks(length) {
            for item in &items[items.partition_point(|&item| item <= start[length - 1])..] {
                longer.extend(start.iter().chain([item]));
            }
        }
        all = longer;
    }
    all
}
