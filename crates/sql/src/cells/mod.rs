//! Reads a cell the way relsep's reader does, whatever type the engine holds it as.
//!
//! A statement cannot ask for the type of a column, so each cell goes through text. What is no
//! number or date where one is due stops the statement, rather than passing for a null.

mod time;

use relsep_core::{Coding, Column, Kind};

use crate::Dialect::{self, Duckdb, Postgres, Spark, Sqlite};
use crate::error::{Result, misfit};
use crate::statement::RAW;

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

impl Reader {
    /// A key, or a part of one. `1`, `1.0` and `'1'` are the same key.
    pub(crate) fn key(self, column: &str) -> Result<String> {
        let cell = Cell::new(self.dialect, column)?;
        Ok(if self.typed { cell.raw } else { cell.key() })
    }

    /// A constant of a fact.
    pub(crate) fn constant(self, column: &str) -> Result<String> {
        Ok(self.as_text(Cell::new(self.dialect, column)?.raw))
    }

    /// A cell as it is written.
    pub(crate) fn text(self, column: &str) -> Result<String> {
        let cell = Cell::new(self.dialect, column)?;
        Ok(if self.typed { cell.raw } else { cell.text })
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
        format!("CAST({value} AS {})", string(self.dialect))
    }

    /// An attribute: a double, the name of a category, or milliseconds.
    pub(crate) fn attribute(self, column: &Column) -> Result<String> {
        let Self { dialect, typed } = self;
        let cell = Cell::new(dialect, &column.name)?;
        let number = match typed {
            true => format!("CAST({} AS {})", cell.raw, dialect.double()),
            false => cell.number(),
        };
        Ok(match (column.kind, &column.coding) {
            (Kind::Number, _) => number,
            (Kind::Category, Coding::Plain) if typed => {
                format!("CAST({} AS {})", cell.raw, string(dialect))
            }
            (Kind::Category, Coding::Plain) => format!("NULLIF({}, '')", cell.text),
            (Kind::Category, Coding::Numbers) => cell.code()?,
            (Kind::Category, Coding::Truth(names)) => cell.truth(names)?,
            (Kind::Time, _) => cell.time(column, typed)?,
            _ => return misfit(format!("the column {} is of an unknown kind", column.name)),
        })
    }
}

impl Cell {
    fn new(dialect: Dialect, column: &str) -> Result<Self> {
        let raw = format!("{RAW}.{}", dialect.name(column)?);
        let text = match dialect {
            Sqlite => dialect.trimmed(&raw),
            _ => dialect.trimmed(&format!("CAST({raw} AS {})", string(dialect))),
        };
        Ok(Self { dialect, raw, text })
    }

    /// Whether the cell has a character of that class.
    fn has(&self, class: &str) -> String {
        match self.dialect {
            Sqlite => format!("{} GLOB '*{class}*'", self.raw),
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

    /// `value` if the cell has a digit, and so is not one of the words for a missing value.
    fn if_present(&self, value: &str) -> String {
        format!("CASE WHEN {}\n    THEN {value} END", self.has("[0-9]"))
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

    /// The text with what `pattern` matches cut down to its first group.
    fn shortened(&self, pattern: &str) -> String {
        let text = &self.text;
        match self.dialect {
            // Spark prints doubles from ten million on with an exponent.
            Spark => format!(
                "IF({},\n    CAST(TRY_CAST(TRY_CAST({text} AS DOUBLE) AS BIGINT) AS STRING),\n    \
                 regexp_replace({text}, '{pattern}', '$1'))",
                self.matches("^-?[1-9][.][0-9]+E[0-9]+$"),
            ),
            Postgres => format!(r"regexp_replace({text}, '{pattern}', E'\\1')"),
            _ => format!(r"regexp_replace({text}, '{pattern}', '\1')"),
        }
    }

    fn key(&self) -> String {
        let Self { raw, text, .. } = self;
        match self.dialect {
            Sqlite => format!(
                "CASE WHEN {raw} GLOB '*.0*' AND RTRIM({text}, '0') = CAST({raw} AS INTEGER) || '.'\n    \
                 THEN CAST({raw} AS INTEGER) || '' ELSE NULLIF({text}, '') END"
            ),
            _ => format!("NULLIF({}, '')", self.shortened("^(0|-?[1-9][0-9]*)[.]0*$")),
        }
    }

    fn number(&self) -> String {
        let Self { raw, text, .. } = self;
        self.if_present(&match self.dialect {
            Sqlite => {
                let whole_cell = format!("CAST({raw} AS NUMERIC) = {raw}");
                let value = format!("IIF({whole_cell}, CAST({raw} AS REAL), NULL)");
                self.or_fail(&value, "a number")
            }
            Spark => self.or_fail(&format!("TRY_CAST({text} AS DOUBLE)"), "a number"),
            _ => format!("CAST({text} AS {})", self.dialect.double()),
        })
    }

    fn among(&self, words: &[&str]) -> Result<String> {
        let words: Result<Vec<_>> = words.iter().map(|word| self.dialect.text(word)).collect();
        Ok(format!("LOWER({}) IN ({})", self.text, words?.join(", ")))
    }

    /// A category that is a number, as its shortest numeral.
    fn code(&self) -> Result<String> {
        let Self { raw, text, .. } = self;
        let numeral = match self.dialect {
            Sqlite => format!(
                "IIF(CAST({raw} AS NUMERIC) = {raw}, CAST({text} AS NUMERIC) || '', {text})"
            ),
            _ => self.shortened("^(-?[0-9]+([.][0-9]*[1-9])?)[.]?0*$"),
        };
        let missing = self.among(MISSING)?;
        Ok(format!(
            "CASE WHEN {missing} THEN NULL\n    ELSE {numeral} END"
        ))
    }

    fn truth(&self, [no, yes]: &[String; 2]) -> Result<String> {
        let (no, yes) = (self.dialect.text(no)?, self.dialect.text(yes)?);
        Ok(format!(
            "CASE\n    WHEN {} THEN {no}\n    WHEN {} THEN {yes}\n    WHEN {} THEN NULL\n    ELSE {} END",
            self.among(Coding::FALSE)?,
            self.among(Coding::TRUE)?,
            self.among(MISSING)?,
            self.text,
        ))
    }
}

fn string(dialect: Dialect) -> &'static str {
    match dialect {
        Spark => "STRING",
        _ => "TEXT",
    }
}

/// The id that the parts of a key or a tuple make.
pub(crate) fn id(parts: &[String]) -> String {
    parts.join(" || '|' || ")
}
