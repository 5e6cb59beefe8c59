//! Conditions on attributes as sets of rows, and so as unary relations.

use crate::{BitSet, Condition, Database, Error, Kind, NEVER, NULL, Relation, Sort, Test, Values};

impl Database {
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
