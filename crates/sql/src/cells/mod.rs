//! Reads a cell the way relsep's reader does, whatever type the engine holds it as.
//!
//! A statement cannot ask for the type of a column, so each cell goes through text. What is no
//! number or date where one is due stops the statement, rather than passing for a null.

mod case;
mod number;
mod text;
mod time;

pub(crate) use case::is_among;

use relsep_core::{Coding, Column, Kind};

use crate::Dialect::{self, Duckdb, Postgres, Spark, Sqlite};
use crate::error::{Result, misfit};
use crate::statement::Statement;

/// What programs write for a missing value. None has a digit.
const MISSING: &[&str] = &[
    "", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", ".",
];

/// How the columns of the user's tables are read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader {
    pub(crate) dialect: Dialect,
    /// Whether columns can be trusted to have the right types and clean values.
    pub(crate) typed: bool,
}

struct Cell {
    dialect: Dialect,
    raw: String,
    /// The value as trimmed text.
    text: String,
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
        match self.typed && !is_words {
            true => origin.raw(),
            false => Ok(origin.cell(self.dialect, text::canonical, &[])?.key()),
        }
    }

    /// A constant of a fact.
    pub(crate) fn constant(self, mut origin: Origin) -> Result<String> {
        Ok(self.as_text(origin.raw()?))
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
            Kind::Category if !typed || column.coding != Coding::Plain => text::canonical,
            Kind::Time => text::with_iso_dates,
            _ => text::printed,
        };
        let cell = origin.cell(dialect, spell, blanks)?;
        match (column.kind, &column.coding) {
            (Kind::Number, Coding::TimeOfDay) => cell.hours(),
            (Kind::Number, _) => cell.number(column.spelling),
            (Kind::Category, Coding::Plain) => Ok(format!("NULLIF({}, '')", cell.text)),
            (Kind::Category, Coding::Numbers) => cell.code(),
            (Kind::Category, Coding::Truth(names)) => cell.truth(names),
            (Kind::Time, _) => cell.time(column, typed),
            _ => misfit(format!("the column {} is of an unknown kind", column.name)),
        }
    }
}

impl Cell {
    /// Whether the cell has a character of that class.
    fn has(&self, class: &str) -> String {
        match self.dialect {
            Sqlite => format!("{} GLOB '*{class}*'", self.text),
            _ => self.matches(class),
        }
    }

    /// Whether the whole text fits a regular expression, or in SQLite a `glob`.
    fn is(&self, pattern: &str, glob: &str) -> String {
        match self.dialect {
            Sqlite => format!("{} GLOB '{glob}'", self.text),
            _ => self.matches(&format!("^{pattern}$")),
        }
    }

    fn matches(&self, pattern: &str) -> String {
        let text = &self.text;
        match self.dialect {
            Postgres => format!("{text} ~ '{pattern}'"),
            Spark => format!("{text} RLIKE '{pattern}'"),
            _ => format!("regexp_matches({text}, '{pattern}')"),
        }
    }

    /// A number that stops the statement when it is worked out.
    fn fail(&self, what: &str) -> String {
        let message = format!("'relsep: not {what}: ' || {}", self.text);
        // SQLite and PostgreSQL have no function that fails on request, but they quote a bad JSON
        // path and a bad number.
        match self.dialect {
            Sqlite => format!("json_extract('{{}}', {message})"),
            Postgres => format!("CAST({message} AS BIGINT)"),
            Duckdb => format!("error({message})"),
            Spark => format!("raise_error({message})"),
        }
    }

    /// `value`, which the engine makes null if it cannot read the cell, or else an error.
    fn or_fail(&self, value: &str, what: &str) -> String {
        format!("COALESCE({value},\n      {})", self.fail(what))
    }

    /// The text without the zeros after a whole number. Three of them may make a thousand.
    fn key(&self) -> String {
        let text = &self.text;
        match self.dialect {
            Sqlite => format!(
                "CASE WHEN {text} GLOB '*[.,]0*' AND NOT {text} GLOB '*[.,]000'\n    \
                 AND REPLACE(RTRIM({text}, '0'), ',', '.') = CAST({text} AS INTEGER) || '.'\n    \
                 THEN CAST({text} AS INTEGER) || '' ELSE NULLIF({text}, '') END"
            ),
            _ => {
                let whole = "^(0|-?[1-9][0-9]*)[.,](00?|0000+)$";
                format!("NULLIF({}, '')", text::replaced(text, whole, self.dialect))
            }
        }
    }

    fn among(&self, words: &[&str]) -> Result<String> {
        let words: Result<Vec<_>> = words.iter().map(|word| self.dialect.text(word)).collect();
        Ok(format!("LOWER({}) IN ({})", self.text, words?.join(", ")))
    }

    /// A category that is a number, as its shortest numeral. A word is a category of its own.
    fn code(&self) -> Result<String> {
        let text = &self.text;
        let (is_plain, numeral) = match self.dialect {
            Sqlite => (
                format!("CAST({text} AS NUMERIC) = {text}"),
                format!("CAST({text} AS NUMERIC) || ''"),
            ),
            _ => (
                self.is("([0-9]+|-[1-9][0-9]*|-0)([.][0-9]*)?", ""),
                text::replaced(text, "^0*(-?[0-9]+([.][0-9]*[1-9])?)[.]?0*$", self.dialect),
            ),
        };
        Ok(format!(
            "CASE WHEN {is_plain}\n    THEN {numeral}\n    WHEN {} THEN NULL\n    \
             WHEN {} AND NOT {}\n    THEN CAST({} AS {}) ELSE {text} END",
            self.among(MISSING)?,
            self.has("[0-9]"),
            self.has("[a-df-zA-DF-Z]"),
            self.fail("a plain number"),
            self.dialect.string(),
        ))
    }

    fn truth(&self, [no, yes]: &[String; 2]) -> Result<String> {
        let (no, yes) = (self.dialect.text(no)?, self.dialect.text(yes)?);
        let text = &self.text;
        Ok(format!(
            "CASE\n    WHEN {} THEN {no}\n    WHEN {} THEN {yes}\n    WHEN {} THEN NULL\n    \
             ELSE CASE RTRIM({}) WHEN '0.' THEN {no} WHEN '1.' THEN {yes} ELSE {text} END END",
            self.among(Coding::FALSE)?,
            self.among(Coding::TRUE)?,
            self.among(MISSING)?,
            match self.dialect {
                Spark => format!("TRIM(TRAILING '0' FROM {text})"),
                _ => format!("{text}, '0'"),
            },
        ))
    }
}

/// The id that the parts of a key or a tuple make.
pub(crate) fn id(parts: &[String]) -> String {
    parts.join(" || '|' || ")
}
