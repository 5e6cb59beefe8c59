//! Turns queries into joins.
//!
//! A query is a list of requirements on a row, and each adds joins and filters to the [`Select`]
//! that holds the row. A step to a parent is a plain join. Whatever may match many rows becomes a
//! derived table with one row for each key that passes, a [`Set`], so that no join multiplies rows
//! and every feature that asks the same thing shares the table.

mod ask;
mod entities;
mod flat;
mod require;
mod rows;
mod sets;
mod timeline;
mod visibility;

use std::collections::BTreeSet;

use relsep_core::{Query, Schema, Table};

pub(crate) use entities::Entities;

use crate::Dialect;
use crate::cells::Reader;
use crate::error::Result;
use crate::select::{Select, Timing};
use crate::statement::Statement;

/// Collects the tables that some queries need.
pub(crate) struct Compiler<'a> {
    schema: &'a Schema,
    dialect: Dialect,
    reader: Reader,
    /// The relations that the queries name, with their arities.
    relations: BTreeSet<(String, usize)>,
    pub(crate) statement: Statement,
}

/// A row of a table, or a constant, that a [`Select`] holds.
#[derive(Clone, Debug)]
struct Row<'a> {
    place: Place<'a>,
    /// Under a known cutoff, the joins that lead to the row from the entities, less the conditions.
    reach: Option<Select>,
    /// Whether one entity at most reaches the row, so that it is seen under one cutoff.
    private: bool,
    /// Whether the row is known to date from before the cutoff, so that there is one.
    earlier: bool,
}

#[derive(Clone, Debug)]
enum Place<'a> {
    Table {
        table: &'a Table,
        alias: String,
    },
    Constant {
        value: String,
        /// A table and its column that hold every constant that `value` may be.
        domain: (String, String),
    },
}

/// A derived table of the keys that pass some test.
#[derive(Clone, Debug)]
struct Set {
    name: String,
    when: When,
}

/// What a [`Set`] holds besides keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum When {
    /// The cutoffs that were asked about and under which the key passes.
    Asked,
    /// The disjoint spans of all cutoffs under which it passes.
    Always(Timing),
}

impl<'a> Compiler<'a> {
    pub(crate) fn new(
        schema: &'a Schema,
        queries: &[&Query],
        reader: Reader,
        listing: Option<&str>,
    ) -> Result<Self> {
        let (dialect, mut relations) = (reader.dialect, BTreeSet::new());
        for query in queries {
            query.check()?;
            relations.extend(
                query
                    .relations()
                    .into_iter()
                    .map(|(name, arity)| (name.to_owned(), arity)),
            );
        }
        let tables = schema.tables.iter().map(|table| &*table.name);
        let tables = tables.chain(relations.iter().map(|(name, _)| &**name));
        let statement = Statement::new(dialect, tables.chain(listing));
        Ok(Self {
            schema,
            dialect,
            reader,
            relations,
            statement,
        })
    }

    fn has_cutoff(&self) -> bool {
        self.schema.is_timed()
    }
}
