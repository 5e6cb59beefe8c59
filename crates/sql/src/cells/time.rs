//! Reads a cell as an instant. Engines disagree on all text but ISO 8601, so other text stops them.

use relsep_core::{Coding, Column, DAY, Period, Spelling};

use super::cell::Cell;
use crate::Dialect::{Duckdb, Postgres, Spark, Sqlite};
use crate::error::{Result, misfit};
use crate::spelling::MISSING;
use crate::spelling::number;

const DATE: &str = "[0-9]{4}-[0-9]{2}-[0-9]{2}";

const CLOCK: &str = "[T ][0-9]{2}:[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?";

const ZONE: &str = " ?(Z|UTC|[+-][0-9]{2}(:?[0-9]{2}){0,2})";

const DATE_GLOB: &str = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]";

/// 0001-01-01 and 9999-12-31, as which PostgreSQL's infinite times are read.
const EARLIEST: i64 = -62_135_596_800_000;

const LATEST: i64 = 253_402_214_400_000;

impl Cell {
    /// The milliseconds that the cell stands for.
    pub(super) fn time(&self, column: &Column, typed: bool) -> Result<String> {
        let raw = &self.raw;
        let is_month = matches!(column.period, Some(Period::Months(_)));
        let time = match (&column.coding, self.dialect) {
            (Coding::Plain, Duckdb) if typed && !is_month => format!("epoch_us({raw}) // 1000"),
            (Coding::Plain, Postgres) if typed && !is_month => epoch(raw),
            (Coding::Plain, _) if is_month => {
                let text = &self.text;
                let first = self.or_fail(&self.utc(&format!("({text} || '-01')")), "a month");
                let month = self.is("[0-9]{4}-[0-9]{2}", "[0-9][0-9][0-9][0-9]-[0-9][0-9]");
                format!(
                    "CASE WHEN {month} THEN {first}\n    ELSE {} END",
                    self.iso()?
                )
            }
            (Coding::Plain, Duckdb) if column.blanks.is_empty() => {
                let zoned = self.stored("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ", self.iso()?);
                self.stored("DATE|TIMESTAMP", "TIMESTAMP", zoned)
            }
            (Coding::Plain, _) => self.iso()?,
            (steps, _) if steps.is_steps() => self.counted(steps)?,
            // A column that was converted to dates after training is read as dates.
            (coding, _) => format!(
                "CASE WHEN {} THEN {}\n    ELSE {} END",
                self.is(&format!("{DATE}.*"), &format!("{DATE_GLOB}*")),
                self.iso()?,
                self.counted(coding)?
            ),
        };
        let unset = |time, placeholder| format!("NULLIF({time}, {placeholder})");
        Ok(column.missing.iter().fold(time, unset))
    }

    /// A time of one of DuckDB's `types`, by a `cast`. As with text, its year must have four digits.
    fn stored(&self, types: &str, cast: &str, general: String) -> String {
        let (raw, last) = (&self.raw, LATEST + DAY - 1);
        let time = format!("epoch_us(CAST({raw} AS {cast})) // 1000");
        let direct = format!(
            "CASE WHEN {time} BETWEEN {EARLIEST} AND {last}\n      THEN {time}\n      \
             WHEN {raw} IS NOT NULL THEN error('relsep: not a date: ' || CAST({raw} AS TEXT)) END"
        );
        self.by_type(types, &direct, general)
    }

    /// A time that is written as a number.
    fn counted(&self, coding: &Coding) -> Result<String> {
        let (digits, rest) = match coding {
            Coding::Year => (4, "-01-01"),
            Coding::YearMonth => (6, "-01"),
            Coding::YearMonthDay => (8, ""),
            Coding::YearMonthDayTime => (14, ""),
            _ => {
                let Some((start, unit)) = coding.scale() else {
                    return misfit("a time has an unknown coding");
                };
                let count = match coding.is_steps() {
                    true => self.number(Spelling::default())?,
                    false => format!("NULLIF({}, 0)", self.number(Spelling::default())?),
                };
                let count = match start {
                    0.0 => count,
                    _ => format!("({count} - {})", number(start)),
                };
                return Ok(match self.dialect {
                    Sqlite => format!("CAST(ROUND({count} * {unit:e}) AS INTEGER)"),
                    _ => format!("CAST(FLOOR({count} * {unit:e} + 5e-1) AS BIGINT)"),
                });
            }
        };
        let text = self.key();
        let marks = [(5, "-"), (7, "-"), (9, " "), (11, ":"), (13, ":")];
        let part = |(at, mark)| format!(" || '{mark}' || SUBSTR({text}, {at}, 2)");
        let parts: String = marks
            .into_iter()
            .filter(|m| m.0 < digits)
            .map(part)
            .collect();
        let time = self.utc(&format!("(SUBSTR({text}, 1, 4){parts} || '{rest}')"));
        let time = self.or_fail(&time, "a date");
        Ok(format!(
            "CASE WHEN {}\n    THEN {time}{} END",
            self.has("[1-9]"),
            self.unset()?
        ))
    }

    /// The last cases for a cell with no digit but zeros, as MySQL writes a missing date.
    fn unset(&self) -> Result<String> {
        let text = &self.text;
        let ends = match self.dialect {
            Postgres => format!(
                "\n    WHEN {text} = '-infinity' THEN {EARLIEST} WHEN {text} = 'infinity' THEN {LATEST}"
            ),
            _ => String::new(),
        };
        Ok(format!(
            "{ends}\n    WHEN NOT {} AND NOT {}\n    THEN {}",
            self.has("0"),
            self.among(MISSING)?,
            self.fail("a date")
        ))
    }

    /// ISO text or a timestamp, whatever the time zone of the session.
    fn iso(&self) -> Result<String> {
        let Self { raw, text, .. } = self;
        let unset = self.unset()?;
        let (is_set, fail) = (self.has("[1-9]"), self.fail("an ISO date"));
        let zoned = match self.dialect {
            Sqlite => {
                let time = self.or_fail(&self.iso_in_sqlite(), "an ISO date");
                return Ok(format!("CASE WHEN {is_set}\n    THEN {time}{unset} END"));
            }
            Duckdb => format!("epoch_us(CAST({text} AS TIMESTAMPTZ)) // 1000"),
            Postgres => epoch(&format!("CAST({text} AS TIMESTAMPTZ)")),
            Spark => {
                let time = format!("unix_millis(TRY_CAST({text} AS TIMESTAMP))");
                self.or_fail(&time, "an ISO date")
            }
        };
        // Spark's TIMESTAMP is an instant, though it prints without its zone.
        let instant = match self.dialect {
            Spark => format!(
                "\n    WHEN typeof({raw}) = 'timestamp' THEN unix_millis(CAST({raw} AS TIMESTAMP))"
            ),
            _ => String::new(),
        };
        let unzoned = match self.dialect {
            Spark => self.or_fail(&self.utc(text), "an ISO date"),
            _ => self.utc(text),
        };
        Ok(format!(
            "CASE{instant}\n    WHEN NOT {is_set} THEN CASE{unset} END\n    WHEN {}\n    THEN {unzoned}\n    WHEN {}\n    THEN {zoned}\n    \
             WHEN {is_set} THEN {fail} END",
            self.is(&format!("{DATE}({CLOCK})?"), ""),
            self.is(&format!("{DATE}{CLOCK}{ZONE}"), ""),
        ))
    }

    /// SQLite would round the digits past the millisecond, and takes only offsets such as `+02:00`.
    fn iso_in_sqlite(&self) -> String {
        let text = &self.text;
        let tail = format!("LTRIM(SUBSTR({text}, 12), '0123456789:.')");
        let local = self.utc(&format!(
            "SUBSTR({text}, 1, MIN(23, LENGTH({text}) - LENGTH({tail})))"
        ));
        let zone = format!("SUBSTR(REPLACE(TRIM({tail}), ':', '') || '00', 1, 5)");
        format!(
            "IIF({}, {local}\n      - CASE WHEN {zone} IN ('00', 'Z00', 'UTC00') THEN 0\n        \
             WHEN {zone} GLOB '[+-][0-9][0-9][0-9][0-9]'\n        \
             THEN 60000 * ({zone} - {zone} / 100 * 40) END, NULL)",
            self.is("", &format!("{DATE_GLOB}*")),
        )
    }

    /// The instant that ISO `text` with no zone stands for in UTC.
    fn utc(&self, text: &str) -> String {
        match self.dialect {
            Sqlite => format!("CAST(ROUND((julianday({text}) - 2440587.5) * 86400000) AS INTEGER)"),
            Duckdb => format!("epoch_us(CAST({text} AS TIMESTAMP)) // 1000"),
            Postgres => epoch(&format!("CAST({text} AS TIMESTAMP)")),
            Spark => format!(
                "unix_millis(CAST(CAST(TRY_CAST({text} AS TIMESTAMP_NTZ) AS STRING) || 'Z' AS TIMESTAMP))"
            ),
        }
    }
}

fn epoch(timestamp: &str) -> String {
    format!("CAST(FLOOR(EXTRACT(EPOCH FROM {timestamp}) * 1000) AS BIGINT)")
}
