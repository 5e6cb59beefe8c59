//! The dated rows below some rows of a table, and the ways to sum them up.

use relsep_core::{NEVER, NULL, Time, Values};

use super::draft::Draft;

/// The rows below each table that are summed up. Of a hub's, only every so many are.
const MOST_ROWS: usize = 400_000;

/// The most values of a category that are each counted apart.
const KINDS: usize = 8;

const DEPTH: usize = 3;

/// The dated rows of one table that belong to each compared row.
pub(super) struct Below {
    pub(super) table: usize,
    /// Those that had come when an example first saw the compared row, and the later ones. Each
    /// list ends with its latest row.
    pub(super) lists: Vec<[Vec<u32>; 2]>,
}

/// Which of those rows count.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Past,
    All,
}

/// One way to sum them up.
pub(super) struct Total {
    pub(super) name: String,
    /// The table, if this is the sum of one of its columns.
    pub(super) sum_in: Option<usize>,
    /// For each [`Extent`], a number for each compared row.
    pub(super) values: [Vec<f64>; 2],
}

impl Below {
    /// The latest row below the compared one `at` that place.
    pub(super) fn latest(&self, at: usize, extent: Extent) -> Option<usize> {
        let [past, later] = &self.lists[at];
        let later = later.last().filter(|_| extent == Extent::All);
        later.or(past.last()).map(|&row| row as usize)
    }

    /// For each compared row, what `add` makes of each [`Extent`], in one pass for both.
    fn fold<T: Copy>(&self, start: T, add: impl Fn(&mut T, usize)) -> Vec<[T; 2]> {
        let both = |lists: &[Vec<u32>; 2]| {
            let mut state = start;
            lists.each_ref().map(|rows| {
                rows.iter().for_each(|&row| add(&mut state, row as usize));
                state
            })
        };
        self.lists.iter().map(both).collect()
    }

    fn total(&self, name: String, of: impl Fn(usize, Extent) -> f64) -> Total {
        let values = |extent| {
            (0..self.lists.len())
                .map(|at| or_zero(of(at, extent)))
                .collect()
        };
        Total {
            name,
            sum_in: None,
            values: [Extent::Past, Extent::All].map(values),
        }
    }

    /// The latest value of a column of numbers or times.
    fn last_value(&self, name: String, values: &Values) -> Total {
        let value = |at, extent| {
            self.latest(at, extent)
                .map_or(0.0, |row| values.number(row))
        };
        self.total(name, value)
    }
}

pub(super) fn or_zero(number: f64) -> f64 {
    if number.is_nan() { 0.0 } else { number }
}

impl Draft<'_> {
    /// What is below the `rows` of table `t`, each of which is first seen at one of the `ends`.
    pub(super) fn below(&self, t: usize, rows: &[usize], ends: &[Time]) -> Vec<Below> {
        let (mut owners, mut found) = (vec![NULL; self.len(t)], Vec::new());
        (0..).zip(rows).for_each(|(at, &row)| owners[row] = at);
        self.descend(&mut vec![t], &owners, ends, &mut found);
        found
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
            let parents = self.parents(child, k);
            if let Some(times) = self.clock(child) {
                let owned = parents.pairs().map(|(row, parent)| (row, owners[parent]));
                found.push(Below {
                    table: child,
                    lists: lists(owned, times, ends, MOST_ROWS),
                });
            }
            if path.len() < DEPTH && !self.children(child).is_empty() {
                path.push(child);
                self.descend(path, &parents.inherit(|row| owners[row]), ends, found);
                path.pop();
            }
        }
    }

    /// Each count, sum, mean, extreme and latest value, but of the `repeated` columns.
    pub(super) fn sums(&self, below: &Below, repeated: &[(String, Values)]) -> Vec<Total> {
        let table = self.table(below.table);
        let count = |at: usize, extent| {
            let lists = &below.lists[at][..=extent as usize];
            lists.iter().map(Vec::len).sum::<usize>() as f64
        };
        let mut totals = vec![below.total(format!("the number of {} rows", table.name), count)];
        let sort = self.db.sort(&table.name);
        for (column, values) in sort.into_iter().flat_map(|sort| sort.attributes()) {
            let named = |what: &str| format!("the {what} {}.{column}", table.name);
            match values {
                _ if repeated.iter().any(|it| it.0 == column) => {}
                Values::Number(all) => {
                    let found = below.fold((0.0, 0u32, f64::NEG_INFINITY), |it, row| {
                        let number = all[row];
                        if !number.is_nan() {
                            let most = if number > it.2 { number } else { it.2 };
                            *it = (it.0 + number, it.1 + 1, most);
                        }
                    });
                    let total = |what, of: fn((f64, u32, f64)) -> f64| {
                        below.total(named(what), |at, extent| of(found[at][extent as usize]))
                    };
                    totals.extend([
                        Total {
                            sum_in: Some(below.table),
                            ..total("sum of", |it| it.0)
                        },
                        total("mean of", |it| it.0 / f64::from(it.1)),
                        total("highest", |it| if it.1 > 0 { it.2 } else { 0.0 }),
                        below.last_value(named("latest"), values),
                    ]);
                }
                Values::Category { codes, names } if names.len() <= KINDS => {
                    let found = below.fold([0u32; KINDS + 1], |counts, row| {
                        counts[KINDS.min(codes[row] as usize)] += 1;
                    });
                    totals.extend(names.iter().enumerate().map(|(code, value)| {
                        let name =
                            format!("the number of {} rows with {column} = {value}", table.name);
                        below.total(name, |at, extent| found[at][extent as usize][code].into())
                    }));
                }
                // Days since the latest row, as of the export.
                Values::Time(_) if table.time.as_deref() == Some(column) => {
                    totals.push(below.last_value(named("latest"), values));
                }
                _ => {}
            }
        }
        totals
    }
}

/// The [`Below::lists`] of rows that come in order, each with its owner. About the `most` are kept.
fn lists(
    owned: impl Iterator<Item = (usize, u32)>,
    times: &[Time],
    ends: &[Time],
    most: usize,
) -> Vec<[Vec<u32>; 2]> {
    let mut lists = vec![[Vec::new(), Vec::new()]; ends.len()];
    owned.for_each(|(row, owner)| {
        if owner != NULL && times[row] != NEVER {
            let is_later = times[row] >= ends[owner as usize];
            lists[owner as usize][usize::from(is_later)].push(row as u32);
        }
    });
    let step = (lists.iter().flatten().map(Vec::len).sum::<usize>()).div_ceil(most);
    for own in &mut lists {
        let mut skipped = 0;
        for rows in own.iter_mut().rev() {
            if step > 1 {
                // Every so many rows, from the latest back, keep the order of the counts and the sums.
                let mut dated = Vec::from_iter(rows.iter().map(|&it| (times[it as usize], it)));
                dated.sort_unstable();
                let kept = dated.iter().rev().skip(skipped).step_by(step).rev();
                *rows = kept.map(|it| it.1).collect();
                skipped = dated.len().next_multiple_of(step) - dated.len();
            } else if let Some(at) = (0..rows.len()).max_by_key(|&at| times[rows[at] as usize]) {
                rows[at..].rotate_left(1);
            }
        }
    }
    lists
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_have_the_rows_and_the_ends_of_sorted_ones() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (len, most) = (rng.usize(..60), rng.usize(1..60));
            let times = Vec::from_iter((0..len).map(|_| rng.choice([0, 1, 2, 3, NEVER]).unwrap()));
            let owners = Vec::from_iter((0..len).map(|_| rng.choice([0, 1, 2, NULL]).unwrap()));
            let ends = [(); 3].map(|()| rng.i64(0..5));
            let counts = |row: &usize| owners[*row] != NULL && times[*row] != NEVER;
            let step = (0..len).filter(counts).count().div_ceil(most).max(1);
            let found = lists(owners.iter().copied().enumerate(), &times, &ends, most);
            for (owner, found) in (0..).zip(found) {
                let mut all = Vec::from_iter((0..len).filter(counts));
                all.retain(|&row| owners[row] == owner);
                all.sort_by_key(|&row| times[row]);
                let kept = all
                    .into_iter()
                    .rev()
                    .step_by(step)
                    .rev()
                    .map(|it| it as u32);
                let (past, later): (Vec<_>, Vec<_>) =
                    kept.partition(|&row| times[row as usize] < ends[owner as usize]);
                for (mut found, mut expected) in found.into_iter().zip([past, later]) {
                    assert_eq!(found.last(), expected.last());
                    found.sort_unstable();
                    expected.sort_unstable();
                    assert_eq!(found, expected);
                }
            }
        }
    }
}
