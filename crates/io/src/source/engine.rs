//! Tables that can be scanned in part, and the catalogue that SQLite and PostgreSQL have besides.

use std::ops::ControlFlow;

use relsep_core::Time;

use super::Wanted;
use crate::error::Result;
use crate::limits;
use crate::raw::{Cells, CellsBuilder, Origin, RawTable};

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

/// Says whether to keep a row.
pub(crate) type Test<'a> = dyn FnMut(&[Value<'_>]) -> bool + 'a;

/// Tables that can be read again and again, in part.
pub(crate) trait Scan {
    /// Streams those `columns` of the rows that pass every filter.
    fn scan(
        &mut self,
        table: &RawTable,
        columns: &[usize],
        filters: &[Among<'_>],
        visit: &mut Visitor<'_>,
    ) -> Result<()>;

    /// Adds to `filling` the whole rows that pass the filters and `keeps`, until it is full.
    fn gather(
        &mut self,
        table: &RawTable,
        filters: &[Among<'_>],
        keeps: &mut Test<'_>,
        filling: &mut Filling,
    ) -> Result<()> {
        let columns = Vec::from_iter(0..table.headers.len());
        self.scan(table, &columns, filters, &mut |row| match keeps(row) {
            true => filling.push(row),
            false => ControlFlow::Continue(()),
        })
    }
}

/// An open database. All that it gives is of one moment.
pub(crate) trait Engine: Scan {
    /// The wanted tables and the named views, sorted by name, with their keys but no rows.
    fn catalogue(&mut self, wanted: Wanted<'_>) -> Result<Vec<RawTable>>;

    /// The views, and whatever else is a table only when it is named.
    fn views(&mut self) -> Result<Vec<String>>;

    /// The other tables that the rows of `view` come from.
    fn beneath(&mut self, view: &RawTable) -> Result<Vec<String>>;

    fn count(&mut self, table: &RawTable) -> Result<usize>;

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

impl<'a> Value<'a> {
    #[inline]
    pub(crate) fn of(cells: &'a Cells, row: usize) -> Self {
        match cells {
            _ if cells.is_null(row) => Self::Null,
            Cells::Whole(all) => Self::Whole(all[row]),
            Cells::Real(all) => Self::Real(all[row]),
            Cells::Time(all) => Self::Time(all[row]),
            Cells::Text(text) => Self::Text(text.get(row).unwrap_or_default()),
        }
    }

    pub(crate) fn push_to(self, builder: &mut CellsBuilder) {
        match self {
            Self::Null => builder.push_null(),
            Self::Whole(whole) => builder.push_whole(whole),
            Self::Real(real) => builder.push_real(real),
            Self::Time(time) => builder.push_time(time),
            Self::Text(text) => builder.push_text(text),
            Self::Bytes(bytes) => builder.push_bytes(bytes),
        }
    }
}

/// Collects whole rows for one table.
pub(crate) struct Filling {
    builders: Vec<CellsBuilder>,
    len: usize,
    origin: Origin,
}

impl Filling {
    pub(crate) fn new(table: &RawTable) -> Self {
        let builders = table.headers.iter().map(|_| CellsBuilder::default());
        Self {
            builders: builders.collect(),
            len: 0,
            origin: table.origin.clone(),
        }
    }

    /// Adds a row, and breaks once there are too many.
    pub(crate) fn push(&mut self, row: &[Value<'_>]) -> ControlFlow<()> {
        (self.builders.iter_mut().zip(row)).for_each(|(builder, value)| value.push_to(builder));
        self.len += 1;
        match self.len > limits::ROWS {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    /// The same for row `at` of a file, which messages can then point to.
    pub(super) fn push_from(
        &mut self,
        row: &[Value<'_>],
        file: &Origin,
        at: usize,
    ) -> ControlFlow<()> {
        self.origin.push_from(self.len, file, at);
        self.push(row)
    }

    pub(crate) fn finish(self, table: &mut RawTable) -> Result<()> {
        if self.len > limits::ROWS {
            return Err(table.fault(limits::passed(limits::ROWS, "rows")));
        }
        let columns = self.builders.into_iter().map(CellsBuilder::finish);
        (table.columns, table.len, table.origin) = (columns.collect(), self.len, self.origin);
        Ok(())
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
        engine.gather(table, &[], &mut |_| true, &mut filling)?;
        filling.finish(table)?;
    }
    Ok(())
}
