//! Running totals: columns that sum up rows which came after the cutoff.

use rayon::prelude::*;
use relsep_core::{DAY, NEVER, NULL, Time, Values};

use super::Draft;
use super::evidence::{correlation, ranks};
use crate::infer::time_names::{Sense, sense};

/// The rows of a table that are compared, and the fewest that will do.
const SAMPLE: usize = 1000;
const FEWEST: usize = 20;
/// The rows below each table that are summed up. A hub has more, and then fewer hubs are compared.
const MOST_ROWS: usize = 400_000;
/// The rank correlation, or the share of equal values, from which a column closely follows another.
const CLOSELY: f64 = 0.9;
/// The evidence, in nats, from which it does so better with the later rows.
const CLEAR: f64 = 8.0;
/// The most values of a category that are each counted apart.
const KINDS: usize = 8;
const DEPTH: usize = 3;

/// The dated rows of one table that belong to each compared row, in order of time.
struct Below {
    table: usize,
    /// All of them, with the number that had come when an example first saw the compared row.
    lists: Vec<(Vec<u32>, usize)>,
}

/// One way to sum those rows up, with the later ones and without.
struct Total<T> {
    name: String,
    values: [Vec<T>; 2],
}

impl Draft<'_> {
    pub(super) fn drop_totals(&mut self, horizons: &[Vec<Time>]) {
        let found = (horizons.par_iter().enumerate()).map(|(t, horizons)| self.totals(t, horizons));
        for (t, found) in found.collect::<Vec<_>>().into_iter().enumerate() {
            for (column, total) in found {
                self.withhold(
                    t,
                    &column,
                    &format!("a running total: it follows {total}, also after cutoffs"),
                );
            }
        }
    }

    /// The running totals among the columns of table `t`, each with what it follows.
    fn totals(&self, t: usize, horizons: &[Time]) -> Vec<(String, String)> {
        let mut columns = self.open_columns(t);
        columns.retain(|name| {
            let column = self.table(t).column(name);
            match self.values(t, name) {
                Some(Values::Time(_)) => {
                    sense(&self.table(t).name, name) == Sense::Unknown
                        && column.is_some_and(|c| !c.hidden)
                }
                _ => column.is_some_and(|column| column.known_at.is_none()),
            }
        });
        let seen: Vec<usize> = (0..horizons.len())
            .filter(|&row| horizons[row] != NEVER)
            .collect();
        let rows: Vec<usize> = seen
            .iter()
            .copied()
            .step_by(seen.len().div_ceil(SAMPLE).max(1))
            .collect();
        if columns.is_empty() || rows.len() < FEWEST || self.children(t).is_empty() {
            return Vec::new();
        }
        // What comes with the row itself, as an order's lines do, is not later.
        let own = self
            .db
            .sort(&self.table(t).name)
            .and_then(|sort| self.db.times(sort));
        let ends: Vec<Time> = rows
            .iter()
            .map(|&row| {
                own.map_or(horizons[row], |own| {
                    horizons[row].max(own[row].saturating_add(1))
                })
            })
            .collect();
        let mut owners = vec![NULL; horizons.len()];
        (0..).zip(&rows).for_each(|(at, &row)| owners[row] = at);
        let mut below = Vec::new();
        self.descend(&mut vec![t], &owners, &ends, &mut below);
        if below
            .iter()
            .flat_map(|below| &below.lists)
            .all(|(all, past)| all.len() == *past)
        {
            return Vec::new();
        }
        let numbers: Vec<Total<f64>> = below.iter().flat_map(|below| self.sums(below)).collect();
        let follows = |name: String| {
            let values = self.values(t, &name)?;
            let total = match values {
                Values::Number(own) => {
                    // A counter may be null before its first count.
                    let own = ranks(
                        &rows
                            .iter()
                            .map(|&row| nothing_if_null(own[row]))
                            .collect::<Vec<_>>(),
                    );
                    best(
                        &numbers,
                        |total| 1.0 - correlation(&own, total).powi(2),
                        1.0 - CLOSELY * CLOSELY,
                        rows.len(),
                    )?
                }
                _ => {
                    let latest: Vec<_> = below
                        .iter()
                        .flat_map(|below| self.latest(below, values, &rows))
                        .collect();
                    best(
                        &latest,
                        |equal| {
                            equal.iter().filter(|&&equal| !equal).count() as f64 / rows.len() as f64
                        },
                        1.0 - CLOSELY,
                        rows.len(),
                    )?
                }
            };
            Some((name, total))
        };
        columns.into_iter().filter_map(follows).collect()
    }

    /// Collects the dated rows below the last table of `path`, whose rows have these `owners`.
    fn descend(
        &self,
        path: &mut Vec<usize>,
        owners: &[u32],
        ends: &[Time],
        found: &mut Vec<Below>,
    ) {
        for (child, k) in self.children(path[path.len() - 1]) {
            if path.contains(&child) || self.table(child).link || found.len() > 4 * KINDS {
                continue;
            }
            let owner = |parent: u32| owners.get(parent as usize).copied().unwrap_or(NULL);
            let owners: Vec<u32> = self.parents(child, k).into_iter().map(owner).collect();
            if let Some(times) = self.clock(child) {
                let mut lists = vec![(Vec::new(), 0); ends.len()];
                for (row, &owner) in (0..)
                    .zip(&owners)
                    .filter(|&(row, _)| times[row as usize] != NEVER)
                {
                    lists
                        .get_mut(owner as usize)
                        .into_iter()
                        .for_each(|list| list.0.push(row));
                }
                // Every so many rows keep the order of the counts and the sums.
                let step = lists
                    .iter()
                    .map(|list| list.0.len())
                    .sum::<usize>()
                    .div_ceil(MOST_ROWS)
                    .max(1);
                for ((rows, past), &end) in lists.iter_mut().zip(ends) {
                    rows.sort_by_key(|&row| times[row as usize]);
                    *rows = rows.iter().copied().rev().step_by(step).rev().collect();
                    *past = rows.partition_point(|&row| times[row as usize] < end);
                }
                found.push(Below {
                    table: child,
                    lists,
                });
            }
            if path.len() < DEPTH {
                path.push(child);
                self.descend(path, &owners, ends, found);
                path.pop();
            }
        }
    }

    /// The ranks of each count, sum, mean, extreme and latest value.
    fn sums(&self, below: &Below) -> Vec<Total<f64>> {
        let table = self.table(below.table);
        let total = |name: String, of: &dyn Fn(&[u32]) -> f64| {
            let with = below.lists.iter().map(|(all, _)| nothing_if_null(of(all)));
            let without = below
                .lists
                .iter()
                .map(|(all, past)| nothing_if_null(of(&all[..*past])));
            Total {
                name,
                values: [
                    ranks(&with.collect::<Vec<_>>()),
                    ranks(&without.collect::<Vec<_>>()),
                ],
            }
        };
        let mut totals = vec![total(
            format!("the number of {} rows", table.name),
            &|rows| rows.len() as f64,
        )];
        let sort = self.db.sort(&table.name);
        for (column, values) in sort.into_iter().flat_map(|sort| sort.attributes()) {
            let named = |what: &str| format!("the {what} {}.{column}", table.name);
            match values {
                Values::Number(all) => {
                    let set = |rows: &[u32]| -> Vec<f64> {
                        rows.iter()
                            .map(|&row| all[row as usize])
                            .filter(|n| !n.is_nan())
                            .collect()
                    };
                    totals.push(total(named("sum of"), &|rows| set(rows).iter().sum()));
                    totals.push(total(named("mean of"), &|rows| {
                        set(rows).iter().sum::<f64>() / set(rows).len() as f64
                    }));
                    totals.push(total(named("highest"), &|rows| {
                        set(rows).into_iter().fold(f64::NAN, f64::max)
                    }));
                    totals.push(total(named("latest"), &|rows| {
                        rows.last().map_or(f64::NAN, |&row| all[row as usize])
                    }));
                }
                Values::Category { codes, names } if names.len() <= KINDS => {
                    for (code, value) in (0..).zip(names) {
                        let name =
                            format!("the number of {} rows with {column} = {value}", table.name);
                        totals.push(total(name, &|rows| {
                            rows.iter()
                                .filter(|&&row| codes[row as usize] == code)
                                .count() as f64
                        }));
                    }
                }
                // Days since the latest row, as of the export.
                Values::Time(all) if table.time.as_deref() == Some(column) => {
                    totals.push(total(named("latest"), &|rows| {
                        rows.last()
                            .map_or(f64::NAN, |&row| all[row as usize] as f64)
                    }));
                }
                _ => {}
            }
        }
        totals
    }

    /// For each column below, whether its latest value is the `own` one of each of the `rows`.
    fn latest(&self, below: &Below, own: &Values, rows: &[usize]) -> Vec<Total<bool>> {
        let table = &self.table(below.table).name;
        let columns = self
            .db
            .sort(table)
            .into_iter()
            .flat_map(|sort| sort.attributes());
        let total = |(column, values): (&str, &Values)| {
            let equal = |row: usize, list: &[u32]| match (
                own,
                values,
                list.last().map(|&last| last as usize),
            ) {
                (.., None) => true,
                (.., Some(last)) if own.is_null(row) || values.is_null(last) => {
                    own.is_null(row) == values.is_null(last)
                }
                (
                    Values::Category { codes, names },
                    Values::Category {
                        codes: theirs,
                        names: others,
                    },
                    Some(last),
                ) => {
                    names[codes[row] as usize].eq_ignore_ascii_case(&others[theirs[last] as usize])
                }
                (.., Some(last)) => (own.number(row) - values.number(last)).abs() < DAY as f64,
            };
            let lists = || rows.iter().zip(&below.lists);
            Total {
                name: format!("the latest {table}.{column}"),
                values: [
                    lists().map(|(&row, (all, _))| equal(row, all)).collect(),
                    lists()
                        .map(|(&row, (all, past))| equal(row, &all[..*past]))
                        .collect(),
                ],
            }
        };
        let filled = below.lists.iter().filter(|list| !list.0.is_empty()).count();
        let is_telling =
            |(_, values): &(&str, &Values)| values.kind() == own.kind() && 2 * filled > rows.len();
        columns.filter(is_telling).map(total).collect()
    }
}

fn nothing_if_null(number: f64) -> f64 {
    if number.is_nan() { 0.0 } else { number }
}

/// The total that a column follows best with the later rows, if it errs at `most` that much, and
/// clearly less than with the best total that has none of them.
fn best<T>(
    totals: &[Total<T>],
    error: impl Fn(&[T]) -> f64,
    most: f64,
    rows: usize,
) -> Option<String> {
    let with = totals
        .iter()
        .map(|total| (error(&total.values[0]), &total.name));
    let (with, name) = with
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|best| best.0 <= most)?;
    let without = totals
        .iter()
        .map(|total| error(&total.values[1]))
        .fold(f64::MAX, f64::min);
    // One row in so many is not evidence.
    let floor = 1.0 / rows as f64;
    let ratio = (without + floor) / (with + floor);
    (ratio >= 1.2 && rows as f64 / 2.0 * ratio.ln() >= CLEAR).then(|| name.clone())
}
