//! A path with the stretch of its lists that each row sees, in each window.

use std::sync::{Arc, OnceLock};

use relsep_core::{DAY, Time};

use super::census::Census;
use super::lists::{Lists, renumber};
use crate::column::Path;
use crate::cuts::Unit;

const HOUR: Time = 3_600_000;

/// The windows that people use, longest first.
const WINDOWS: [Time; 12] = [
    1825 * DAY,
    730 * DAY,
    365 * DAY,
    180 * DAY,
    90 * DAY,
    30 * DAY,
    7 * DAY,
    DAY,
    6 * HOUR,
    3 * HOUR,
    HOUR,
    HOUR / 6,
];

/// The same where time is in steps.
const STEPS: [Time; 12] = [5000, 2000, 1000, 500, 200, 100, 50, 20, 10, 5, 2, 1];

const MAX_WINDOWS: usize = 4;

pub(crate) struct Route {
    pub(crate) path: Arc<Path>,
    /// The node whose rows are listed.
    pub(crate) end: usize,
    pub(crate) targets: Vec<u32>,
    /// Where any span starts or ends among the targets. A segment lies between two marks.
    pub(super) marks: Vec<u32>,
    /// The first is all that is visible.
    pub(crate) windows: Vec<Window>,
    /// The rows in an order in which both ends of their spans only move forward.
    pub(super) sweep: Vec<u32>,
    /// The colours at the end, by depth, if it is a structure that the examples own.
    pub(crate) censuses: Vec<Census>,
}

pub(crate) struct Window {
    pub(crate) length: Option<Time>,
    /// The first mark and the last of each row's matches.
    pub(super) spans: Vec<[u32; 2]>,
    /// What each row's gradient is scaled by on its way down.
    damping: OnceLock<Vec<f32>>,
}

impl Route {
    /// `cutoffs` has one for each row if the path is dated. It has windows if they have a `unit`.
    pub(super) fn new(lists: Lists, cutoffs: &[Time], unit: Option<Unit>) -> Self {
        let dated = lists.path.dated.is_some();
        let rows = 0..lists.owner.len();
        let mut sweep: Vec<u32> = (0..rows.len() as u32).collect();
        if dated {
            sweep.sort_by_cached_key(|&row| (lists.owner[row as usize], cutoffs[row as usize]));
        }
        let earliest = |row: usize, length: Option<Time>| {
            length.map_or(Time::MIN, |length| cutoffs[row].saturating_sub(length))
        };
        let mut lengths = vec![None];
        if let Some(unit) = unit.filter(|_| dated) {
            let sample = rows.clone().step_by(1 + rows.len() / 512);
            let sizes = |length| {
                let size = |row: usize| {
                    let before = |end| lists.times[lists.of(row)].partition_point(|&t| t < end);
                    (before(cutoffs[row]) - before(earliest(row, length))) as u32
                };
                sample.clone().map(size).collect()
            };
            lengths.extend(telling_windows(unit, sizes).into_iter().map(Some));
        }
        let ends = match dated {
            true => lists.positions(&sweep, |row| cutoffs[row]),
            false => rows.clone().map(|row| lists.of(row).end as u32).collect(),
        };
        let window = |length: Option<Time>| {
            let starts = match length {
                Some(_) => lists.positions(&sweep, |row| earliest(row, length)),
                None => rows.clone().map(|row| lists.of(row).start as u32).collect(),
            };
            Window {
                length,
                damping: OnceLock::new(),
                spans: starts.iter().zip(&ends).map(|(&a, &b)| [a, b]).collect(),
            }
        };
        let mut windows: Vec<Window> = lengths.into_iter().map(window).collect();
        let mut ends: Vec<u32> = windows
            .iter()
            .flat_map(|w| w.spans.as_flattened())
            .copied()
            .collect();
        let marks = renumber(&mut ends);
        for (window, ends) in windows.iter_mut().zip(ends.chunks(2 * rows.len())) {
            window.spans.as_flattened_mut().copy_from_slice(ends);
        }
        Self {
            path: lists.path.into(),
            end: lists.end,
            targets: lists.targets,
            marks,
            windows,
            sweep,
            censuses: Vec::new(),
        }
    }

    /// The number of rows that the route starts from.
    pub(crate) fn len(&self) -> usize {
        self.sweep.len()
    }

    /// The share of the rows that reach anything.
    pub(crate) fn reach(&self) -> f32 {
        let spans = &self.windows[0].spans;
        spans.iter().filter(|span| span[0] < span[1]).count() as f32 / spans.len() as f32
    }

    /// The targets that `row` sees.
    #[inline]
    pub(super) fn of(&self, row: usize) -> &[u32] {
        let [first, last] = self.windows[0].spans[row].map(|mark| self.marks[mark as usize]);
        &self.targets[first as usize..last as usize]
    }

    /// The targets of each segment.
    pub(super) fn segments(&self) -> impl Iterator<Item = std::ops::Range<usize>> + '_ {
        self.marks.windows(2).map(|m| m[0] as usize..m[1] as usize)
    }

    /// The number of matches in a span.
    #[inline]
    pub(super) fn size(&self, [first, last]: [u32; 2]) -> u32 {
        self.marks[last as usize] - self.marks[first as usize]
    }

    /// For each of the `end_len` rows at the end, the sums of the gradients and curvatures of the
    /// rows that reach it. The first sum over a set of end rows is then the gradient of their count.
    /// Rows with many matches are damped, which serves counts and shares alike.
    pub(crate) fn push_down(
        &self,
        window: usize,
        slopes: &[[f32; 2]],
        end_len: usize,
    ) -> Vec<[f32; 2]> {
        let Window { spans, damping, .. } = &self.windows[window];
        let damping = damping.get_or_init(|| {
            let sizes = spans.iter().map(|&span| f64::from(self.size(span)));
            let (total, reaching) =
                (sizes.clone()).fold((0.0, 0.0), |(t, r), s| (t + s, r + s.min(1.0)));
            let damping = |size: f64| {
                if size > 0.0 {
                    (total / reaching / size).sqrt() as f32
                } else {
                    0.0
                }
            };
            sizes.map(damping).collect()
        });
        let mut changes = vec![[0f64; 2]; self.marks.len()];
        for ((span, slope), damping) in spans.iter().zip(slopes).zip(damping) {
            let slope = [slope[0] * damping, slope[1] * damping * damping].map(f64::from);
            for part in 0..2 {
                changes[span[0] as usize][part] += slope[part];
                changes[span[1] as usize][part] -= slope[part];
            }
        }
        let mut pushed = vec![[0f32; 2]; end_len];
        let mut running = [0.0; 2];
        for (segment, change) in self.segments().zip(changes) {
            running = [running[0] + change[0], running[1] + change[1]];
            let slope = [running[0] as f32, running[1] as f32];
            if slope[1] > 1e-9 {
                for &target in &self.targets[segment] {
                    let sum = &mut pushed[target as usize];
                    *sum = [sum[0] + slope[0], sum[1] + slope[1]];
                }
            }
        }
        pushed
    }
}

/// Windows that each hold at most half of what the one before does, and something for many rows.
/// If there are too many, the shortest and an even choice of the others.
fn telling_windows(unit: Unit, sizes: impl Fn(Option<Time>) -> Vec<u32>) -> Vec<Time> {
    let summary = |length| {
        let sizes = sizes(length);
        let total: f64 = sizes.iter().map(|&size| f64::from(size)).sum();
        (total, sizes.iter().filter(|&&size| size > 0).count())
    };
    let (mut previous, reached) = summary(None);
    let mut chosen = Vec::new();
    let lengths = match unit {
        Unit::Steps => STEPS.map(|steps| steps * DAY),
        _ => WINDOWS,
    };
    for length in lengths {
        let (total, filled) = summary(Some(length));
        if total <= 0.55 * previous && filled * 5 > reached {
            chosen.push(length);
            previous = total;
        }
    }
    let stride = chosen.len().div_ceil(MAX_WINDOWS).max(1);
    chosen.into_iter().rev().step_by(stride).rev().collect()
}
