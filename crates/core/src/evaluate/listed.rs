//! The measures that no summary gives, as they need all the matches at once.

use std::cmp::Reverse;

use crate::Time;

/// Keeps the `items` that have one of so many latest times, the latest first.
pub(super) fn keep_latest<T>(items: &mut Vec<T>, times: usize, time: impl Fn(&T) -> Time) {
    items.sort_by_key(|item| Reverse(time(item)));
    let moments = items.chunk_by(|a, b| time(a) == time(b)).take(times);
    let kept = moments.map(<[T]>::len).sum();
    items.truncate(kept);
}

/// The number of different `values`.
pub(super) fn distinct(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    values.len() as f64
}
