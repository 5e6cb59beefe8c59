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
///
/// Text is tidy if it has no [`spaces`] round it, and is no whole number with a fraction of zeros.
/// An index finds the values in a tidy column. In any other, cells are compared by their stems.
#[cfg_attr(not(any(feature = "sqlite", feature = "postgres")), allow(dead_code))]
pub(crate) struct Among<'a> {
    pub(crate) column: usize,
    /// Whole numbers are spelled in the usual way.
    pub(crate) values: Vec<&'a str>,
}

/// What is taken from the end of a trimmed key to give its stem, so that `7.00` has that of `7`.
#[cfg(any(feature = "sqlite", feature = "postgres"))]
pub(crate) const ZEROS: &str = "0.,";

#[cfg(any(feature = "sqlite", feature = "postgres"))]
impl Among<'_> {
    pub(crate) fn stems(&self) -> Vec<&str> {
        let values = self.values.iter();
        values
            .map(|value| value.trim_end_matches(|c| ZEROS.contains(c)))
            .collect()
    }
}

/// What is trimmed from a cell.
#[cfg(any(feature = "sqlite", feature = "postgres"))]
pub(crate) fn spaces() -> impl Iterator<Item = char> {
    ('\0'..='\u{3000}').filter(|c| c.is_whitespace())
}

pub(crate) type Visitor<'a> = dyn FnMut(&[Value<'_>]) -> ControlFlow<()> + 'a;

/// An open database. All that it gives is of one moment.
pub(crate) trait Engine {
    /// The wanted tables and the named views, sorted by name, with their keys but no rows.
    fn catalogue(&mut self, wanted: Wanted<'_>) -> Result<Vec<RawTable>>;

    /// The views, and whatever else is a table only when it is named.
    fn views(&mut self) -> Result<Vec<String>>;

    /// The other tables that the rows of `view` come from.
    fn beneath(&mut self, view: &RawTable) -> Result<Vec<String>>;

    fn count(&mut self, table: &RawTable) -> Result<usize>;

    /// Streams those `columns` of the rows that pass every filter.
    fn scan(
        &mut self,
        table: &RawTable,
        columns: &[usize],
        filters: &[Among<'_>],
        visit: &mut Visitor<'_>,
    ) -> Result<()>;

    /// After an error, makes the other tables readable again, if it was about that table alone.
    fn recover(&mut self) -> bool {
        false
    }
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

/// The wanted tables with all their rows.
pub(crate) fn tables(engine: &mut dyn Engine, wanted: Wanted<'_>) -> Result<Vec<RawTable>> {
    let mut tables = engine.catalogue(wanted)?;
    fill(engine, &mut tables)?;
    Ok(tables)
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
