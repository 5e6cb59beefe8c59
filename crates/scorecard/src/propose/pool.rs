//! The columns of one node that one search knows, with how promising each last was.

use std::sync::Arc;

use hashbrown::HashSet;

use crate::column::Column;

pub(super) struct Pool {
    entries: Vec<Entry>,
    known: HashSet<u64>,
    /// The first this many are the node's seeds, which are never evicted.
    seeds: usize,
    /// Where the next turn among the less promising columns starts.
    turn: usize,
}

struct Entry {
    column: Arc<Column>,
    /// Its best recent score; infinite until it is first scanned.
    merit: f32,
}

/// How much of a column's merit outlives a scan that finds less.
const MERIT_DECAY: f32 = 0.5;

impl Pool {
    pub(super) fn new(seeds: &[Arc<Column>]) -> Self {
        let mut pool = Self {
            entries: Vec::new(),
            known: HashSet::new(),
            seeds: 0,
            turn: 0,
        };
        pool.extend(seeds.iter().cloned());
        pool.seeds = pool.len();
        pool
    }

    /// Adds those columns that split the rows in a new way.
    pub(super) fn extend(&mut self, columns: impl IntoIterator<Item = Arc<Column>>) {
        let new = columns
            .into_iter()
            .filter(|c| self.known.insert(c.fingerprint));
        let merit = f32::INFINITY;
        self.entries
            .extend(new.map(|column| Entry { column, merit }));
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn column(&self, index: usize) -> &Arc<Column> {
        &self.entries[index].column
    }

    /// Every new column, the `best` most promising of the others, and `others` more in turn.
    pub(super) fn pick(&mut self, best: usize, others: usize) -> Vec<usize> {
        let new = self
            .entries
            .iter()
            .filter(|e| e.merit == f32::INFINITY)
            .count();
        let len = self.entries.len();
        let mut picked: Vec<usize> = (0..len).collect();
        if new + best + others < len {
            picked.select_nth_unstable_by(new + best, |&a, &b| self.by_merit(a, b));
            picked.truncate(new + best);
            picked.extend((0..others).map(|step| (self.turn + step) % len));
            self.turn = (self.turn + others) % len;
            picked.sort_unstable();
            picked.dedup();
        }
        picked
    }

    fn by_merit(&self, a: usize, b: usize) -> std::cmp::Ordering {
        self.entries[b]
            .merit
            .total_cmp(&self.entries[a].merit)
            .then(a.cmp(&b))
    }

    /// Notes a column's best score in a pass. The first pass of a search starts `afresh`.
    pub(super) fn rate(&mut self, index: usize, score: f32, afresh: bool) {
        let merit = &mut self.entries[index].merit;
        *merit = match *merit {
            f32::INFINITY => score,
            past if !afresh => score.max(past),
            past if past > 0.0 => score.max(past * MERIT_DECAY),
            _ => score,
        };
    }

    /// The most promising columns that may go into a ratio.
    pub(super) fn leading(&self, count: usize) -> Vec<&Arc<Column>> {
        let mut order =
            Vec::from_iter((0..self.seeds).filter(|&at| self.column(at).values.is_some()));
        order.sort_by(|&a, &b| self.by_merit(a, b));
        order
            .into_iter()
            .take(count)
            .map(|at| self.column(at))
            .collect()
    }

    /// Forgets the columns that are not `wanted`, and takes no others like them.
    pub(super) fn ban(&mut self, wanted: impl Fn(&Column) -> bool) {
        self.seeds = self.entries[..self.seeds]
            .iter()
            .filter(|entry| wanted(&entry.column))
            .count();
        self.entries.retain(|entry| wanted(&entry.column));
    }

    /// Keeps the seeds and the `room` most promising other columns.
    pub(super) fn evict(&mut self, room: usize) {
        if self.entries.len() > self.seeds + room {
            self.entries[self.seeds..].sort_by(|a, b| b.merit.total_cmp(&a.merit));
            for entry in self.entries.drain(self.seeds + room..) {
                self.known.remove(&entry.column.fingerprint);
            }
        }
    }
}
