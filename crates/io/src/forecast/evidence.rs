//! The statistics by which one column is seen to follow another.

use hashbrown::HashMap;
use relsep_core::{NEVER, NULL, Time, Values};

/// More rows than this tell no more.
const SAMPLE: usize = 20_000;
/// The ranges that a column of many numbers is cut into.
const RANGES: usize = 32;

/// Some of `len` rows, evenly spread. The step is odd, so as not to keep time with pairs of rows.
pub(super) fn sample(len: usize) -> impl Iterator<Item = usize> + Clone {
    (0..len).step_by((len / SAMPLE) | 1)
}

pub(super) fn median(mut times: Vec<Time>) -> Option<Time> {
    let middle = times.len() / 2;
    (!times.is_empty()).then(|| *times.select_nth_unstable(middle).1)
}

/// The first time and the last.
pub(super) fn span(times: &[Time]) -> Option<(Time, Time)> {
    let set = times.iter().copied().filter(|&time| time != NEVER);
    set.clone().min().zip(set.max())
}

/// A small code for the value in each of the `rows`: its category, or its range among the numbers.
/// A common number and the two extremes have codes of their own, and a null has [`NULL`].
pub(super) fn bins(values: &Values, rows: &[usize]) -> Vec<u32> {
    if let Values::Category { codes, .. } = values {
        return rows.iter().map(|&row| codes[row]).collect();
    }
    let mut sorted: Vec<f64> = rows
        .iter()
        .map(|&row| values.number(row))
        .filter(|n| !n.is_nan())
        .collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let bin = |&row: &usize| {
        let number = values.number(row);
        let (start, end) = (
            sorted.partition_point(|&n| n < number),
            sorted.partition_point(|&n| n <= number),
        );
        let is_own = end - start >= 3
            && (start == 0 || end == sorted.len() || 200 * (end - start) >= sorted.len());
        match (number.is_nan(), is_own) {
            (true, _) => NULL,
            (_, true) => (RANGES + start) as u32,
            _ => (start * RANGES / sorted.len()) as u32,
        }
    };
    rows.iter().map(bin).collect()
}

/// How many rows of each bin lack a mark, and how many have it.
pub(super) fn tally(bins: &[u32], marks: &[bool]) -> HashMap<u32, [f64; 2]> {
    let mut tally: HashMap<u32, [f64; 2]> = HashMap::new();
    for (&bin, &mark) in bins.iter().zip(marks) {
        tally.entry(bin).or_default()[usize::from(mark)] += 1.0;
    }
    tally
}

/// The rank of each number from 0 to 1, which equals share.
pub(super) fn ranks(numbers: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..numbers.len()).collect();
    order.sort_unstable_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
    let (mut ranks, mut below) = (vec![0.0; numbers.len()], 0.0);
    for tied in order.chunk_by(|&a, &b| numbers[a] == numbers[b]) {
        let rank = (below + tied.len() as f64 / 2.0) / numbers.len() as f64;
        tied.iter().for_each(|&at| ranks[at] = rank);
        below += tied.len() as f64;
    }
    ranks
}

/// The correlation of two lists of [`ranks`]; 0 if either is constant.
pub(super) fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let product =
        |a: &[f64], b: &[f64]| -> f64 { a.iter().zip(b).map(|(a, b)| (a - 0.5) * (b - 0.5)).sum() };
    let spread = (product(a, a) * product(b, b)).sqrt();
    if spread > 1e-9 {
        product(a, b) / spread
    } else {
        0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_correlate_whatever_the_scale() {
        let of = |a: &[f64], b: &[f64]| correlation(&ranks(a), &ranks(b));
        assert_eq!(ranks(&[5.0, 1.0, 5.0, 9.0]), [0.5, 0.125, 0.5, 0.875]);
        assert!((of(&[1.0, 2.0, 3.0], &[1.0, 10.0, 1e9]) - 1.0).abs() < 1e-9);
        assert!((of(&[1.0, 2.0, 3.0], &[3.0, 2.0, 1.0]) + 1.0).abs() < 1e-9);
        assert_eq!(of(&[1.0, 2.0, 3.0], &[7.0; 3]), 0.0);
    }
}
