//! What SQLite and PostgreSQL have in common: a catalogue, and tables that can be scanned in part.

use std::ops::ControlFlow;

use relsep_core::Time;

use super::Wanted;
use crate::error::Result;
use crate::limits;
use crate::raw::{CellsBuilder, RawTable};

/// One cell of a row.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(all(feature = "sqlite", feature = "postgres")), allow(dead_code))]
pub(crate) enum Value<'a> {
    Null,
    Whole(i64),
    Real(f64),
    Time(Time),
    Text(&'a str),
    Bytes(&'a [u8]),
}

/// The rows whose `column` holds one of `values`. An engine may send others too.
#[cfg_attr(not(any(feature = "sqlite", feature = "postgres")), allow(dead_code))]
pub(crate) struct Among<'a> {
    pub(crate) column: usize,
    /// Whole numbers are spelled in the usual way.
    pub(crate) values: Vec<&'a str>,
    /// Whether the database declares the key, so that its cells have no stray spaces.
    pub(crate) is_exact: bool,
}

pub(crate) type Visitor<'a> = dyn FnMut(&[Value<'_>]) -> ControlFlow<()> + 'a;

/// An open database. All that it gives is of one moment.
pub(crate) trait Engine {
    /// The wanted tables, sorted by name, with their keys but no rows.
    fn catalogue(&mut self, wanted: Wanted<'_>) -> Result<Vec<RawTable>>;

    fn count(&mut self, table: &RawTable) -> Result<usize>;

    /// Streams those `columns` of the rows that pass every filter.
    fn scan(
        &mut self,
        table: &RawTable,
        columns: &[usize],
        filters: &[Among<'_>],
        visit: &mut Visitor<'_>,
    ) -> Result<()>;
}

/// A name in SQL.
#[cfg(any(feature = "sqlite", feature = "postgres"))]
pub(crate) fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Collects whole rows for one table.
pub(crate) struct Filling {
    builders: Vec<CellsBuilder>,
    len: usize,
}

impl Filling {
    pub(crate) fn new(table: &RawTable) -> Self {
        let builders = table.headers.iter().map(|_| CellsBuilder::default());
        Self {
            builders: builders.collect(),
            len: 0,
        }
    }

    /// Adds the rows that pass the filters and `keeps`.
    pub(crate) fn add(
        &mut self,
        engine: &mut dyn Engine,
        table: &RawTable,
        filters: &[Among<'_>],
        mut keeps: impl FnMut(&[Value<'_>]) -> bool,
    ) -> Result<()> {
        let columns: Vec<usize> = (0..table.headers.len()).collect();
        engine.scan(table, &columns, filters, &mut |row| {
            if keeps(row) {
                self.push(row);
            }
            match self.len > limits::ROWS {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })?;
        match self.len > limits::ROWS {
            true => Err(table.fault(limits::passed(limits::ROWS, "rows"))),
            false => Ok(()),
        }
    }

    fn push(&mut self, row: &[Value<'_>]) {
        for (builder, value) in self.builders.iter_mut().zip(row) {
            match *value {
                Value::Null => builder.push_null(),
                Value::Whole(whole) => builder.push_whole(whole),
                Value::Real(real) => builder.push_real(real),
                Value::Time(time) => builder.push_time(time),
                Value::Text(text) => builder.push_text(text),
                Value::Bytes(bytes) => builder.push_bytes(bytes),
            }
        }
        self.len += 1;
    }

    pub(crate) fn finish(self, table: &mut RawTable) {
        table.columns = self
            .builders
            .into_iter()
            .map(CellsBuilder::finish)
            .collect();
        table.len = self.len;
    }
}

/// Gives each table of the catalogue all its rows.
pub(crate) fn fill(engine: &mut dyn Engine, tables: &mut [RawTable]) -> Result<()> {
    for table in tables {
        let mut filling = Filling::new(table);
        filling.add(engine, table, &[], |_| true)?;
        filling.finish(table);
    }
    Ok(())
}
