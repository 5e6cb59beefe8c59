//! The compiler, and the rows and derived tables that it works with.

use std::collections::BTreeSet;

use relsep_core::{Query, Schema, Table};

use crate::Dialect;
use crate::cells::Reader;
use crate::error::{Result, misfit};
use crate::passes::Passes;
use crate::select::{Select, Timing};
use crate::statement::Statement;

/// Collects the tables that some queries need.
pub(crate) struct Compiler<'a> {
    pub(super) schema: &'a Schema,
    pub(super) dialect: Dialect,
    pub(super) reader: Reader,
    /// The relations that the queries name, with their arities.
    pub(super) relations: BTreeSet<(String, usize)>,
    /// Whether all entities stand at the same cutoff.
    pub(super) has_one_cutoff: bool,
    pub(super) passes: Passes,
    pub(crate) statement: Statement,
}

/// Every entity once.
pub(crate) struct Entities<'a> {
    pub(crate) select: Select,
    pub(super) head: Vec<Row<'a>>,
    /// The parts of the id, and then the cutoff if each has its own.
    pub(crate) key: Vec<String>,
    pub(crate) own_cutoff: OwnCutoff,
}

/// What the last part of a key is, where one entity may stand at many cutoffs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OwnCutoff {
    /// Each stands at one, which is no part of its key.
    None,
    /// The cutoff as the user's table writes it.
    Written,
    /// The cutoff in milliseconds.
    Instant,
}

impl<'a> Entities<'a> {
    /// The number of key columns.
    pub(crate) fn width(&self) -> usize {
        self.key.len()
    }

    pub(super) fn positions(&self) -> Vec<usize> {
        (0..self.head.len()).collect()
    }

    pub(super) fn row(&self, position: usize) -> Result<&Row<'a>> {
        (self.head.get(position)).map_or_else(|| misfit("it is about longer tuples"), Ok)
    }
}

/// A row of a table, or a constant, that a [`Select`] holds.
#[derive(Clone, Debug)]
pub(super) struct Row<'a> {
    pub(super) place: Place<'a>,
    /// Under a known cutoff, the joins that lead to the row from the entities, less the conditions.
    pub(super) reach: Option<Select>,
    /// Whether one entity at most reaches the row, so that it is seen under one cutoff.
    pub(super) private: bool,
    /// Whether the row is known to date from before the cutoff, so that there is one.
    pub(super) earlier: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Place<'a> {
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
pub(super) struct Set {
    pub(super) name: String,
    pub(super) when: When,
}

/// What a [`Set`] holds besides keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum When {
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
        let mut statement = Statement::new(dialect, tables.chain(listing));
        for table in &schema.tables {
            statement.values_of.extend(
                table
                    .values_of
                    .as_ref()
                    .map(|source| (table.name.clone(), source.table.clone())),
            );
        }
        Ok(Self {
            schema,
            dialect,
            reader,
            relations,
            has_one_cutoff: false,
            passes: Passes::default(),
            statement,
        })
    }

    /// The whole statement, which ends in `select`.
    pub(crate) fn finish(mut self, about: &str, select: &str) -> Result<String> {
        self.passes.write(&mut self.statement, self.dialect);
        self.statement.finish(about, select)
    }

    pub(super) fn has_cutoff(&self) -> bool {
        self.schema.is_timed()
    }
}
