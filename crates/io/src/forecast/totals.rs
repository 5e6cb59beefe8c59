//! Running totals: columns that sum up rows which came after the cutoff.

use std::cell::{LazyCell, OnceCell};

use rayon::prelude::*;
use relsep_core::{DAY, NEVER, Time, Values};

use super::below::{Below, Extent, Total, or_zero};
use super::draft::Draft;
use super::evidence::{Ranked, ranks};
use crate::infer::time_names::{Sense, sense};
use crate::names;

/// How the reason starts for which such a column is left out. The audit of a sample looks for it.
pub(crate) const RUNNING_TOTAL: &str = "a running total";

/// The rows of a table that are compared, and the fewest that will do.
const SAMPLE: usize = 1000;

const FEWEST: usize = 8;

/// The rank correlation, or the share of equal values, from which a column closely follows another.
const CLOSELY: f64 = 0.9;

/// The evidence, in nats, from which it does so better with the later rows.
const CLEAR: f64 = 8.0;

/// Words that, with no other, name what a document is for.
const PRICES: &str = "total amount price value sum gross net grand subtotal due";

impl Draft<'_> {
    pub(super) fn drop_totals(&mut self, horizons: &[Vec<Time>]) {
        let found = (horizons.par_iter().enumerate()).map(|(t, horizons)| self.totals(t, horizons));
        for found in found.collect::<Vec<_>>() {
            for (t, column, total) in found {
                self.withhold(
                    t,
                    &column,
                    &format!("{RUNNING_TOTAL}: it follows {total}, also after cutoffs"),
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
            for (row, parent) in parents.pairs().filter(|it| !all[it.0].is_nan()) {
                let (old, number) = (std::mem::replace(&mut own[parent], all[row]), all[row]);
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
        if self.children(t).is_empty() {
            return Vec::new();
        }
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
        let seen = (0..horizons.len()).filter(|&row| horizons[row] != NEVER);
        let step = seen.clone().count().div_ceil(SAMPLE).max(1);
        let rows = Vec::from_iter(seen.step_by(step));
        if columns.is_empty() || rows.len() < FEWEST {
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
        let below = self.below(t, &rows, &ends);
        let mut lists = below.iter().flat_map(|below| &below.lists);
        if lists.all(|[_, later]| later.is_empty()) {
            return Vec::new();
        }
        let sums = LazyCell::new(|| {
            let totals = below.iter().flat_map(|below| self.sums(below, &repeated));
            Vec::from_iter(totals.map(|total| (total, Default::default())))
        });
        let follows = |name: String| {
            let lifted = repeated.iter().find(|it| it.0 == name).map(|it| &it.1);
            let values = lifted.or(self.values(t, &name))?;
            let Values::Number(all) = values else {
                return Some((name, self.copied(&below, values, &rows)?));
            };
            let total = summed(&sums, &Vec::from_iter(rows.iter().map(|&row| all[row])))?;
            let is_owed = total
                .sum_in
                .is_some_and(|child| self.is_owed(t, &name, all, child));
            (!is_owed).then(|| (name, total.name.clone()))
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
        (self.parents(child, k).pairs()).for_each(|(_, parent)| is_bare[parent] = false);
        let all = ranks(&values.iter().copied().map(or_zero).collect::<Vec<_>>());
        let bare = all.iter().zip(is_bare).filter(|pair| pair.1);
        let bare: Vec<f64> = bare.map(|pair| *pair.0).collect();
        // Where there is nothing to sum up, a running total is alike in all rows.
        2 * bare.len() >= FEWEST && 2.0 * variance(&bare) >= variance(&all)
    }

    /// The column `below` whose latest value is the `own` one of the `rows`.
    fn copied(&self, below: &[Below], own: &Values, rows: &[usize]) -> Option<String> {
        let mut columns = Vec::new();
        for below in below {
            let filled = (0..rows.len()).filter_map(|at| below.latest(at, Extent::All));
            let sort = self.db.sort(&self.table(below.table).name);
            let all = sort.filter(|_| 2 * filled.count() > rows.len()).into_iter();
            let alike = (all.flat_map(|it| it.attributes())).filter(|it| it.1.kind() == own.kind());
            columns.extend(alike.map(|(name, values)| (below, name, values)));
        }
        let (below, name, _) =
            best_copy(&columns, rows.len(), |(below, _, values), at, extent| {
                let latest = below.latest(at, extent);
                latest.is_none_or(|latest| are_equal((own, rows[at]), (values, latest)))
            })?;
        Some(format!(
            "the latest {}.{name}",
            self.table(below.table).name
        ))
    }
}

fn are_equal((own, row): (&Values, usize), (other, at): (&Values, usize)) -> bool {
    match (own, other) {
        _ if own.is_null(row) || other.is_null(at) => own.is_null(row) == other.is_null(at),
        (
            Values::Category { codes, names },
            Values::Category {
                codes: theirs,
                names: others,
            },
        ) => names[codes[row] as usize].eq_ignore_ascii_case(&others[theirs[at] as usize]),
        _ => (own.number(row) - other.number(at)).abs() < DAY as f64,
    }
}

/// A total, with the ranks of each [`Extent`] once they are asked for.
type Sum = (Total, [OnceCell<Ranked>; 2]);

/// The total that the `own` numbers of the compared rows follow.
fn summed<'a>(sums: &'a [Sum], own: &[f64]) -> Option<&'a Total> {
    // A counter may be null before its first count, and so may the days since then.
    let by_rank = |null: f64| {
        let filled = own.iter().map(|&it| if it.is_nan() { null } else { it });
        let ranked = Ranked::new(&Vec::from_iter(filled));
        let error = |(total, ranks): &Sum, extent: Extent| {
            let at = extent as usize;
            let other = ranks[at].get_or_init(|| Ranked::new(&total.values[at]));
            let least = if extent == Extent::All { CLOSELY } else { 0.0 };
            1.0 - ranked.correlation(other, least).powi(2)
        };
        best(sums, error, 1.0 - CLOSELY * CLOSELY, own.len())
    };
    let has_nulls = || own.iter().any(|it| it.is_nan());
    let found = by_rank(0.0).or_else(|| has_nulls().then(|| by_rank(f64::MAX))?);
    // Among few rows, later ones may change no rank.
    let is_equal = |(total, _): &Sum, at: usize, extent: Extent| {
        (or_zero(own[at]) - total.values[extent as usize][at]).abs() < 0.01
    };
    Some(&found.or_else(|| best_copy(sums, own.len(), is_equal))?.0)
}

fn variance(numbers: &[f64]) -> f64 {
    let mean = numbers.iter().sum::<f64>() / numbers.len() as f64;
    numbers.iter().map(|n| (n - mean).powi(2)).sum::<f64>() / numbers.len() as f64
}

/// The [`best`] total by the share of so many `rows` in which it is not equal to a column.
fn best_copy<T>(
    totals: &[T],
    rows: usize,
    is_equal: impl Fn(&T, usize, Extent) -> bool,
) -> Option<&T> {
    let too_many = ((1.0 - CLOSELY) * rows as f64) as usize + 2;
    let error = |total: &T, extent| {
        let unequal = (0..rows).filter(|&at| !is_equal(total, at, extent));
        let enough = if extent == Extent::All {
            too_many
        } else {
            rows
        };
        unequal.take(enough).count() as f64 / rows as f64
    };
    best(totals, error, 1.0 - CLOSELY, rows)
}

/// The total that a column follows best with the later rows, if it errs at `most` that much, and
/// clearly less than with the best total that has none of them.
fn best<T>(totals: &[T], error: impl Fn(&T, Extent) -> f64, most: f64, rows: usize) -> Option<&T> {
    let with = totals
        .iter()
        .map(|total| (error(total, Extent::All), total));
    let (with, total) = with
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|best| best.0 <= most)?;
    let without = totals
        .iter()
        .map(|total| error(total, Extent::Past))
        .fold(f64::MAX, f64::min);
    // One row in so many is not evidence.
    let floor = 1.0 / rows as f64;
    let ratio = (without + floor) / (with + floor);
    (ratio >= 1.2 && rows as f64 / 2.0 * ratio.ln() >= CLEAR).then_some(total)
}
