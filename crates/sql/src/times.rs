//! Arithmetic on instants, which are milliseconds, with a gloss for the reader.

use relsep_core::{Calendar, DAY, Period, Time};

use crate::Dialect::{self, Spark, Sqlite};
use crate::error::{Result, misfit};

/// Longer than any span of dates, and short enough to add to one without overflow.
pub(crate) const LONGEST: Time = 4_000_000_000_000_000;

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

/// The last instant of the period that `time` stands for, as [`Period::last`] has it.
pub(crate) fn last_of(period: Period, time: &str, dialect: Dialect) -> Result<String> {
    let months = match period {
        Period::Day => {
            return Ok(format!(
                "{time} + CASE WHEN {time} % {DAY} = 0 THEN {} /* the rest of the day */ ELSE 0 END",
                DAY - 1
            ));
        }
        Period::Milliseconds(length) => return Ok(later(time, length.saturating_sub(1))),
        Period::Months(months) => months,
        _ => return misfit("a time has an unknown kind of period"),
    };
    let date = date(time, dialect);
    let days = match dialect {
        Sqlite => {
            format!(
                "CAST(julianday({date}, 'start of month', '+{months} months') - 2440587.5 AS INTEGER)"
            )
        }
        Spark => format!("unix_date(add_months(trunc({date}, 'MM'), {months}))"),
        _ => format!(
            "(CAST(date_trunc('month', CAST({date} AS TIMESTAMP)) + INTERVAL '{months} months' AS DATE) - DATE '1970-01-01')"
        ),
    };
    Ok(format!("CAST({days} AS BIGINT) * {DAY} - 1"))
}

/// A part of an instant, as [`Calendar::of`] has it.
pub(crate) fn part_of(part: Calendar, time: &str, dialect: Dialect) -> Result<String> {
    let cycle = |count: String, length: u8| format!("({count} % {length} + {length}) % {length}");
    Ok(match (part, dialect) {
        (Calendar::Hour, _) => cycle(whole(time, DAY / 24, dialect), 24),
        // 1970 began on a Thursday.
        (Calendar::Weekday, _) => cycle(format!("({} + 3)", whole(time, DAY, dialect)), 7) + " + 1",
        (Calendar::Month, Sqlite) => {
            format!("CAST(strftime('%m', {}) AS INTEGER)", date(time, dialect))
        }
        (Calendar::Month, _) => format!("EXTRACT(MONTH FROM {})", date(time, dialect)),
        _ => return misfit("it has an unknown part of the calendar"),
    })
}

/// The whole units in `time`, rounded down.
fn whole(time: &str, unit: Time, dialect: Dialect) -> String {
    match dialect {
        // SQLite may be built without FLOOR.
        Sqlite => format!("({time} / {unit} - ({time} % {unit} < 0))"),
        _ => format!(
            "CAST(FLOOR(CAST({time} AS {}) / {unit}) AS BIGINT)",
            dialect.double()
        ),
    }
}

fn date(time: &str, dialect: Dialect) -> String {
    let days = whole(time, DAY, dialect);
    match dialect {
        Sqlite => format!("{days} + 2440587.5"),
        _ => format!("(DATE '1970-01-01' + CAST({days} AS INTEGER))"),
    }
}
