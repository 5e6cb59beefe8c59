//! Where the data ends.

use relsep_core::{Column, Database, NEVER, Period, Schema, Table, Time};

use crate::error::{Error, Result};
use crate::measure::{Aggregate, Term, Window};
use crate::span;

/// How to find the end of the data: with the latest row of a group of tables, and of several groups
/// with the earliest such.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct End {
    /// Tables with a time of their own.
    pub groups: Vec<Vec<String>>,
    /// A longer gap ends a table, if [few](Self::STRAYS) rows follow it.
    pub gap: Option<Time>,
}

impl End {
    /// Fewer than one row in so many, after a gap, are strays such as mistyped years.
    pub const STRAYS: usize = 50;

    /// With the latest row of any table of `schema`, unless none is dated.
    pub fn of_all(schema: &Schema, within: Option<&str>) -> Option<Self> {
        let dated = Vec::from_iter(
            schema
                .tables
                .iter()
                .filter(|it| it.time.is_some())
                .map(|it| it.name.clone()),
        );
        let gap = within
            .and_then(|text| span::span(text, span::step(schema)))
            .map(span::length);
        (!dated.is_empty()).then(|| Self {
            groups: vec![dated],
            gap,
        })
    }

    /// With the tables whose rows make the label, or else with all.
    pub(crate) fn of(schema: &Schema, label: &Term, within: Period) -> Option<Self> {
        let ahead = label.aggregates().filter(|it| it.window == Window::Ahead);
        let mut groups = Vec::from_iter(ahead.filter_map(|it| clocks(schema, it)));
        groups.sort();
        groups.dedup();
        if groups.is_empty() {
            groups = Self::of_all(schema, None)?.groups;
        }
        Some(Self {
            groups,
            gap: Some(span::length(within)),
        })
    }

    /// The time from the last instant of a value of a time column to the first cutoff that sees it.
    pub fn tick(schema: &Schema, column: &Column) -> Time {
        span::step(schema)
            .filter(|_| column.period.is_none())
            .map_or(1, |step| step as Time)
    }

    /// The first cutoff that sees all the data.
    pub fn cutoff(&self, db: &Database) -> Result<Time> {
        Ok(self.last(db, None)?.0)
    }

    /// That cutoff, and the number of strays that are after it. Rows from before a time that the user
    /// has `named` are no strays, but such as a new season's.
    pub(crate) fn last(&self, db: &Database, named: Option<Time>) -> Result<(Time, usize)> {
        let group = |tables: &Vec<String>| {
            let end = tables
                .iter()
                .filter_map(|table| self.of_table(db, table, named))
                .max();
            end.ok_or_else(|| {
                Error::new(format_args!(
                    "{} has no dated row, so nothing tells where the data ends",
                    tables.join(" or ")
                ))
            })
        };
        let ends = self.groups.iter().map(group).collect::<Result<Vec<_>>>()?;
        ends.into_iter()
            .min()
            .ok_or_else(|| Error::new("no table is dated"))
    }

    /// The time of the first row of those tables.
    pub(crate) fn first(&self, db: &Database) -> Option<Time> {
        self.groups
            .iter()
            .flatten()
            .filter_map(|table| times(db, table).min())
            .min()
    }

    fn of_table(&self, db: &Database, name: &str, named: Option<Time>) -> Option<(Time, usize)> {
        let (table, mut all) = (db.schema().table(name)?, Vec::from_iter(times(db, name)));
        let (len, tick) = (
            all.len(),
            Self::tick(db.schema(), table.column(table.time.as_ref()?)?),
        );
        // Only the strays and the row before them need to be in order.
        let first = len.checked_sub(1)? - (len - 1) / Self::STRAYS;
        all.select_nth_unstable(first);
        let tail = &mut all[first..];
        tail.sort_unstable();
        let is_gap = |pair: &[Time]| {
            self.gap.is_some_and(|gap| pair[1] - pair[0] > gap) && Some(pair[1]) > named
        };
        let last = tail.windows(2).position(is_gap).unwrap_or(tail.len() - 1);
        Some((tail[last] + tick, tail.len() - 1 - last))
    }
}

fn times<'a>(db: &'a Database, table: &str) -> impl Iterator<Item = Time> + use<'a> {
    let times = db
        .sort(table)
        .and_then(|sort| db.times(sort))
        .unwrap_or_default();
    times.iter().copied().filter(|&time| time != NEVER)
}

/// The tables whose times date the rows of an aggregate.
fn clocks(schema: &Schema, it: &Aggregate) -> Option<Vec<String>> {
    let edge = &it.path[it.dated?].edges[0];
    let table: &Table = schema.table(schema.join(&edge.relation)?.tables()[edge.to])?;
    let guards = schema.guards(table, schema.arrival(edge, edge.to));
    Some(
        guards
            .iter()
            .map(|guard| {
                guard
                    .last()
                    .map_or(&table.name, |(_, key)| &key.table)
                    .clone()
            })
            .collect(),
    )
}
