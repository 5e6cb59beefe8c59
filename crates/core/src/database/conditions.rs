//! Conditions on attributes as sets of rows, and so as unary relations.

use crate::{
    BitSet, Coding, Condition, Database, Error, Kind, NEVER, NULL, Relation, Sort, Test, Values,
};

impl Database {
    /// The conditions that exact questions range over: each value of a category, being null, and
    /// both sides of the cuts that split each number or time column into `bins` quantiles.
    /// Free text has none, nor have facts unless they are [typed](Self::typed).
    pub fn quantile_conditions(&self, bins: usize) -> Vec<Condition> {
        let mut conditions = self.constant_conditions(bins);
        for sort in self.sorts() {
            let table = self.schema().table(sort.name());
            let is_text = |name| {
                table
                    .and_then(|t| t.column(name))
                    .is_some_and(|c| c.coding == Coding::Text)
            };
            for (column, values) in sort.attributes().filter(|(name, _)| !is_text(name)) {
                let tests = quantile_tests(values, bins).into_iter();
                conditions.extend(tests.map(|test| Condition::new(sort.name(), column, test)));
            }
        }
        conditions
    }

    /// The same database with a unary relation for each condition, after the present relations.
    /// This is how queries without constants get to talk about values.
    pub fn with_conditions(&self, conditions: &[Condition]) -> Result<Self, Error> {
        let relation = |condition: &Condition| {
            let (sort, rows) = self.rows_where(condition)?;
            let members = rows.iter().map(|row| sort.first + row as u32).collect();
            Ok(Relation::of_condition(condition.clone(), members))
        };
        let relations: Result<Vec<_>, Error> = conditions.iter().map(relation).collect();
        Ok(self.with_relations(relations?))
    }

    /// The attribute `table.column`, which must be of that kind if one is given.
    pub(crate) fn attribute(
        &self,
        table: &str,
        column: &str,
        kind: Option<Kind>,
    ) -> Result<(&Sort, &Values), Error> {
        let found = self
            .sort(table)
            .and_then(|sort| Some((sort, sort.values(column)?)));
        let fits = |(_, values): &(_, &Values)| kind.is_none_or(|kind| values.kind() == kind);
        found.filter(fits).ok_or_else(|| Error::MissingColumn {
            table: table.into(),
            column: column.into(),
            kind: match kind {
                Some(Kind::Number) => "number",
                Some(Kind::Category) => "category",
                Some(Kind::Time) => "time",
                None => "attribute",
            },
        })
    }

    /// The sort that `condition` is about, and its rows that pass.
    pub(crate) fn rows_where(&self, condition: &Condition) -> Result<(&Sort, BitSet), Error> {
        let Condition {
            table,
            column,
            test,
        } = condition;
        let (sort, values) = self.attribute(table, column, test.kind())?;
        let len = values.len();
        let rows = match (test, values) {
            (Test::In(listed) | Test::NotIn(listed), Values::Category { codes, names }) => {
                let known = listed
                    .iter()
                    .filter_map(|name| names.binary_search(name).ok());
                let mut passing = BitSet::from_members(names.len(), known);
                if matches!(test, Test::NotIn(_)) {
                    passing = passing.complement();
                }
                BitSet::from_fn(len, |row| {
                    codes[row] != NULL && passing.contains(codes[row] as usize)
                })
            }
            (Test::Mentions(words), Values::Category { codes, names }) => {
                let is_listed = |word: &str| words.iter().any(|own| own.eq_ignore_ascii_case(word));
                // Most texts lack all the letters of a word in a row, which is quicker to find out.
                let lower = Vec::from_iter(words.iter().map(|word| word.to_ascii_lowercase()));
                let mentions = |text: &String| {
                    let text = text.to_ascii_lowercase();
                    lower.iter().any(|word| text.contains(word))
                        && Test::words(&text).any(is_listed)
                };
                let passes = Vec::from_iter(names.iter().map(mentions));
                BitSet::from_fn(len, |row| passes.get(codes[row] as usize) == Some(&true))
            }
            (Test::AtLeast(t), Values::Number(x)) => BitSet::from_fn(len, |row| x[row] >= *t),
            (Test::Below(t), Values::Number(x)) => BitSet::from_fn(len, |row| x[row] < *t),
            (Test::Since(t), Values::Time(x)) => {
                BitSet::from_fn(len, |row| (*t..NEVER).contains(&x[row]))
            }
            (Test::Before(t), Values::Time(x)) => BitSet::from_fn(len, |row| x[row] < *t),
            _ => BitSet::from_fn(len, |row| values.is_null(row) == (*test == Test::Null)),
        };
        Ok((sort, rows))
    }
}

pub(crate) fn quantile_tests(values: &Values, bins: usize) -> Vec<Test> {
    let present = || (0..values.len()).filter(|&row| !values.is_null(row));
    let mut tests = Vec::new();
    if let Values::Category { codes, names } = values {
        let used = BitSet::from_members(names.len(), present().map(|row| codes[row] as usize));
        tests.extend(used.iter().map(|code| Test::In(vec![names[code].clone()])));
    } else {
        let mut sorted: Vec<f64> = present().map(|row| values.number(row)).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        for at in cuts(&sorted, bins) {
            tests.extend(if values.kind() == Kind::Time {
                [
                    Test::Before(sorted[at] as i64),
                    Test::Since(sorted[at] as i64),
                ]
            } else {
                let cut = Test::cut_between(sorted[at - 1], sorted[at]);
                [Test::Below(cut), Test::AtLeast(cut)]
            });
        }
    }
    tests.extend((present().count() < values.len()).then_some(Test::Null));
    tests
}

/// Where each quantile but the first begins. A cut among equal values moves to their nearer end.
fn cuts(sorted: &[f64], bins: usize) -> Vec<usize> {
    let bins = bins.min(sorted.len());
    let cut = |bin: usize| {
        let at = bin * sorted.len() / bins;
        let start = sorted.partition_point(|&x| x < sorted[at]);
        let end = sorted.partition_point(|&x| x <= sorted[at]);
        let inner = [start, end]
            .into_iter()
            .filter(|end| (1..sorted.len()).contains(end));
        inner.min_by_key(|end| end.abs_diff(at))
    };
    let mut cuts: Vec<usize> = (1..bins).filter_map(cut).collect();
    cuts.dedup();
    cuts
}

impl Test {
    /// A number with few digits that is above `low` and at most `high`.
    pub fn cut_between(low: f64, high: f64) -> f64 {
        let (low, high) = match (low.is_finite(), high.is_finite()) {
            (true, true) => (low, high),
            (true, false) => (low, (low + low.abs().max(1.0)).min(f64::MAX)),
            (false, true) => ((high - high.abs().max(1.0)).max(f64::MIN), high),
            (false, false) => return 0.0,
        };
        let near = |digits: usize| {
            [low / 2.0 + high / 2.0, high].map(|x| format!("{x:.digits$e}").parse().ok())
        };
        let mut rounded = (0..17).flat_map(near).flatten();
        rounded.find(|&x| low < x && x <= high).unwrap_or(high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_are_round_and_survive_ties() {
        let of = |numbers: &[f64], bins| quantile_tests(&Values::Number(numbers.to_vec()), bins);
        let halves = of(&[130.5, 1.0, 87.2, f64::NAN, 400.0], 2);
        assert_eq!(
            halves,
            [Test::Below(100.0), Test::AtLeast(100.0), Test::Null]
        );
        let rare = of(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0], 4);
        assert_eq!(rare, [Test::Below(0.5), Test::AtLeast(0.5)]);
        assert_eq!(of(&[3.0, 3.0], 4), []);
        assert_eq!(of(&[4.0, f64::INFINITY], 2)[0], Test::Below(6.0));
        assert_eq!(of(&[1.0, 2.0, 3.0], usize::MAX).len(), 4);
    }
}
