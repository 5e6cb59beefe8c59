//! Columns that merely rise with time, such as a year, a serial number or the id of a season.
//! A test on one would mean another thing each year.

use rayon::prelude::*;
use relsep_core::{Coding, Column, Kind, NEVER, NULL, Time, Values};

use super::draft::Draft;
use super::evidence::sample;
use super::reach::EntityRow;

/// The rows of which all pairs are compared.
const PAIRED: usize = 300;

/// The share of pairs, of those that differ in both, that must agree with time or go against it.
const IN_ORDER: f64 = 0.975;

/// Fewer rows than this apart from the commonest value, or the commonest time, show nothing.
const FEWEST: usize = 12;

/// Some rows of a table, each with a time at which it is in use.
type Uses = Vec<(usize, Time)>;

impl Draft<'_> {
    pub(super) fn drop_drift(&mut self, entities: &[EntityRow]) {
        let own: Vec<Uses> = (0..self.hints.len())
            .map(|t| self.uses(t, entities))
            .collect();
        let found = (0..own.len()).into_par_iter().map(|t| {
            let mut columns = self.open_columns(t);
            // A text names its row, and so would seem to follow the times of that row's children.
            let is_plain = |column: &Column| {
                (column.kind != Kind::Time && column.coding != Coding::Text)
                    || (column.coding == Coding::Year && self.clock(t).is_some())
            };
            columns.retain(|name| self.table(t).column(name).is_some_and(is_plain));
            let mut all = Vec::new();
            // A row that many refer to, such as a season, is in use when they are.
            for (child, k) in self
                .children(t)
                .into_iter()
                .filter(|(child, _)| !columns.is_empty() && !own[*child].is_empty())
            {
                let parents = self.parents(child, k);
                let uses = own[child]
                    .iter()
                    .map(|&(row, time)| (parents.of(row), time));
                let uses = uses.filter(|it| it.0 != NULL);
                all.push(uses.map(|(row, time)| (row as usize, time)).collect());
            }
            columns.retain(|name| {
                self.values(t, name).is_some_and(|values| {
                    [&own[t]]
                        .into_iter()
                        .chain(&all)
                        .any(|uses| drifts(values, uses))
                })
            });
            columns
        });
        for (t, columns) in found.collect::<Vec<_>>().into_iter().enumerate() {
            for column in columns {
                self.withhold(t, &column, "it only rises or falls with time");
            }
        }
    }

    fn uses(&self, t: usize, entities: &[EntityRow]) -> Uses {
        if self.is_entity(t) {
            let own = sample(entities.len())
                .map(|at| &entities[at])
                .filter(|entity| entity.table as usize == t);
            return own
                .map(|entity| (entity.row as usize, entity.cutoff))
                .collect();
        }
        let times = self.clock(t).unwrap_or_default();
        let dated = sample(times.len()).filter(|&row| ![NEVER, Time::MIN].contains(&times[row]));
        dated.map(|row| (row, times[row])).collect()
    }
}

fn drifts(values: &Values, uses: &Uses) -> bool {
    let set: Uses = uses
        .iter()
        .copied()
        .filter(|&(row, _)| !values.is_null(row))
        .collect();
    let (compared, others) = (set.iter().step_by(2), set.iter().skip(1).step_by(2));
    let compared = compared.step_by((set.len() / 2 / PAIRED) | 1);
    let pairs: Vec<(f64, Time)> = match values {
        // Categories are put in the order of other rows' times, so that rare ones prove nothing.
        Values::Category { codes, names } => {
            let mut sums = vec![(0.0, 0.0); names.len()];
            for &(row, time) in others {
                let (sum, count) = &mut sums[codes[row] as usize];
                (*sum, *count) = (*sum + time as f64, *count + 1.0);
            }
            let placed = |&(row, time): &(usize, Time)| {
                let (sum, count) = sums[codes[row] as usize];
                (count > 0.0).then(|| (sum / count, time))
            };
            compared.filter_map(placed).collect()
        }
        _ => compared
            .map(|&(row, time)| (values.number(row), time))
            .collect(),
    };
    let (mut with, mut against) = (0usize, 0usize);
    for (at, a) in pairs.iter().enumerate() {
        for b in pairs[..at].iter().filter(|b| a.0 != b.0 && a.1 != b.1) {
            *(if (a.0 < b.0) == (a.1 < b.1) {
                &mut with
            } else {
                &mut against
            }) += 1;
        }
        // Most columns show at once that they do not.
        if with.min(against) > 100 + (with + against) / 4 {
            return false;
        }
    }
    let total = with + against;
    total >= FEWEST * pairs.len().saturating_sub(FEWEST).max(FEWEST)
        && with.max(against) as f64 >= IN_ORDER * total as f64
}
