//! The kernels that turn the rows at the end of a route into a column of the rows at its start.

use std::ops::Range;
use std::sync::Arc;

use multiversion::multiversion;
use relsep_core::{BitSet, Time};

use super::attributes::{Dates, Numbers, age};
use super::route::{Route, Window};
use crate::Kinds;
use crate::column::{Cells, Column, Path, Rule, Source};
use crate::cuts::Unit;
use crate::metrics::mean;

/// The filters that one pass over a route counts for.
pub(crate) const LANES: usize = 16;

/// The rows whose counts are turned from lanes into columns at a time, within the cache.
const BLOCK: usize = 64;

/// The most that a share may be on average.
const LARGEST_SHARE: f64 = 2.0 / 3.0;

/// Which columns to make of the counts of a filter.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub(crate) kinds: Kinds,
    pub(crate) shares: bool,
    /// Just this window, or all.
    pub(crate) window: Option<usize>,
    /// For recency, the dates of the rows at the end, and the cutoffs.
    pub(crate) recency: Option<(&'a Dates<'a>, &'a [Time])>,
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

/// Moves each lane of `latest` to one past its last flagged target in the `stretch`, if it has any.
#[inline(always)]
fn advance(latest: &mut [u32; LANES], targets: &[u32], stretch: Range<u32>, flags: &[[u8; LANES]]) {
    let chunks = targets[stretch.start as usize..stretch.end as usize].chunks(u8::MAX.into());
    for (start, targets) in (stretch.start..).step_by(u8::MAX.into()).zip(chunks) {
        let mut near = [0u8; LANES];
        for (&target, at) in targets.iter().zip(1..=u8::MAX) {
            let flags = &flags[target as usize];
            near = std::array::from_fn(|lane| near[lane].max(flags[lane].wrapping_neg() & at));
        }
        *latest = std::array::from_fn(|lane| match near[lane] {
            0 => latest[lane],
            near => start + u32::from(near),
        });
    }
}

/// The highest value and the highest negated one.
type Extremes = [f32; 2];

const NO_VALUE: Extremes = [f32::NEG_INFINITY; 2];

#[inline]
fn widen(old: Extremes, new: Extremes) -> Extremes {
    [0, 1].map(|at| if new[at] > old[at] { new[at] } else { old[at] })
}

impl Route {
    /// Count, share and recency columns for up to [`LANES`] filters, each with the end rows that pass it.
    pub(crate) fn count_columns(&self, filters: &[(Rule, BitSet)], wanted: Wanted) -> Vec<Column> {
        let flags = transpose(filters);
        let running = running_counts(self, &flags);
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
                let has_trend =
                    wanted.shares && wanted.kinds == Kinds::Aggregate && rule.0.is_empty();
                let count = count.map(|count| {
                    if has_trend {
                        count.keeping(|| counts.clone())
                    } else {
                        count
                    }
                });
                columns.extend(count.map(|count| Column { monotone, ..count }));
                if wanted.shares && wanted.kinds == Kinds::Aggregate && !rule.0.is_empty() {
                    counts
                        .iter_mut()
                        .zip(&sizes)
                        .for_each(|(count, size)| *count /= size);
                    let known = counts
                        .iter()
                        .step_by(1 + counts.len() / 256)
                        .filter(|share| !share.is_nan());
                    // Of two shares that add up to all, the smaller is the one that people name.
                    if mean(known.map(|&share| share.into())) < Some(LARGEST_SHARE) {
                        let cells = Cells::ordered(counts, Unit::Plain);
                        columns.extend(column(Source::Share(rule.clone()), cells));
                    }
                }
            }
        }
        if let Some((dates, cutoffs)) = wanted.recency {
            self.ages(&flags, &dates.times, cutoffs, &mut lanes);
            for ((rule, _), ages) in filters.iter().zip(&lanes) {
                let source = Source::Recency(dates.column.into(), rule.clone());
                columns.extend(Column::new(
                    &self.path,
                    None,
                    source,
                    Cells::ordered(ages, dates.unit),
                ));
            }
        }
        columns
    }

    /// The mean and the extremes of an attribute in each window, and its sum. Only the sum means
    /// anything to a reader inside a filter, so the others are just for routes `of_examples`.
    pub(super) fn number_columns(&self, numbers: &Numbers, of_examples: bool) -> Vec<Column> {
        let mut path = Path::clone(&self.path);
        path.steps.extend(numbers.path.steps.iter().cloned());
        let path = Arc::new(path);
        let (mut running, mut totals) = ((0, 0.0), vec![(0u32, 0f64)]);
        let mut extremes = Vec::with_capacity(self.marks.len());
        for segment in self.segments() {
            let mut own = NO_VALUE;
            for &target in &self.targets[segment] {
                let value = numbers.of(target as usize);
                if value.is_finite() {
                    running = (running.0 + 1, running.1 + f64::from(value));
                }
                own = widen(own, [value, -value]);
            }
            totals.push(running);
            extremes.push(own);
        }
        // Summing a parent's attribute over its children seldom means anything.
        let is_summable = numbers.path.steps.is_empty() && self.varies_widely(numbers);
        let mut columns = Vec::new();
        for window in &self.windows {
            let total = |span: &[u32; 2]| {
                let (before, after) = (totals[span[0] as usize], totals[span[1] as usize]);
                let sum = after.1 - before.1;
                ((sum / f64::from(after.0 - before.0)) as f32, sum as f32)
            };
            let (means, sums): (Vec<f32>, Vec<f32>) = window.spans.iter().map(total).unzip();
            let (greatest, least) = self.extremes(window, &extremes);
            let name = || numbers.name.to_owned();
            let mut all = vec![
                (Source::Mean(name()), means),
                (Source::Max(name()), greatest),
                (Source::Min(name()), least),
            ];
            all.retain(|_| of_examples);
            all.extend(is_summable.then(|| (Source::Sum(name()), sums)));
            for (source, values) in all {
                let cells = Cells::ordered(&values, Unit::Plain);
                let has_ratio = of_examples && matches!(source, Source::Sum(_) | Source::Mean(_));
                let column = Column::new(&path, window.length, source, cells);
                columns.extend(column.map(|it| if has_ratio { it.keeping(|| values) } else { it }));
            }
        }
        columns
    }

    /// Whether the values spread far beside their mean. If not, as with years, their sum is a count
    /// in disguise.
    fn varies_widely(&self, numbers: &Numbers) -> bool {
        let sample = self.targets.iter().step_by(1 + self.targets.len() / 2000);
        let values = sample.map(|&target| f64::from(numbers.of(target as usize)));
        let values = values.filter(|value| value.is_finite());
        let centre = mean(values.clone()).unwrap_or(0.0);
        let variance = mean(values.map(|value| (value - centre).powi(2)));
        centre.abs() <= 1.5 * variance.unwrap_or(0.0).sqrt()
    }

    /// For each row, the greatest value of its segments and the least.
    fn extremes(&self, window: &Window, segments: &[Extremes]) -> (Vec<f32>, Vec<f32>) {
        let (mut greatest, mut least) = (vec![f32::NAN; self.len()], vec![f32::NAN; self.len()]);
        // A queue as two stacks: the extremes from each segment up to `middle`, and from there to `next`.
        let (mut behind, mut ahead) = (vec![NO_VALUE; segments.len()], NO_VALUE);
        let (mut middle, mut next) = (0, 0);
        for &row in &self.sweep {
            let [high, low] = match window.spans[row as usize].map(|mark| mark as usize) {
                [first, last] if first == last => continue,
                [first, last] if first + 1 == last => segments[first],
                [first, last] if first < middle => {
                    ahead = segments[next..last].iter().copied().fold(ahead, widen);
                    next = last;
                    widen(behind[first], ahead)
                }
                [first, last] => {
                    (middle, next, ahead) = (last, last, NO_VALUE);
                    (first..last).rfold(NO_VALUE, |later, at| {
                        behind[at] = widen(later, segments[at]);
                        behind[at]
                    })
                }
            };
            if [high, low] != NO_VALUE {
                (greatest[row as usize], least[row as usize]) = (high, -low);
            }
        }
        (greatest, least)
    }

    /// For each lane, sets the time from its latest flagged target to each row's cutoff.
    fn ages(
        &self,
        flags: &[[u8; LANES]],
        times: &[Time],
        cutoffs: &[Time],
        lanes: &mut [Vec<f32>],
    ) {
        let (mut latest, mut next) = ([0; LANES], 0);
        for &row in &self.sweep {
            let row = row as usize;
            let [start, end] = self.windows[0].spans[row].map(|mark| self.marks[mark as usize]);
            if next < end {
                advance(&mut latest, &self.targets, next.max(start)..end, flags);
                next = end;
            }
            for (ages, &latest) in lanes.iter_mut().zip(&latest) {
                ages[row] = match start < latest && latest <= end {
                    true => age(
                        times[self.targets[latest as usize - 1] as usize] as f64,
                        cutoffs[row],
                    ),
                    false => f32::NAN,
                };
            }
        }
    }
}
