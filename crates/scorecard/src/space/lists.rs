//! The rows that a path reaches from each row, stored once for all rows that share a parent.

use relsep_core::{Element, NULL, Time};

use crate::column::{Path, mix};

#[derive(Clone)]
pub(super) struct Lists {
    pub(super) path: Path,
    /// The node whose rows are listed.
    pub(super) end: usize,
    /// The list of each row, or [`NULL`].
    pub(super) owner: Vec<u32>,
    pub(super) offsets: Vec<u32>,
    pub(super) targets: Vec<u32>,
    /// If the path is dated, when each target becomes visible; rising within a list.
    pub(super) times: Vec<Time>,
}

/// Replaces each element by its index among the distinct ones, which are returned in order.
pub(super) fn renumber(elements: &mut [Element]) -> Vec<Element> {
    let first = elements.iter().fold(NULL, |least, &e| least.min(e));
    let end = (elements.iter()).fold(0, |most, &e| e.wrapping_add(1).max(most));
    let span = end.saturating_sub(first);
    // The values of one predicate lie scattered among those of all others.
    if span as usize > 32 * elements.len() {
        let mut distinct = Vec::from_iter(elements.iter().copied().filter(|&e| e != NULL));
        distinct.sort_unstable();
        distinct.dedup();
        let rank = |e: &Element| distinct.binary_search(e).map_or(NULL, |at| at as u32);
        elements.iter_mut().for_each(|e| *e = rank(e));
        return distinct;
    }
    // Nulls share one last slot, so that no loop has a branch.
    let slot = |element: Element| (element - first).min(span) as usize;
    let mut rank = vec![NULL; span as usize + 1];
    elements.iter().for_each(|&element| rank[slot(element)] = 0);
    rank[span as usize] = NULL;
    let mut distinct = Vec::new();
    for (element, rank) in (first..end).zip(&mut rank).filter(|(_, rank)| **rank == 0) {
        *rank = distinct.len() as u32;
        distinct.push(element);
    }
    elements.iter_mut().for_each(|e| *e = rank[slot(*e)]);
    distinct
}

impl Lists {
    /// Makes `count` lists of the times and targets that `fill` gives for each.
    pub(super) fn collect(
        path: Path,
        end: usize,
        owner: Vec<u32>,
        count: usize,
        mut fill: impl FnMut(usize, &mut Vec<(Time, u32)>),
    ) -> Self {
        let (mut offsets, mut targets, mut times) = (vec![0], Vec::new(), Vec::new());
        let mut entries = Vec::new();
        for list in 0..count {
            entries.clear();
            fill(list, &mut entries);
            if path.dated.is_some() {
                entries.sort_unstable();
                times.extend(entries.iter().map(|entry| entry.0));
            }
            targets.extend(entries.iter().map(|entry| entry.1));
            offsets.push(targets.len() as u32);
        }
        Self {
            path,
            end,
            owner,
            offsets,
            targets,
            times,
        }
    }

    pub(super) fn list(&self, list: usize) -> std::ops::Range<usize> {
        self.offsets[list] as usize..self.offsets[list + 1] as usize
    }

    /// The mean number of entries of a row.
    pub(super) fn mean_len(&self) -> f64 {
        let lengths = (0..self.owner.len()).map(|row| self.of(row).len() as f64);
        crate::metrics::mean(lengths).unwrap_or(0.0)
    }

    /// The entries of `row`.
    pub(super) fn of(&self, row: usize) -> std::ops::Range<usize> {
        match self.owner[row] {
            NULL => 0..0,
            list => self.list(list as usize),
        }
    }

    /// For each row, its first entry at or after a `time`, which rises along the `sweep` within a list.
    pub(super) fn positions(&self, sweep: &[u32], time: impl Fn(usize) -> Time) -> Vec<u32> {
        let (mut positions, mut at) = (vec![0; sweep.len()], 0);
        for row in sweep.iter().map(|&row| row as usize) {
            let (own, time) = (self.of(row), time(row));
            at = at.clamp(own.start, own.end);
            at += self.times[at..own.end]
                .iter()
                .take_while(|&&t| t < time)
                .count();
            positions[row] = at as u32;
        }
        positions
    }

    pub(super) fn time(&self, entry: usize) -> Time {
        self.times.get(entry).copied().unwrap_or(Time::MIN)
    }

    /// Gives each of `len` targets the value of the rows that list it; nothing if those ever differ.
    pub(super) fn pass_on(&self, values: &[Element], len: usize) -> Vec<Element> {
        let mut passed = vec![NULL; if values.is_empty() { 0 } else { len }];
        for (row, &value) in values.iter().enumerate() {
            for &target in &self.targets[self.of(row)] {
                if ![NULL, value].contains(&std::mem::replace(&mut passed[target as usize], value))
                {
                    return Vec::new();
                }
            }
        }
        passed
    }

    /// A hash of each list that ignores its order.
    pub(super) fn signatures(&self) -> Vec<u64> {
        let entry = |at: usize| mix(self.time(at) as u64, self.targets[at].into());
        let list = |list| self.list(list).map(entry).fold(0, u64::wrapping_add);
        (0..self.offsets.len() - 1).map(list).collect()
    }

    /// Drops the lists that no row owns.
    pub(super) fn shrink(&mut self) {
        let mut owner = std::mem::take(&mut self.owner);
        let kept = renumber(&mut owner);
        let path = self.path.clone();
        *self = Self::collect(path, self.end, owner, kept.len(), |list, entries| {
            let entry = |at| (self.time(at), self.targets[at]);
            entries.extend(self.list(kept[list] as usize).map(entry));
        });
    }

    /// The number of entries of [`then`](Self::then).
    pub(super) fn size_then(&self, next: &Self) -> usize {
        self.targets
            .iter()
            .map(|&row| next.of(row as usize).len())
            .sum()
    }

    /// The lists of this path followed by the next. At most one of the two is dated.
    pub(super) fn then(&self, next: &Self) -> Self {
        let mut path = self.path.clone();
        path.dated = path
            .dated
            .or(next.path.dated.map(|at| at + path.steps.len()));
        path.steps.extend(next.path.steps.iter().cloned());
        let (owner, count) = (self.owner.clone(), self.offsets.len() - 1);
        Self::collect(path, next.end, owner, count, |list, entries| {
            for at in self.list(list) {
                let entry = |to| (self.time(at).max(next.time(to)), next.targets[to]);
                entries.extend(next.of(self.targets[at] as usize).map(entry));
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_and_scattered_elements_are_numbered_alike() {
        let near = [7, NULL, 3, 7, 4];
        for spread in [1, 1000] {
            let mut elements = near.map(|it| it.saturating_mul(spread));
            assert_eq!(renumber(&mut elements), [3, 4, 7].map(|it| it * spread));
            assert_eq!(elements, [2, NULL, 0, 2, 1]);
        }
    }
}
