//! Running totals: columns that sum up rows which came after the cutoff.

use rayon::prelude::*;
use relsep_core::{DAY, NEVER, NULL, Time, Values};

use super::draft::Draft;
use super::evidence::{correlation, ranks};
use crate::infer::time_names::{Sense, sense};
use crate::names;

/// The rows of a table that are compared, and the fewest that will do.
const SAMPLE: usize = 1000;

const FEWEST: usize = 8;

/// The rows below each table that are summed up. A hub has more, and then fewer hubs are compared.
const MOST_ROWS: usize = 400_000;

/// The rank correlation, or the share of equal values, from which a column closely follows another.
const CLOSELY: f64 = 0.9;

/// The evidence, in nats, from which it does so better with the later rows.
const CLEAR: f64 = 8.0;

/// The most values of a category that are each counted apart.
const KINDS: usize = 8;

const DEPTH: usize = 3;

/// Words that, with no other, name what a document is for.
const PRICES: &str = "total amount price value sum gross net grand subtotal due";

/// The dated rows of one table that belong to each compared row, in order of time.
struct Below {
    table: usize,
    /// All of them, with the number that had come when an example first saw the compared row.
    lists: Vec<(Vec<u32>, usize)>,
}

/// One way to sum those rows up, with the later ones and without.
struct Total<T> {
    name: String,
    /// The table, if this is the sum of one of its columns.
    sum_in: Option<usize>,
    values: [Vec<T>; 2],
}

impl<T> Total<T> {
    fn map<U>(&self, f: impl Fn(&[T]) -> Vec<U>) -> Total<U> {
        Total {
            name: self.name.clone(),
            sum_in: self.sum_in,
            values: [f(&self.values[0]), f(&self.values[1])],
        }
    }
}

impl Draft<'_> {
    pub(super) fn drop_totals(&mut self, horizons: &[Vec<Time>]) {
        let found = (horizons.par_iter().enumerate()).map(|(t, horizons)| self.totals(t, horizons));
        for found in found.collect::<Vec<_>>() {
            for (t, column, total) in found {
                self.withhold(
                    t,
                    &column,
                    &format!("a running total: it follows {total}, also after cutoffs"),
                );
            }
        }
    }

    /// If table `t` is only the values of a column, the table of that column, and its numbers that
    /// are the same in all rows of each value. They describe that value, as in a flat export.
    fn repeated(&self, t: usize) -> (usize, Vec<(String, Values)>) {
        let is_source = |&(child, _): &(usize, usize)| {
            (self.table(t).values_of.as_ref()).is_some_and(|it| it.table == self.table(child).name)
        };
        let Some((source, k)) = self.children(t).into_iter().find(is_source) else {
            return (t, Vec::new());
        };
        let parents = self.parents(source, k);
        let lifted = |name: String| {
            let Values::Number(all) = self.values(source, &name)? else {
                return None;
            };
            let mut own = vec![f64::NAN; self.len(t)];
            for (&parent, &number) in parents
                .iter()
                .zip(all)
                .filter(|it| *it.0 != NULL && !it.1.is_nan())
            {
                let old = std::mem::replace(&mut own[parent as usize], number);
                (old.is_nan() || old == number).then_some(())?;
            }
            Some((name, Values::Number(own)))
        };
        (
            source,
            self.open_columns(source)
                .into_iter()
                .filter_map(lifted)
                .collect(),
        )
    }

    /// The running totals that describe the rows of table `t`, each as its table, its name and what it follows.
    fn totals(&self, t: usize, horizons: &[Time]) -> Vec<(usize, String, String)> {
        let (holder, repeated) = self.repeated(t);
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
        columns.extend(repeated.iter().map(|it| it.0.clone()));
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
        let numbers: Vec<Total<f64>> = below
            .iter()
            .flat_map(|below| self.sums(below, &repeated))
            .collect();
        let ranked: Vec<_> = numbers.iter().map(|total| total.map(ranks)).collect();
        let unequal = |equal: &[bool]| {
            equal.iter().filter(|&&equal| !equal).count() as f64 / rows.len() as f64
        };
        let copied = |totals: &[Total<bool>]| best(totals, unequal, 1.0 - CLOSELY, rows.len());
        let follows = |name: String| {
            let lifted = repeated.iter().find(|it| it.0 == name).map(|it| &it.1);
            let values = lifted.or(self.values(t, &name))?;
            let Values::Number(all) = values else {
                let latest = below.iter().flat_map(|b| self.latest(b, values, &rows));
                return Some((name, copied(&latest.collect::<Vec<_>>())?.0));
            };
            // A counter may be null before its first count, and so may the days since then.
            let own = |null: f64| -> Vec<f64> {
                let or_null = |&row: &usize| if all[row].is_nan() { null } else { all[row] };
                rows.iter().map(or_null).collect()
            };
            let by_rank = |null: f64| {
                let own = ranks(&own(null));
                let error = |total: &[f64]| 1.0 - correlation(&own, total).powi(2);
                best(&ranked, error, 1.0 - CLOSELY * CLOSELY, rows.len())
            };
            // Among few rows, later ones may change no rank.
            let by_value = || {
                let own = own(0.0);
                let equal = |total: &[f64]| {
                    let pairs = own.iter().zip(total);
                    pairs.map(|(a, b)| (a - b).abs() < 0.01).collect()
                };
                copied(&numbers.iter().map(|t| t.map(equal)).collect::<Vec<_>>())
            };
            let (total, sum_in) = (by_rank(0.0).or_else(|| by_rank(f64::MAX))).or_else(by_value)?;
            let is_owed = sum_in.is_some_and(|child| self.is_owed(t, &name, all, child));
            (!is_owed).then_some((name, total))
        };
        let found = columns.into_iter().filter_map(follows);
        found.map(|(name, total)| (holder, name, total)).collect()
    }

    /// Whether a column says what the rows of `child` are to add up to, as an order's total does
    /// for its payments.
    fn is_owed(&self, t: usize, name: &str, values: &[f64], child: usize) -> bool {
        let table = self.table(t);
        let Some((_, k)) = self.children(t).into_iter().find(|(c, _)| *c == child) else {
            return false;
        };
        let stems = names::stems(&table.name);
        let is_price = |word: &String| stems.contains(word) || PRICES.split(' ').any(|p| p == word);
        if table.time.is_some() && !self.is_entity(t) && names::words(name).iter().all(is_price) {
            return true;
        }
        let mut is_bare = vec![true; values.len()];
        for parent in self
            .parents(child, k)
            .into_iter()
            .filter(|&row| row != NULL)
        {
            is_bare[parent as usize] = false;
        }
        let all = ranks(
            &values
                .iter()
                .copied()
                .map(nothing_if_null)
                .collect::<Vec<_>>(),
        );
        let bare = all.iter().zip(is_bare).filter(|pair| pair.1);
        let bare: Vec<f64> = bare.map(|pair| *pair.0).collect();
        // Where there is nothing to sum up, a running total is alike in all rows.
        2 * bare.len() >= FEWEST && 2.0 * variance(&bare) >= variance(&all)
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

    /// Each count, sum, mean, extreme and latest value, but of the `repeated` columns.
    fn sums(&self, below: &Below, repeated: &[(String, Values)]) -> Vec<Total<f64>> {
        let table = self.table(below.table);
        let total = |name: String, of: &dyn Fn(&[u32]) -> f64| {
            let with = below.lists.iter().map(|(all, _)| nothing_if_null(of(all)));
            let without = below
                .lists
                .iter()
                .map(|(all, past)| nothing_if_null(of(&all[..*past])));
            Total {
                name,
                sum_in: None,
                values: [with.collect(), without.collect()],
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
                _ if repeated.iter().any(|it| it.0 == column) => {}
                Values::Number(all) => {
                    let set = |rows: &[u32]| -> Vec<f64> {
                        rows.iter()
                            .map(|&row| all[row as usize])
                            .filter(|n| !n.is_nan())
                            .collect()
                    };
                    totals.push(Total {
                        sum_in: Some(below.table),
                        ..total(named("sum of"), &|rows| set(rows).iter().sum())
                    });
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
                sum_in: None,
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

fn variance(numbers: &[f64]) -> f64 {
    let mean = numbers.iter().sum::<f64>() / numbers.len() as f64;
    numbers.iter().map(|n| (n - mean).powi(2)).sum::<f64>() / numbers.len() as f64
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
) -> Option<(String, Option<usize>)> {
    let with = totals.iter().map(|total| (error(&total.values[0]), total));
    let (with, total) = with
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|best| best.0 <= most)?;
    let without = totals
        .iter()
        .map(|total| error(&total.values[1]))
        .fold(f64::MAX, f64::min);
    // One row in so many is not evidence.
    let floor = 1.0 / rows as f64;
    let ratio = (without + floor) / (with + floor);
    (ratio >= 1.2 && rows as f64 / 2.0 * ratio.ln() >= CLEAR)
        .then(|| (total.name.clone(), total.sum_in))
}
