//! The first cutoff under which some example sees each row.

use std::collections::VecDeque;

use relsep_core::{Database, Kind, NEVER, Time, Tuples};

use super::draft::Draft;

/// For each row, the earliest and the latest cutoff of the examples that reach it.
type Reach = Vec<[Time; 2]>;

const UNREACHED: [Time; 2] = [NEVER, Time::MIN];

/// A member of an example that has a cutoff.
pub(super) struct EntityRow {
    pub(super) table: u32,
    pub(super) row: u32,
    pub(super) cutoff: Time,
}

pub(super) fn entity_rows(db: &Database, tuples: &Tuples, cutoffs: &[Time]) -> Vec<EntityRow> {
    let mut rows = Vec::with_capacity(tuples.len());
    for (position, name) in db.schema().entities.iter().enumerate() {
        let table = db
            .schema()
            .tables
            .iter()
            .position(|table| table.name == *name);
        let Some((table, sort)) = table.zip(db.sort(name)) else {
            continue;
        };
        let timed = tuples
            .iter()
            .zip(cutoffs)
            .filter(|(_, cutoff)| **cutoff != Time::MIN);
        rows.extend(timed.filter_map(|(tuple, &cutoff)| {
            Some(EntityRow {
                table: table as u32,
                row: sort.row(tuple[position])? as u32,
                cutoff,
            })
        }));
    }
    rows
}

/// The different cutoffs, in order.
pub(super) fn distinct(mut cutoffs: Vec<Time>) -> Vec<Time> {
    cutoffs.dedup();
    cutoffs.retain(|&cutoff| cutoff != Time::MIN);
    cutoffs.sort_unstable();
    cutoffs.dedup();
    cutoffs.shrink_to_fit();
    cutoffs
}

impl Draft<'_> {
    /// For each table that [needs](Self::needs_horizons) them, the first of the [`distinct`] `cutoffs`
    /// that sees each row by a shortest path, or [`NEVER`].
    pub(super) fn horizons(&self, entities: &[EntityRow], cutoffs: &[Time]) -> Vec<Vec<Time>> {
        let count = self.hints.len();
        let mut reaches: Vec<Option<Reach>> = vec![None; count];
        for &EntityRow { table, row, cutoff } in entities {
            let (table, row) = (table as usize, row as usize);
            let reach = reaches[table].get_or_insert_with(|| vec![UNREACHED; self.len(table)]);
            reach[row] = widened(reach[row], [cutoff; 2]);
        }
        let mut horizons = vec![Vec::new(); count];
        let mut note = |t: usize, reach: &Reach| {
            if self.needs_horizons(t) {
                horizons[t] = reach.iter().map(|it| it[0]).collect();
            }
        };
        let mut pending: VecDeque<usize> = (0..count).filter(|&t| reaches[t].is_some()).collect();
        while let Some(t) = pending.pop_front() {
            let own = reaches[t].replace(Vec::new()).unwrap_or_default();
            let is_new = |t: &usize| reaches[*t].is_none() && !self.table(*t).link;
            let mut steps = Vec::from_iter(self.parent_tables(t).map(|(k, it)| (it, k, true)));
            steps.extend(self.children(t).iter().map(|&(it, k)| (it, k, false)));
            steps.retain(|step| is_new(&step.0));
            // The largest tables are often dead ends.
            steps.retain(|&(other, ..)| {
                self.needs_horizons(other) || self.parent_tables(other).any(|it| is_new(&it.1))
            });
            let first = pending.len();
            for (other, k, is_up) in steps {
                let reach = reaches[other].get_or_insert_with(|| {
                    pending.push_back(other);
                    vec![UNREACHED; self.len(other)]
                });
                let pairs = self.parents(if is_up { t } else { other }, k).pairs();
                pairs.for_each(|(row, parent)| {
                    let (from, to) = if is_up { (row, parent) } else { (parent, row) };
                    reach[to] = widened(reach[to], own[from]);
                });
            }
            for &other in pending.range(first..) {
                (reaches[other].iter_mut()).for_each(|it| self.keep_visible(other, it, cutoffs));
            }
            note(t, &own);
        }
        // Past a link table, any example may reach any row.
        let all = cutoffs
            .first()
            .zip(cutoffs.last())
            .map_or(UNREACHED, |(a, b)| [*a, *b]);
        for t in (0..count).filter(|&t| reaches[t].is_none() && self.needs_horizons(t)) {
            let mut reach = vec![all; self.len(t)];
            self.keep_visible(t, &mut reach, cutoffs);
            note(t, &reach);
        }
        horizons
    }

    /// Each foreign key of table `t`, with the table that it refers to.
    fn parent_tables(&self, t: usize) -> impl Iterator<Item = (usize, usize)> {
        let keys = self.table(t).references.iter().enumerate();
        keys.filter_map(|(k, key)| Some((k, self.position(&key.table)?)))
    }

    /// Whether a column of table `t` may be a later time, or a total of other rows.
    fn needs_horizons(&self, t: usize) -> bool {
        let table = self.table(t);
        let mut times = table.columns.iter().filter(|it| it.kind == Kind::Time);
        self.is_entity(t)
            || times.any(|it| table.time.as_ref() != Some(&it.name))
            || !self.children(t).is_empty()
    }

    /// Narrows the reach of each row of table `t` to the `cutoffs` that see it.
    fn keep_visible(&self, t: usize, reach: &mut Reach, cutoffs: &[Time]) {
        for (own, &time) in reach.iter_mut().zip(self.clock(t).unwrap_or_default()) {
            if time >= own[1] {
                *own = UNREACHED;
            } else if time >= own[0] {
                own[0] = cutoffs[cutoffs.partition_point(|&cutoff| cutoff <= time)];
            }
        }
    }
}

fn widened(a: [Time; 2], b: [Time; 2]) -> [Time; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}
