//! What a measure needs to know of a set of matches, and the same for any period of time.

use crate::{Bound, Measure, Time};

/// The number of values, with their total or the greatest of them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    count: f64,
    value: f64,
}

/// How the values of two summaries combine. A minimum is the greatest of the negated values.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fold {
    Total,
    Greatest,
}

impl Summary {
    /// The summary of one value, or of none if it is null.
    pub(super) fn of(value: f64) -> Self {
        if value.is_nan() {
            Self::default()
        } else {
            Self { count: 1.0, value }
        }
    }

    pub(super) fn of_count(count: usize) -> Self {
        Self {
            count: count as f64,
            value: 0.0,
        }
    }

    pub(super) fn is_empty(self) -> bool {
        self.count == 0.0
    }

    #[inline]
    pub(super) fn is_within(self, measure: &Measure, bound: Bound, cutoff: Option<Time>) -> bool {
        let measured = match measure {
            Measure::Count => self.count,
            Measure::Sum(_) => self.value,
            _ if self.is_empty() => return false,
            Measure::Share(_) | Measure::Mean(_) => self.value / self.count,
            Measure::Min(_) => -self.value,
            Measure::Max(_) => self.value,
            Measure::Recency(_) => match cutoff {
                Some(cutoff) if cutoff != Time::MIN => cutoff as f64 - self.value,
                _ => return false,
            },
        };
        match bound {
            Bound::AtLeast(t) => measured >= t - measure.slack(t),
            Bound::Below(t) => measured < t - measure.slack(t),
        }
    }
}

impl Fold {
    pub(super) fn of(measure: &Measure) -> Self {
        match measure {
            Measure::Min(_) | Measure::Max(_) | Measure::Recency(_) => Self::Greatest,
            _ => Self::Total,
        }
    }

    #[inline]
    pub(super) fn merge(self, a: Summary, b: Summary) -> Summary {
        let value = match self {
            Self::Total => a.value + b.value,
            Self::Greatest if a.is_empty() => b.value,
            Self::Greatest if b.is_empty() => a.value,
            Self::Greatest => a.value.max(b.value),
        };
        let count = a.count + b.count;
        Summary { count, value }
    }
}

/// The dated summaries of each of some owners, which can be merged over any period.
pub(super) struct Timelines {
    offsets: Vec<usize>,
    times: Vec<Time>,
    merger: Merger,
}

enum Merger {
    /// The count and the total up to each summary of an owner, the total as the sum of two numbers.
    /// That has the digits to make the difference of two totals as good as adding afresh.
    Running(Vec<[f64; 3]>),
    /// A segment tree.
    Tree(Fold, Vec<Summary>),
}

/// A larger value would use up the spare digits of a running total.
const LARGEST_ADDED: f64 = 1e15;

impl Timelines {
    /// The `events` of each owner lie between two `offsets`, in order of time.
    pub(super) fn new(fold: Fold, offsets: Vec<usize>, events: Vec<(Time, Summary)>) -> Self {
        let modest = events
            .iter()
            .all(|event| event.1.value.abs() < LARGEST_ADDED);
        let merger = if matches!(fold, Fold::Total) && modest {
            let mut running = Vec::with_capacity(events.len());
            for ends in offsets.windows(2) {
                let [mut count, mut high, mut low] = [0.0; 3];
                running.extend(events[ends[0]..ends[1]].iter().map(|(_, summary)| {
                    // Knuth's two-sum.
                    let sum = high + summary.value;
                    let added = sum - high;
                    low += (high - (sum - added)) + (summary.value - added);
                    (count, high) = (count + summary.count, sum);
                    [count, high, low]
                }));
            }
            Merger::Running(running)
        } else {
            let mut tree = vec![Summary::default(); events.len()];
            tree.extend(events.iter().map(|event| event.1));
            for node in (1..events.len()).rev() {
                tree[node] = fold.merge(tree[2 * node], tree[2 * node + 1]);
            }
            Merger::Tree(fold, tree)
        };
        let times = events.into_iter().map(|event| event.0).collect();
        Self {
            offsets,
            times,
            merger,
        }
    }

    /// The merged summaries of `owner` at times from `start` on that are `visible`.
    pub(super) fn merged(
        &self,
        owner: usize,
        start: Time,
        visible: impl Fn(Time) -> bool,
    ) -> Summary {
        let mut merged = Summary::default();
        let Some(&[first, last]) = self.offsets.get(owner..owner.saturating_add(2)) else {
            return merged;
        };
        let times = &self.times[first..last];
        let high = times.partition_point(|&time| visible(time));
        let low = match start {
            Time::MIN => 0,
            _ => times.partition_point(|&time| time < start),
        };
        match &self.merger {
            _ if low >= high => {}
            Merger::Running(running) => {
                let before = low
                    .checked_sub(1)
                    .map_or([0.0; 3], |at| running[first + at]);
                let after = running[first + high - 1];
                merged.count = after[0] - before[0];
                merged.value = (after[1] - before[1]) + (after[2] - before[2]);
            }
            Merger::Tree(fold, tree) => {
                let leaves = self.times.len() + first;
                let (mut low, mut high) = (leaves + low, leaves + high);
                while low < high {
                    if low % 2 == 1 {
                        merged = fold.merge(merged, tree[low]);
                    }
                    if high % 2 == 1 {
                        merged = fold.merge(merged, tree[high - 1]);
                    }
                    (low, high) = (low.div_ceil(2), high / 2);
                }
            }
        }
        merged
    }
}
