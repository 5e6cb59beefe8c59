//! The first cutoff under which some example sees each row.

use std::collections::VecDeque;

use relsep_core::{Database, NEVER, Time, Tuples};

use super::draft::Draft;

/// For each row, the earliest and the latest cutoff of the examples that reach it.
type Reach = Vec<[Time; 2]>;

const UNREACHED: [Time; 2] = [NEVER, Time::MIN];

/// A member of an example that has a cutoff.
pub(super) struct EntityRow {
    pub(super) table: usize,
    pub(super) row: usize,
    pub(super) cutoff: Time,
}

pub(super) fn entity_rows(db: &Database, tuples: &Tuples, cutoffs: &[Time]) -> Vec<EntityRow> {
    let mut rows = Vec::new();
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
                table,
                row: sort.row(tuple[position])?,
                cutoff,
            })
        }));
    }
    rows
}

impl Draft<'_> {
    /// For each table, the first cutoff that sees each row by a shortest path, or [`NEVER`].
    pub(super) fn horizons(&self, entities: &[EntityRow]) -> Vec<Vec<Time>> {
        let mut cutoffs: Vec<Time> = entities.iter().map(|entity| entity.cutoff).collect();
        cutoffs.sort_unstable();
        cutoffs.dedup();
        let count = self.hints.len();
        let mut reaches: Vec<Option<Reach>> = vec![None; count];
        for &EntityRow { table, row, cutoff } in entities {
            let reach = reaches[table].get_or_insert_with(|| vec![UNREACHED; self.len(table)]);
            reach[row] = widened(reach[row], [cutoff; 2]);
        }
        let mut pending: VecDeque<usize> = (0..count).filter(|&t| reaches[t].is_some()).collect();
        while let Some(t) = pending.pop_front() {
            let own = reaches[t].clone().unwrap_or_default();
            let mut found: Vec<(usize, Reach)> = Vec::new();
            let mut add = |other: usize, pairs: &mut dyn Iterator<Item = (usize, usize)>| {
                if !found.iter().any(|entry| entry.0 == other) {
                    found.push((other, vec![UNREACHED; self.len(other)]));
                }
                for (_, reach) in found.iter_mut().filter(|entry| entry.0 == other) {
                    for (from, to) in &mut *pairs {
                        if let (Some(&from), Some(to)) = (own.get(from), reach.get_mut(to)) {
                            *to = widened(*to, from);
                        }
                    }
                }
            };
            let is_new = |t: &usize| reaches[*t].is_none() && !self.table(*t).link;
            for (k, key) in self.table(t).references.iter().enumerate() {
                if let Some(parent) = self.position(&key.table).filter(is_new) {
                    add(
                        parent,
                        &mut self
                            .parents(t, k)
                            .into_iter()
                            .map(|p| p as usize)
                            .enumerate(),
                    );
                }
            }
            for (child, k) in self
                .children(t)
                .into_iter()
                .filter(|(child, _)| is_new(child))
            {
                add(
                    child,
                    &mut self
                        .parents(child, k)
                        .into_iter()
                        .map(|p| p as usize)
                        .zip(0..),
                );
            }
            for (other, mut reach) in found {
                self.keep_visible(other, &mut reach, &cutoffs);
                reaches[other] = Some(reach);
                pending.push_back(other);
            }
        }
        // Past a link table, any example may reach any row.
        let all = cutoffs
            .first()
            .zip(cutoffs.last())
            .map_or(UNREACHED, |(a, b)| [*a, *b]);
        let firsts = |(t, reach): (usize, Option<Reach>)| {
            let reach = reach.unwrap_or_else(|| {
                let mut reach = vec![all; self.len(t)];
                self.keep_visible(t, &mut reach, &cutoffs);
                reach
            });
            reach.into_iter().map(|[first, _]| first).collect()
        };
        reaches.into_iter().enumerate().map(firsts).collect()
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
