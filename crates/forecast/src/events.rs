//! A cutoff at each row of a table.

use relsep_core::{ColumnName, Database, Element, Kind, NEVER, Schema, Step, Time, Tuples};

use crate::End;
use crate::error::{Error, Result};
use crate::measure::{paths, qualified};

/// The rows that are each an example for the entity that they belong to.
///
/// The cutoff is the first that sees the row. An entity that is the row itself is always seen, so if
/// the column is the [schema's cutoff](Schema::cutoff) it is the cutoff as it stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Events {
    /// Their times.
    pub column: ColumnName,
    /// The foreign keys from such a row to its entity.
    pub path: Vec<Step>,
}

impl Events {
    pub(crate) fn new(schema: &Schema, text: &str) -> Result<Self> {
        let (column, entity) = (qualified(schema, "--at", text)?, &schema.entities[0]);
        let kind = schema
            .table(&column.table)
            .and_then(|table| table.column(&column.column))
            .map(|it| it.kind);
        let fail = |cause: String| Err(Error::new(format_args!("--at {column}: {cause}")));
        match &paths::upward(schema, &column.table, entity)[..] {
            _ if kind != Some(Kind::Time) => fail("the column holds no times".into()),
            [only] => Ok(Self {
                path: paths::steps(only),
                column,
            }),
            [] => fail(format!(
                "a row of {} belongs to no one row of {entity}",
                column.table
            )),
            _ => fail(format!(
                "a row of {} belongs to {entity} in several ways; keep one under `references` in a schema file",
                column.table
            )),
        }
    }

    /// The entity and cutoff of each row whose time is `wanted`, in order and without repeats.
    pub(crate) fn tuples(&self, db: &Database, wanted: impl Fn(Time) -> bool) -> Result<Tuples> {
        let (schema, name) = (db.schema(), &self.column);
        let found = || {
            let sort = db.sort(&name.table)?;
            let joins = self
                .path
                .iter()
                .map(|step| db.relation(&step.edges[0].relation, 2))
                .collect::<Option<Vec<_>>>()?;
            Some((
                sort,
                sort.values(&name.column)?.times()?,
                schema.table(&name.table)?.column(&name.column)?,
                joins,
            ))
        };
        let (sort, times, column, joins) =
            found().ok_or_else(|| Error::new(format_args!("the data lacks the times {name}")))?;
        let entity = |row: Element| {
            joins.iter().try_fold(row, |row, join| {
                Some(join.tuples().get(*join.matches(0, row).first()? as usize)[1])
            })
        };
        let cutoff = |time: Time| match schema.cutoff.as_ref() == Some(name) {
            true => time,
            false => column
                .period
                .map_or(time, |period| period.last(time))
                .saturating_add(End::tick(schema, column)),
        };
        let rows = sort
            .elements()
            .zip(times)
            .filter(|&(_, &time)| time != NEVER && wanted(time));
        let mut pairs =
            Vec::from_iter(rows.filter_map(|(row, &time)| Some((entity(row)?, cutoff(time)))));
        pairs.sort_unstable();
        pairs.dedup();
        let (entities, cutoffs) = pairs.into_iter().unzip();
        Ok(Tuples::new(1, entities).at(cutoffs))
    }
}
