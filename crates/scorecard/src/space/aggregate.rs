//! The kernels that turn the rows at the end of a route into a column of the rows at its start.

use std::collections::VecDeque;
use std::sync::Arc;

use multiversion::multiversion;
use relsep_core::{BitSet, Time};

use super::attributes::{Numbers, age};
use super::route::{Route, Window};
use crate::Kinds;
use crate::column::{Cells, Column, Path, Source};
use crate::cuts::Unit;
use crate::rule::Rule;

/// The filters that one pass over a route counts for.
pub(crate) const LANES: usize = 16;
/// The rows whose counts are turned from lanes into columns at a time, within the cache.
const BLOCK: usize = 64;

/// Which columns to make of the counts of a filter.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub(crate) kinds: Kinds,
    pub(crate) shares: bool,
    /// Just this window, or all.
    pub(crate) window: Option<usize>,
    /// For recency, the column that dates the rows at the end, and the cutoffs.
    pub(crate) recency: Option<(&'a str, &'a [Time])>,
}

/// For each row, whether it is in each of up to [`LANES`] sets.
#[multiversion(targets("x86_64+avx2"))]
fn transpose(filters: &[(Rule, BitSet)]) -> Vec<[u8; LANES]> {
    let mut bytes = vec![[0u8; LANES]; 8 * filters[0].1.words().len()];
    for (lane, (_, rows)) in filters.iter().enumerate() {
        for (bytes, word) in bytes.chunks_exact_mut(8).zip(rows.words()) {
            (bytes.iter_mut().zip(word.to_le_bytes())).for_each(|(lanes, byte)| lanes[lane] = byte);
        }
    }
    let spread = |lanes: [u8; LANES]| -> [[u8; LANES]; 8] {
        let (lanes, ones) = (u128::from_le_bytes(lanes), u128::MAX / 255);
        std::array::from_fn(|bit| (lanes >> bit & ones).to_le_bytes())
    };
    Vec::from_iter(bytes.into_iter().map(spread)).into_flattened()
}

/// For each lane, the number of flagged targets before each mark.
#[multiversion(targets("x86_64+avx2"))]
fn running_counts(route: &Route, flags: &[[u8; LANES]]) -> Vec<[u32; LANES]> {
    let mut running = [0u32; LANES];
    let mut counts = Vec::with_capacity(route.marks.len());
    counts.push(running);
    for segment in route.segments() {
        // So few that they can be counted in bytes.
        for targets in route.targets[segment].chunks(u8::MAX.into()) {
            let mut few = [0u8; LANES];
            for &target in targets {
                let flags = &flags[target as usize];
                few = std::array::from_fn(|lane| few[lane].wrapping_add(flags[lane]));
            }
            running = std::array::from_fn(|lane| running[lane].wrapping_add(few[lane].into()));
        }
        counts.push(running);
    }
    counts
}

impl Route {
    /// Count, share and recency columns for up to [`LANES`] filters, each with the end rows that pass it.
    pub(crate) fn count_columns(&self, filters: &[(Rule, BitSet)], wanted: Wanted) -> Vec<Column> {
        let running = running_counts(self, &transpose(filters));
        let mut columns = Vec::new();
        let mut lanes = vec![vec![0f32; self.len()]; filters.len()];
        let mut differences = [[0f32; LANES]; BLOCK];
        let chosen = |(at, _): &(usize, _)| wanted.window.is_none_or(|window| window == *at);
        for (_, window) in self.windows.iter().enumerate().filter(chosen) {
            for (start, spans) in (0..).step_by(BLOCK).zip(window.spans.chunks(BLOCK)) {
                for (counts, span) in differences.iter_mut().zip(spans) {
                    let (before, after) = (&running[span[0] as usize], &running[span[1] as usize]);
                    *counts = std::array::from_fn(|lane| {
                        after[lane].wrapping_sub(before[lane]) as i32 as f32
                    });
                }
                for (lane, counts) in lanes.iter_mut().enumerate() {
                    let counts = counts[start..].iter_mut().zip(&differences);
                    counts.for_each(|(count, all)| *count = all[lane % LANES]);
                }
            }
            let sizes: Vec<f32> = window.spans.iter().map(|&s| self.size(s) as f32).collect();
            for ((rule, _), counts) in filters.iter().zip(&mut lanes) {
                let column = |source, cells| Column::new(&self.path, window.length, source, cells);
                let monotone = wanted.kinds == Kinds::Exists;
                let cells = match monotone {
                    true => Cells::flags(counts.iter().map(|&count| Some(count > 0.0))),
                    false => Cells::ordered(counts, Unit::Count),
                };
                let count = column(Source::Count(rule.clone()), cells);
                columns.extend(count.map(|count| Column { monotone, ..count }));
                if wanted.shares && wanted.kinds == Kinds::Aggregate && !rule.0.is_empty() {
                    counts
                        .iter_mut()
                        .zip(&sizes)
                        .for_each(|(count, size)| *count /= size);
                    let cells = Cells::ordered(counts, Unit::Plain);
                    columns.extend(column(Source::Share(rule.clone()), cells));
                }
            }
        }
        if let Some((time, cutoffs)) = wanted.recency {
            for (lane, (rule, rows)) in filters.iter().enumerate() {
                let ages = self.ages(rows, running.iter().map(|counts| counts[lane]), cutoffs);
                let source = Source::Recency(time.into(), rule.clone());
                columns.extend(Column::new(
                    &self.path,
                    None,
                    source,
                    Cells::ordered(&ages, Unit::Duration),
                ));
            }
        }
        columns
    }

    /// The mean and the extremes of an attribute in the first `windows` windows, and its sum.
    pub(super) fn number_columns(&self, numbers: &Numbers, windows: usize) -> Vec<Column> {
        let mut path = Path::clone(&self.path);
        path.steps.extend(numbers.path.steps.iter().cloned());
        let path = Arc::new(path);
        let (mut running, mut totals) = ((0, 0.0), vec![(0u32, 0f64)]);
        let (mut highest, mut lowest) = (Vec::new(), Vec::new());
        for segment in self.segments() {
            let (mut high, mut low) = (f32::NEG_INFINITY, f32::NEG_INFINITY);
            for &target in &self.targets[segment] {
                let value = numbers.values[target as usize];
                if value.is_finite() {
                    running = (running.0 + 1, running.1 + f64::from(value));
                    (high, low) = (high.max(value), low.max(-value));
                }
            }
            totals.push(running);
            highest.push(high);
            lowest.push(low);
        }
        let mut columns = Vec::new();
        for window in self.windows.iter().take(windows) {
            let total = |span: &[u32; 2]| {
                let (before, after) = (totals[span[0] as usize], totals[span[1] as usize]);
                let sum = after.1 - before.1;
                ((sum / f64::from(after.0 - before.0)) as f32, sum as f32)
            };
            let (means, sums): (Vec<f32>, Vec<f32>) = window.spans.iter().map(total).unzip();
            let mut least = self.greatest(window, &lowest);
            least.iter_mut().for_each(|value| *value = -*value);
            let name = || numbers.name.to_owned();
            let mut all = vec![
                (Source::Mean(name()), means),
                (Source::Max(name()), self.greatest(window, &highest)),
                (Source::Min(name()), least),
            ];
            // Summing a parent's attribute over its children seldom means anything.
            all.extend(
                numbers
                    .path
                    .steps
                    .is_empty()
                    .then(|| (Source::Sum(name()), sums)),
            );
            for (source, values) in all {
                let cells = Cells::ordered(&values, Unit::Plain);
                columns.extend(Column::new(&path, window.length, source, cells));
            }
        }
        columns
    }

    /// For each row, the greatest value of its segments, or null if all are minus infinity.
    fn greatest(&self, window: &Window, segments: &[f32]) -> Vec<f32> {
        let mut greatest = vec![f32::NAN; self.len()];
        // The segments taken in so far that no later one matches, so their values fall.
        let mut falling: VecDeque<(u32, f32)> = VecDeque::new();
        let mut next = 0;
        for &row in &self.sweep {
            let value = match window.spans[row as usize] {
                [first, last] if first == last => continue,
                [first, last] if first + 1 == last => segments[first as usize],
                [first, last] => {
                    for at in next.max(first)..last {
                        let value = segments[at as usize];
                        while falling.back().is_some_and(|back| back.1 <= value) {
                            falling.pop_back();
                        }
                        falling.push_back((at, value));
                    }
                    next = last;
                    while falling[0].0 < first {
                        falling.pop_front();
                    }
                    falling[0].1
                }
            };
            if value.is_finite() {
                greatest[row as usize] = value;
            }
        }
        greatest
    }

    /// The time from the latest of `rows` to each cutoff. `running` counts those before each mark.
    fn ages(
        &self,
        rows: &BitSet,
        mut running: impl Iterator<Item = u32>,
        cutoffs: &[Time],
    ) -> Vec<f32> {
        // One past the last passing target before each mark.
        let (mut latest, mut last, mut before) =
            (Vec::with_capacity(self.marks.len()), 0, running.next());
        latest.push(0);
        for (mut segment, count) in self.segments().zip(running) {
            if before.replace(count) != Some(count) {
                let found = segment.rfind(|&at| rows.contains(self.targets[at] as usize));
                last = found.map_or(last, |at| at as u32 + 1);
            }
            latest.push(last);
        }
        let age = |(span, &cutoff): (&[u32; 2], _)| match latest[span[1] as usize] {
            end if end > self.marks[span[0] as usize] => {
                age(self.times[end as usize - 1] as f64, cutoff)
            }
            _ => f32::NAN,
        };
        self.windows[0].spans.iter().zip(cutoffs).map(age).collect()
    }
}
