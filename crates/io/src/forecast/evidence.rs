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

/// The [`ranks`] of numbers that are compared with many others.
pub(super) struct Ranked {
    ranks: Vec<f64>,
    /// What makes their distances from the middle a vector of length 1.
    scale: f64,
}

impl Ranked {
    pub(super) fn new(numbers: &[f64]) -> Self {
        let ranks = ranks(numbers);
        let square: f64 = ranks.iter().map(|it| (it - 0.5).powi(2)).sum();
        let scale = 1.0 / square.sqrt().max(1e-9);
        Self { ranks, scale }
    }

    /// The [`correlation`], or perhaps 0 if it is nearer to that than `least` is.
    ///
    /// Unit vectors with correlation r are √(2 - 2r) apart, so a few rows rule out most pairs.
    pub(super) fn correlation(&self, other: &Self, least: f64) -> f64 {
        let (mut apart, mut opposed) = (0.0, 0.0);
        for (own, others) in self.ranks.chunks(16).zip(other.ranks.chunks(16)) {
            for (a, b) in own.iter().zip(others) {
                let (a, b) = ((a - 0.5) * self.scale, (b - 0.5) * other.scale);
                (apart, opposed) = (apart + (a - b).powi(2), opposed + (a + b).powi(2));
            }
            if f64::min(apart, opposed) > 2.0 * (1.0 - least) + 1e-6 {
                return 0.0;
            }
        }
        correlation(&self.ranks, &other.ranks)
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

    #[test]
    fn only_weak_correlations_are_cut_short() {
        let (mut rng, mut cut) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..500 {
            let (len, slope, least) = (rng.usize(1..100), f64::from(rng.i8(-4..5)), rng.f64());
            let a = Vec::from_iter((0..len).map(|_| f64::from(rng.u8(..9))));
            let b = Vec::from_iter(a.iter().map(|a| a * slope + f64::from(rng.u8(..9))));
            let exact = correlation(&ranks(&a), &ranks(&b));
            let found = Ranked::new(&a).correlation(&Ranked::new(&b), least);
            assert!(found == exact || (found == 0.0 && exact.abs() < least));
            cut += usize::from(found != exact);
        }
        assert!(cut > 50, "{cut}");
    }
}
