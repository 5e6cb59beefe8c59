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

    pub(super) fn is_empty(self) -> bool {
        self.count == 0.0
    }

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
///
/// This is a segment tree, as differences of prefix sums would let later rows round earlier totals.
pub(super) struct Timelines {
    fold: Fold,
    offsets: Vec<usize>,
    times: Vec<Time>,
    tree: Vec<Summary>,
}

impl Timelines {
    pub(super) fn new(fold: Fold, owners: usize, events: &[(u32, Time, Summary)]) -> Self {
        debug_assert!(events.is_sorted_by_key(|&(owner, time, _)| (owner, time)));
        let mut offsets = vec![0; owners + 1];
        events.iter().for_each(|e| offsets[e.0 as usize + 1] += 1);
        (0..owners).for_each(|owner| offsets[owner + 1] += offsets[owner]);
        let mut tree = vec![Summary::default(); events.len()];
        tree.extend(events.iter().map(|event| event.2));
        for node in (1..events.len()).rev() {
            tree[node] = fold.merge(tree[2 * node], tree[2 * node + 1]);
        }
        Self {
            fold,
            offsets,
            times: events.iter().map(|event| event.1).collect(),
            tree,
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
        let Some(&[first, last]) = self.offsets.get(owner..owner + 2) else {
            return merged;
        };
        let (times, leaves) = (&self.times[first..last], self.times.len() + first);
        let mut low = leaves + times.partition_point(|&time| time < start);
        let mut high = leaves + times.partition_point(|&time| visible(time));
        while low < high {
            if low % 2 == 1 {
                merged = self.fold.merge(merged, self.tree[low]);
            }
            if high % 2 == 1 {
                merged = self.fold.merge(merged, self.tree[high - 1]);
            }
            (low, high) = (low.div_ceil(2), high / 2);
        }
        merged
    }
}
