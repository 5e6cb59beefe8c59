//! Reads a cell the way relsep's reader does, whatever type the engine holds it as.

use relsep_core::{Column, Kind, Time};

use crate::Dialect;
use crate::error::{Result, misfit};
use crate::statement::RAW;

fn cell(dialect: Dialect, column: &str) -> Result<String> {
    Ok(format!("{RAW}.{}", dialect.name(column)?))
}

fn string(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Spark => "STRING",
        _ => "TEXT",
    }
}

pub(crate) fn key(dialect: Dialect, column: &str) -> Result<String> {
    Ok(format!("NULLIF({}, '')", constant(dialect, column)?))
}

pub(crate) fn constant(dialect: Dialect, column: &str) -> Result<String> {
    Ok(format!(
        "CAST({} AS {})",
        cell(dialect, column)?,
        string(dialect)
    ))
}

pub(crate) fn attribute(dialect: Dialect, column: &Column) -> Result<String> {
    let text = key(dialect, &column.name)?;
    Ok(match column.kind {
        Kind::Category => text,
        Kind::Number => format!("CAST({text} AS {})", dialect.double()),
        Kind::Time => format!("CAST(ROUND((julianday({text}) - 2440587.5) * 86400000) AS INTEGER)"),
        _ => return misfit("a column is of an unknown kind"),
    })
}

/// The id of a row in a table with no key.
pub(crate) fn row_number(dialect: Dialect) -> String {
    let order = match dialect {
        Dialect::Spark => "ORDER BY monotonically_increasing_id()",
        _ => "",
    };
    format!("CAST(ROW_NUMBER() OVER ({order}) AS {})", string(dialect))
}

/// The id that the parts of a key or a tuple make.
pub(crate) fn id(parts: &[String]) -> String {
    parts.join(" || '|' || ")
}

/// Longer than any span of dates, and short enough to add to one without overflow.
const LONGEST: Time = 4_000_000_000_000_000;
const DAY: Time = 86_400_000;

/// `time` plus some milliseconds.
pub(crate) fn later(time: &str, by: Time) -> String {
    let by = by.clamp(-LONGEST, LONGEST);
    let (whole, less) = if by % 1000 == 999 {
        (by + 1, " - 1")
    } else {
        (by, "")
    };
    let units = [(DAY, "day"), (3_600_000, "hour"), (60_000, "minute")];
    let unit = units
        .iter()
        .find(|(unit, _)| whole > 0 && whole % unit == 0);
    let gloss = unit.map_or(String::new(), |(unit, name)| match whole / unit {
        1 => format!(" /* 1 {name} */"),
        count => format!(" /* {count} {name}s */"),
    });
    format!("{time} + {whole}{gloss}{less}")
}

/// An instant as a literal.
pub(crate) fn instant(time: Time) -> String {
    let time = time.clamp(-LONGEST, LONGEST);
    match jiff::Timestamp::from_millisecond(time) {
        Ok(stamp) => format!("{time} /* {stamp} */").replace("T00:00:00Z", ""),
        Err(_) => time.to_string(),
    }
}
