//! Summaries of dated matches, for any period of time.

use super::summary::{Fold, Summary};
use crate::Time;

/// The dated summaries of each of some owners, which can be merged over any period.
pub(super) struct Timelines {
    offsets: Vec<usize>,
    times: Vec<Time>,
    /// An owner's period is cut into as many equal slots as it has times. This counts the times
    /// before each slot, which spares a search most of its steps.
    slots: Vec<u32>,
    merger: Merger,
}

enum Merger {
    /// The count and the total up to each summary of an owner, the total as the sum of two numbers.
    /// That has the digits to make the difference of two totals as good as adding afresh.
    Running(Vec<[f64; 3]>),
    /// All summaries of an owner up to each, which is enough without a window.
    Growing(Vec<Summary>),
    /// A segment tree.
    Tree(Fold, Vec<Summary>),
}

/// A larger value would use up the spare digits of a running total.
const LARGEST_ADDED: f64 = 1e15;
/// So few times are searched without their slots.
const FEW: usize = 32;

impl Timelines {
    /// The `events` of each owner lie between two `offsets`, in order of time.
    /// Unless `windowed`, every period must start at [`Time::MIN`].
    pub(super) fn new(
        fold: Fold,
        offsets: Vec<usize>,
        events: Vec<(Time, Summary)>,
        windowed: bool,
    ) -> Self {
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
        } else if !windowed {
            let mut growing = Vec::with_capacity(events.len());
            for ends in offsets.windows(2) {
                let mut merged = Summary::default();
                growing.extend(events[ends[0]..ends[1]].iter().map(|&(_, summary)| {
                    merged = fold.merge(merged, summary);
                    merged
                }));
            }
            Merger::Growing(growing)
        } else {
            let mut tree = vec![Summary::default(); events.len()];
            tree.extend(events.iter().map(|event| event.1));
            for node in (1..events.len()).rev() {
                tree[node] = fold.merge(tree[2 * node], tree[2 * node + 1]);
            }
            Merger::Tree(fold, tree)
        };
        let times: Vec<Time> = events.iter().map(|event| event.0).collect();
        let mut slots = vec![0; times.len()];
        for ends in offsets.windows(2).filter(|ends| ends[1] - ends[0] > FEW) {
            let (times, slots) = (&times[ends[0]..ends[1]], &mut slots[ends[0]..ends[1]]);
            let slot = slot_among(times);
            times.iter().for_each(|&time| slots[slot(time)] += 1);
            let mut before = 0;
            for slot in slots {
                before += std::mem::replace(slot, before);
            }
        }
        Self {
            offsets,
            times,
            slots,
            merger,
        }
    }

    /// The merged summaries of `owner` at times from `start` on that the `cutoff` lets it see.
    pub(super) fn merged(&self, owner: usize, start: Time, cutoff: Option<Time>) -> Summary {
        let mut merged = Summary::default();
        let Some(&[first, last]) = self.offsets.get(owner..owner.saturating_add(2)) else {
            return merged;
        };
        let times = &self.times[first..last];
        let before = |end| count_before(times, &self.slots[first..last], end);
        // Undated rows have the least time, and every cutoff sees them.
        let high = cutoff.map_or(times.len(), |cutoff| before(cutoff.max(Time::MIN + 1)));
        let low = match start {
            Time::MIN => 0,
            _ => before(start),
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
            Merger::Growing(growing) => merged = growing[first + high - 1],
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

/// The slot of any time, which never falls as the time rises.
#[inline]
fn slot_among(times: &[Time]) -> impl Fn(Time) -> usize + use<> {
    let (first, last) = (times[0] as f64, times.len() - 1);
    let scale = last as f64 / (times[last] as f64 - first).max(1.0);
    move |time| (((time as f64 - first) * scale) as u32 as usize).min(last)
}

#[inline]
fn count_before(times: &[Time], slots: &[u32], end: Time) -> usize {
    let mut near = 0..times.len();
    if times.len() > FEW {
        let slot = slot_among(times)(end);
        near = slots[slot] as usize..slots.get(slot + 1).map_or(near.end, |&next| next as usize);
    }
    near.start + times[near].partition_point(|&time| time < end)
}

#[cfg(test)]
mod tests {
    use super::super::visible::is_visible;
    use super::*;
    use crate::NEVER;

    #[test]
    fn agree_with_a_pass_over_the_period() {
        let mut rng = fastrand::Rng::with_seed(6);
        for case in 0..200 {
            let (fold, windowed) = ([Fold::Total, Fold::Greatest][case % 2], case % 4 < 2);
            let (spread, extreme) = (rng.i64(1..300), rng.u8(..3) == 0);
            let mut time = || match rng.u8(..30) {
                0 if extreme => Time::MIN,
                1 if extreme => NEVER,
                _ => rng.i64(-spread..spread).pow(3),
            };
            let (mut offsets, mut events) = (vec![0], Vec::new());
            for len in [case, 0, 3, 70] {
                let mut times: Vec<Time> = (0..len).map(|_| time()).collect();
                times.sort_unstable();
                events.extend(times.iter().map(|&t| (t, Summary::of((t % 7) as f64))));
                offsets.push(events.len());
            }
            let timelines = Timelines::new(fold, offsets.clone(), events.clone(), windowed);
            for turn in 0..60 {
                let (owner, cutoff) = (turn % 4, (turn > 3).then(&mut time));
                let start = if windowed { time() } else { Time::MIN };
                let own = events[offsets[owner]..offsets[owner + 1]].iter();
                let seen = own.filter(|(time, _)| *time >= start && is_visible(*time, cutoff));
                let plain = seen.fold(Summary::default(), |all, new| fold.merge(all, new.1));
                let merged = timelines.merged(owner, start, cutoff);
                assert_eq!((merged.count, merged.value), (plain.count, plain.value));
            }
        }
    }
}
