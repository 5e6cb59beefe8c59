//! One cell as text, and the tests that all types share.

use relsep_core::Coding;

use super::text;
use crate::Dialect;
use crate::Dialect::{Duckdb, Postgres, Spark, Sqlite};
use crate::error::Result;
use crate::spelling::MISSING;

/// DuckDB's types of whole numbers, up to 64 bits.
pub(super) const WHOLE: &str = "U?(TINYINT|SMALLINT|INTEGER|BIGINT)";

pub(super) struct Cell {
    pub(super) dialect: Dialect,
    pub(super) raw: String,
    /// The value as trimmed text.
    pub(super) text: String,
}

impl Cell {
    /// Whether the cell has a character of that class.
    pub(super) fn has(&self, class: &str) -> String {
        match self.dialect {
            Sqlite => format!("{} GLOB '*{class}*'", self.text),
            _ => self.matches(class),
        }
    }

    /// Whether the whole text fits a regular expression, or in SQLite a `glob`.
    pub(super) fn is(&self, pattern: &str, glob: &str) -> String {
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

    /// The `general` reading, or in DuckDB the `direct` one if the column has one of the `types`.
    /// The planner settles that, and then spells no text.
    pub(super) fn by_type(&self, types: &str, direct: &str, general: String) -> String {
        match self.dialect {
            Duckdb => format!(
                "CASE WHEN typeof({}) SIMILAR TO '{types}'\n    THEN {direct}\n    ELSE {general} END",
                self.raw
            ),
            _ => general,
        }
    }

    /// A number that stops the statement when it is worked out.
    pub(super) fn fail(&self, what: &str) -> String {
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
    pub(super) fn or_fail(&self, value: &str, what: &str) -> String {
        format!("COALESCE({value},\n      {})", self.fail(what))
    }

    /// The text without the zeros after a whole number. Three of them may make a thousand.
    pub(super) fn key(&self) -> String {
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

    pub(super) fn among(&self, words: &[&str]) -> Result<String> {
        let words: Result<Vec<_>> = words.iter().map(|word| self.dialect.text(word)).collect();
        Ok(format!("LOWER({}) IN ({})", self.text, words?.join(", ")))
    }

    /// A category that is a number, as its shortest numeral. A word is a category of its own.
    pub(super) fn code(&self) -> Result<String> {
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

    pub(super) fn truth(&self, [no, yes]: &[String; 2]) -> Result<String> {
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
