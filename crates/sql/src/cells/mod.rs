//! Reads a cell the way relsep's reader does, whatever type the engine holds it as.
//!
//! A statement cannot ask for the type of a column, so each cell goes through text. What is no
//! number or date where one is due stops the statement, rather than passing for a null.

mod case;
mod cell;
mod number;
pub(crate) mod plain;
mod text;
mod time;
mod words;

use relsep_core::{Coding, Column, Kind};

use crate::Dialect::{self, Spark};
use crate::error::{Result, misfit};
use crate::statement::Statement;
use cell::{Cell, WHOLE};

pub(crate) use case::{is_among, is_among_by, one_spelling};
pub(crate) use words::mentions;

/// How the columns of the user's tables are read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader {
    pub(crate) dialect: Dialect,
    /// Whether columns can be trusted to have the right types and clean values.
    pub(crate) typed: bool,
}

/// A column of one of the user's tables.
pub(crate) struct Origin<'a> {
    pub(crate) statement: &'a mut Statement,
    pub(crate) table: &'a str,
    pub(crate) column: &'a str,
}

impl Origin<'_> {
    fn raw(&mut self) -> Result<String> {
        self.statement.raw(self.table, self.column)
    }

    /// The cell with the text that `spell` gives it, which is null for each of the `blanks`.
    fn cell(
        mut self,
        dialect: Dialect,
        spell: fn(&str, Dialect) -> String,
        blanks: &[String],
    ) -> Result<Cell> {
        let raw = self.raw()?;
        let mut text = spell(&raw, dialect);
        for blank in blanks {
            text = format!("NULLIF({text}, {})", dialect.text(blank)?);
        }
        let text = self.statement.text(self.table, self.column, text)?;
        Ok(Cell { dialect, raw, text })
    }
}

impl Reader {
    /// A key, or a part of one. `1`, `1.0` and `'1'` are the same key. Words are never left to the
    /// engine, whose collation may ignore their case.
    pub(crate) fn key(self, mut origin: Origin, is_words: bool) -> Result<String> {
        if self.typed && !is_words {
            return origin.raw();
        }
        let cell = origin.cell(self.dialect, text::canonical, &[])?;
        let direct = text::untrimmed(&cell.raw, self.dialect);
        Ok(cell.by_type(WHOLE, &direct, cell.key()))
    }

    /// A constant of a fact.
    pub(crate) fn constant(self, mut origin: Origin) -> Result<String> {
        let raw = origin.raw()?;
        let text = self.as_text(raw.clone());
        // DuckDB takes a column of 1 and 2.5 for doubles, and would write the first as 1.0.
        Ok(match self.dialect == Dialect::Duckdb && !self.typed {
            true => format!(
                "CASE typeof({raw}) WHEN 'DOUBLE' THEN regexp_replace({text}, '[.]0$', '') ELSE {text} END"
            ),
            false => text,
        })
    }

    /// A [constant](Self::constant) as text.
    pub(crate) fn name_of(self, constant: &str) -> String {
        match self.typed {
            true => format!("CAST({constant} AS {})", self.dialect.string()),
            false => constant.into(),
        }
    }

    /// Its value as a double, which is null unless it is a decimal number.
    pub(crate) fn number_of(self, constant: &str) -> String {
        let (dialect, raw, text) = (self.dialect, constant.into(), self.name_of(constant));
        let cell = Cell { dialect, raw, text };
        let mut is_number = cell.is("-?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]+)?", "*[0-9]");
        if dialect == Dialect::Sqlite {
            is_number += &format!(" AND CAST({0} AS NUMERIC) = {0}", cell.text);
        }
        let double = dialect.double();
        format!(
            "CASE WHEN {is_number} THEN CAST({} AS {double}) END",
            cell.text
        )
    }

    /// A cell as it is written.
    pub(crate) fn text(self, mut origin: Origin) -> Result<String> {
        match self.typed {
            true => origin.raw(),
            false => Ok(origin.cell(self.dialect, text::canonical, &[])?.text),
        }
    }

    /// The id of a row in a table with no key.
    pub(crate) fn row_number(self) -> String {
        self.as_text(match self.dialect {
            Spark => "ROW_NUMBER() OVER (ORDER BY monotonically_increasing_id())".into(),
            _ => "ROW_NUMBER() OVER ()".into(),
        })
    }

    fn as_text(self, value: String) -> String {
        if self.typed {
            return value;
        }
        format!("CAST({value} AS {})", self.dialect.string())
    }

    /// An attribute: a double, the name of a category, or milliseconds.
    pub(crate) fn attribute(self, mut origin: Origin, column: &Column) -> Result<String> {
        let (dialect, blanks) = (self.dialect, &column.blanks);
        let typed = self.typed && blanks.is_empty();
        if typed && (column.kind, &column.coding) == (Kind::Number, &Coding::Plain) {
            return Ok(number::typed(&origin.raw()?, dialect));
        }
        let spell = match column.kind {
            Kind::Category if !typed || !matches!(column.coding, Coding::Plain | Coding::Text) => {
                text::canonical
            }
            Kind::Time => text::with_iso_dates,
            _ => text::printed,
        };
        let cell = origin.cell(dialect, spell, blanks)?;
        match (column.kind, &column.coding) {
            (Kind::Number, Coding::TimeOfDay) => cell.hours(),
            (Kind::Number, _) if blanks.is_empty() => {
                let direct = format!("NULLIF(CAST({} AS DOUBLE), 'NaN')", cell.raw);
                let general = cell.number(column.spelling)?;
                Ok(cell.by_type(&format!("{WHOLE}|DOUBLE"), &direct, general))
            }
            (Kind::Number, _) => cell.number(column.spelling),
            (Kind::Category, Coding::Plain | Coding::Text) => {
                Ok(format!("NULLIF({}, '')", cell.text))
            }
            (Kind::Category, Coding::Numbers) => cell.code(),
            (Kind::Category, Coding::Truth(names)) => cell.truth(names),
            (Kind::Time, _) => cell.time(column, typed),
            _ => misfit(format!("the column {} is of an unknown kind", column.name)),
        }
    }
}

/// The id that the parts of a key or a tuple make.
pub(crate) fn id(parts: &[String]) -> String {
    parts.join(" || '|' || ")
}
