//! Reads a cell the way relsep's reader does, whatever type the engine holds it as.
//!
//! A statement cannot ask for the type of a column, so each cell goes through text. What is no
//! number or date where one is due stops the statement, rather than passing for a null.

use relsep_core::{Coding, Column, Kind};

use crate::Dialect::{self, Duckdb, Postgres, Spark, Sqlite};
use crate::error::{Result, misfit};
use crate::statement::RAW;

/// What programs write for a missing value. None has a digit.
const MISSING: &[&str] = &[
    "", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", ".",
];
/// A time of day that is followed by a zone.
const ZONED: &str = "':[0-9.]+ ?[A-Z+-]'";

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
            (Kind::Time, Coding::Plain) if typed => cell.typed_timestamp(),
            (Kind::Time, Coding::Plain) => cell.timestamp(),
            (Kind::Time, Coding::YearMonthDay) => cell.packed_date(),
            (Kind::Time, Coding::UnixSeconds) => format!("CAST({number} * 1000 AS BIGINT)"),
            (Kind::Time, Coding::UnixMilliseconds) => format!("CAST({number} AS BIGINT)"),
            _ => return misfit(format!("the column {} is of an unknown kind", column.name)),
        })
    }
}

impl Cell {
    fn new(dialect: Dialect, column: &str) -> Result<Self> {
        let raw = format!("{RAW}.{}", dialect.name(column)?);
        let text = match dialect {
            Sqlite => format!("TRIM({raw})"),
            _ => format!("TRIM(CAST({raw} AS {}))", string(dialect)),
        };
        Ok(Self { dialect, raw, text })
    }

    fn matches(&self, pattern: &str) -> String {
        let text = &self.text;
        match self.dialect {
            Sqlite => format!("{} GLOB '*{}*'", self.raw, pattern.trim_matches('\'')),
            Duckdb => format!("regexp_matches({text}, {pattern})"),
            Postgres => format!("{text} ~ {pattern}"),
            Spark => format!("{text} RLIKE {pattern}"),
        }
    }

    /// `value` if the cell has a digit, and so is not one of the words for a missing value.
    fn if_present(&self, value: &str) -> String {
        format!(
            "CASE WHEN {}\n    THEN {value} END",
            self.matches("'[0-9]'")
        )
    }

    /// `value`, which the engine makes null if it cannot read the cell, or else an error.
    fn or_fail(&self, value: &str, what: &str) -> String {
        let message = format!("'relsep: not {what}: ' || {}", self.text);
        match self.dialect {
            // SQLite has no function that fails on request, but it quotes a bad JSON path.
            Sqlite => format!("COALESCE({value},\n      json_extract('{{}}', {message}))"),
            _ => format!("COALESCE({value},\n      raise_error({message}))"),
        }
    }

    /// The text with what `pattern` matches cut down to its first group.
    fn shortened(&self, pattern: &str) -> String {
        let text = &self.text;
        match self.dialect {
            // Spark prints doubles from ten million on with an exponent.
            Spark => format!(
                "IF({},\n    CAST(TRY_CAST(TRY_CAST({text} AS DOUBLE) AS BIGINT) AS STRING),\n    \
                 regexp_replace({text}, '{pattern}', '$1'))",
                self.matches("'^-?[1-9][.][0-9]+E[0-9]+$'"),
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

    /// ISO text or a timestamp, whatever the time zone of the session.
    fn timestamp(&self) -> String {
        let Self { raw, text, .. } = self;
        let mut unzoned = self.milliseconds(text);
        let zoned = match self.dialect {
            Sqlite => {
                // SQLite would round the digits past the millisecond.
                let cut =
                    format!("SUBSTR({text}, 1, 23) || LTRIM(SUBSTR({text}, 24), '0123456789')");
                let long = self.matches(".[0-9][0-9][0-9][0-9]");
                let text = format!("IIF({long},\n      {cut}, {text})");
                return self.if_present(&self.or_fail(&self.milliseconds(&text), "an ISO date"));
            }
            Duckdb => format!("epoch_us(CAST({text} AS TIMESTAMPTZ)) // 1000"),
            Postgres => postgres_milliseconds(text, "TIMESTAMPTZ"),
            Spark => format!("unix_millis(CAST({raw} AS TIMESTAMP))"),
        };
        let mut has_zone = self.matches(ZONED);
        if self.dialect == Spark {
            // Spark's TIMESTAMP is an instant, though it prints without its zone.
            has_zone = format!("typeof({raw}) = 'timestamp' OR {has_zone}");
            unzoned = self.or_fail(&unzoned, "an ISO date");
        }
        let has_digit = self.matches("'[0-9]'");
        format!(
            "CASE\n    WHEN {has_zone}\n    THEN {zoned}\n    WHEN {has_digit}\n    THEN {unzoned} END"
        )
    }

    /// A column of dates or timestamps.
    fn typed_timestamp(&self) -> String {
        let raw = &self.raw;
        match self.dialect {
            Duckdb => format!("epoch_us({raw}) // 1000"),
            Postgres => format!("CAST(FLOOR(EXTRACT(EPOCH FROM {raw}) * 1000) AS BIGINT)"),
            // SQLite has no such type, and Spark's casts would bring in the zone of the session.
            Sqlite | Spark => self.timestamp(),
        }
    }

    /// A date such as 20240131.
    fn packed_date(&self) -> String {
        let digits = match self.dialect {
            Spark => self.key(),
            _ => self.text.clone(),
        };
        let parts =
            [(1, 4), (5, 2), (7, 2)].map(|(at, len)| format!("SUBSTR({digits}, {at}, {len})"));
        let time = self.milliseconds(&format!("({})", parts.join(" || '-' || ")));
        self.if_present(&match self.dialect {
            Sqlite | Spark => self.or_fail(&time, "a date"),
            _ => time,
        })
    }

    /// The instant that ISO `text` stands for in UTC.
    fn milliseconds(&self, text: &str) -> String {
        match self.dialect {
            Sqlite => format!("CAST(ROUND((julianday({text}) - 2440587.5) * 86400000) AS INTEGER)"),
            Duckdb => format!("epoch_us(CAST({text} AS TIMESTAMP)) // 1000"),
            Postgres => postgres_milliseconds(text, "TIMESTAMP"),
            Spark => format!(
                "unix_millis(CAST(CAST(TRY_CAST({text} AS TIMESTAMP_NTZ) AS STRING) || 'Z' AS TIMESTAMP))"
            ),
        }
    }
}

fn postgres_milliseconds(text: &str, kind: &str) -> String {
    format!("CAST(FLOOR(EXTRACT(EPOCH FROM CAST({text} AS {kind})) * 1000) AS BIGINT)")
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
