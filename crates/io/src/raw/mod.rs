//! Tables as a source holds them. Every reader gives these, so all sources share what follows.

mod cells;
mod text;
mod totals;

use std::fmt::Display;
use std::path::Path;

use crate::error::{Error, Result, listed, quoted};
use crate::names;

pub(crate) use crate::value::number::NO_WHOLE;
pub(crate) use cells::{Cells, CellsBuilder};
pub(crate) use text::{Interner, Text, Words};

/// One table, with what its source declares about it.
#[derive(Clone, Debug, Default)]
pub(crate) struct RawTable {
    pub(crate) name: String,
    pub(crate) origin: Origin,
    pub(crate) len: usize,
    pub(crate) headers: Vec<String>,
    /// The cells under each header.
    pub(crate) columns: Vec<Cells>,
    /// The declared primary key.
    pub(crate) key: Vec<String>,
    pub(crate) references: Vec<ForeignKey>,
    /// What the reader had to leave out.
    pub(crate) warnings: Vec<String>,
    /// If no source holds it, the column whose values are its rows.
    pub(crate) values_of: Option<relsep_core::ColumnName>,
}

/// A foreign key from a source's catalogue.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct ForeignKey {
    pub(crate) columns: Vec<String>,
    pub(crate) table: String,
    /// The parent's columns; none for its primary key.
    pub(crate) to: Vec<String>,
}

/// Where the rows of a table are, for messages.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    /// The file, or the database and table.
    pub(crate) place: String,
    /// In a text file, each row that is not on the line after the last row's, with its line.
    pub(crate) lines: Vec<(usize, usize)>,
    /// Whether `lines` has the numbers of rows, in a file that has no lines.
    pub(crate) counts_rows: bool,
    /// In a table of several files, the first row of each, and its origin within `place`.
    pub(crate) parts: Vec<(usize, Origin)>,
    /// Whether fields are split by semicolons, as where the comma is the decimal mark.
    pub(crate) semicolons: bool,
    /// Whether the file has nothing in it, not even a header, as after an export that failed.
    pub(crate) is_blank: bool,
}

impl Origin {
    pub(crate) fn new(place: impl Display) -> Self {
        Self {
            place: place.to_string(),
            ..Self::default()
        }
    }

    /// `line 12` in a text file, `row 11` elsewhere.
    pub(crate) fn row(&self, row: usize) -> String {
        if let Some((first, part)) = self.parts.iter().rfind(|(first, _)| *first <= row) {
            return format!("{}, {}", part.place, part.row(row - first));
        }
        let unit = if self.has_lines() { "line" } else { "row" };
        format!("{unit} {}", self.number(row))
    }

    fn has_lines(&self) -> bool {
        !self.lines.is_empty() && !self.counts_rows
    }

    fn number(&self, row: usize) -> usize {
        let before = self.lines.partition_point(|&(first, _)| first <= row);
        let (first, number) = before.checked_sub(1).map_or((0, 1), |run| self.lines[run]);
        number + row - first
    }

    /// Gives the origin of the first `rows` of a file, and keeps that of the others.
    pub(crate) fn split_front(&mut self, rows: usize) -> Self {
        let (next, counts_rows) = (self.number(rows), !self.has_lines());
        let later = self.lines.partition_point(|&(first, _)| first <= rows);
        let later = self.lines.split_off(later).into_iter();
        let (front, later) = (self.clone(), later.map(|(first, at)| (first - rows, at)));
        self.lines = [(0, next)].into_iter().chain(later).collect();
        self.counts_rows = counts_rows;
        front
    }

    /// Notes that the next row is row `at` of `file`, which is this place or a part below it.
    pub(crate) fn push_from(&mut self, row: usize, file: &Self, at: usize) {
        let below = Path::new(&file.place).strip_prefix(&self.place);
        let (row, origin) = match below.ok().and_then(Path::to_str) {
            None | Some("") => (row, self),
            Some(part) => {
                if self.parts.last().is_none_or(|last| last.1.place != part) {
                    self.parts.push((row, Self::new(part)));
                }
                let (first, origin) = self.parts.last_mut().expect("there is a part");
                (row - *first, origin)
            }
        };
        origin.counts_rows = !file.has_lines();
        origin.push_line(row, file.number(at));
    }

    /// Notes the line of the next row.
    #[inline]
    pub(crate) fn push_line(&mut self, row: usize, line: usize) {
        let follows = |&(first, at): &(usize, usize)| at + row - first == line;
        if !self.lines.last().is_some_and(follows) {
            self.lines.push((row, line));
        }
    }

    /// A fault in one cell.
    pub(crate) fn cell(&self, row: usize, column: &str, cause: impl Display) -> Error {
        let place = format_args!("{}, {}, column {column}", self.place, self.row(row));
        Error::at(place, cause)
    }
}

impl RawTable {
    /// A table that has nothing yet.
    pub(crate) fn empty(name: &str, place: impl Display) -> Self {
        Self {
            name: name.into(),
            origin: Origin::new(place),
            ..Self::default()
        }
    }

    /// Drops the rows, and keeps the headers.
    pub(crate) fn clear(&mut self) {
        (self.len, self.columns) = (0, vec![Cells::default(); self.headers.len()]);
        (self.origin.lines, self.origin.parts) = Default::default();
    }

    /// Those `rows` of a table from one file.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let mut table = Self::empty(&self.name, &self.origin.place);
        table.origin.semicolons = self.origin.semicolons;
        for (row, &at) in rows.iter().enumerate() {
            table.origin.push_from(row, &self.origin, at);
        }
        let selected = |cells: &Cells| {
            let mut builder = CellsBuilder::default();
            rows.iter().for_each(|&row| builder.push_cell(cells, row));
            builder.finish()
        };
        Self {
            len: rows.len(),
            headers: self.headers.clone(),
            columns: self.columns.iter().map(selected).collect(),
            ..table
        }
    }

    pub(crate) fn position(&self, column: &str) -> Option<usize> {
        names::find(self.headers.iter().map(String::as_str), column)
    }

    /// The position of a column that must be there.
    pub(crate) fn column(&self, column: &str) -> Result<usize> {
        self.position(column).ok_or_else(|| {
            self.fault(format_args!(
                "there is no column {}.{column}; the columns are {}",
                self.name,
                listed(&self.headers)
            ))
        })
    }

    pub(crate) fn positions(&self, columns: &[String]) -> Result<Vec<usize>> {
        columns.iter().map(|name| self.column(name)).collect()
    }

    pub(crate) fn names(&self, columns: &[usize]) -> Vec<String> {
        columns.iter().map(|&c| self.headers[c].clone()).collect()
    }

    /// `table.column`, or `table.(a, b)`.
    pub(crate) fn label(&self, columns: &[usize]) -> String {
        match &self.names(columns)[..] {
            [one] => format!("{}.{one}", self.name),
            many => format!("{}.({})", self.name, many.join(", ")),
        }
    }

    /// Refuses a name that two columns have.
    pub(crate) fn check_headers(&self) -> Result<()> {
        let mut seen = hashbrown::HashSet::new();
        match self.headers.iter().find(|name| !seen.insert(*name)) {
            Some(name) => Err(self.fault(format_args!("two columns are named {}", quoted(name)))),
            None => Ok(()),
        }
    }

    pub(crate) fn fault(&self, cause: impl Display) -> Error {
        Error::at(&self.origin.place, cause)
    }
}

#[cfg(test)]
impl RawTable {
    /// The header and the rows, with `|` between cells.
    pub(crate) fn lines(&self) -> Vec<String> {
        let line = |row| {
            let cells = self
                .columns
                .iter()
                .map(|c| c.spelled(row).unwrap_or_default());
            cells.collect::<Vec<_>>().join("|")
        };
        let rows = (0..self.len).map(line);
        [self.headers.join("|")].into_iter().chain(rows).collect()
    }
}

/// The position of a table that must be there.
pub(crate) fn table(tables: &[RawTable], name: &str) -> Result<usize> {
    let all = tables.iter().map(|table| &*table.name);
    names::find(all.clone(), name).ok_or_else(|| {
        Error::new(format_args!(
            "the data has no table {name}; its tables are {}",
            listed(all)
        ))
    })
}

/// The table and column that `TABLE.COLUMN` names. Either name may have dots of its own.
pub(crate) fn qualified(tables: &[RawTable], name: &str) -> Result<(usize, usize)> {
    let mut fault = None;
    for (dot, _) in name.match_indices('.') {
        match table(tables, &name[..dot]) {
            Ok(t) => match tables[t].column(&name[dot + 1..]) {
                Ok(column) => return Ok((t, column)),
                Err(error) => fault = Some(error),
            },
            Err(error) => fault = fault.or(Some(error)),
        }
    }
    Err(fault.unwrap_or_else(|| {
        let holders = tables
            .iter()
            .filter_map(|t| Some(t.label(&[t.position(name)?])));
        match listed(holders) {
            none if none.is_empty() => Error::new(format_args!("write {name} as TABLE.COLUMN")),
            some => Error::new(format_args!("write {name} as TABLE.COLUMN, such as {some}")),
        }
    }))
}
