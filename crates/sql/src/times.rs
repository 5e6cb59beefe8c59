//! Arithmetic on instants, which are milliseconds, with a gloss for the reader.

use relsep_core::{Calendar, Coding, DAY, Period, Schema, Time};

use crate::Dialect::{self, Postgres, Spark, Sqlite};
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
    Ok(format!("{} - 1", month_start(time, months.into(), dialect)))
}

/// The instant so many `months` before `time`. A day that a month lacks is its last.
pub(crate) fn months_before(time: &str, months: u16, dialect: Dialect) -> String {
    let (start, back) = (
        |months: i32| month_start(time, months, dialect),
        -i32::from(months),
    );
    let day = format!("{} * {DAY}", whole(time, DAY, dialect));
    let sides = [
        format!("{} + {day} - {}", start(back), start(0)),
        format!("{} - {DAY}", start(back + 1)),
    ];
    format!(
        "{} + {time} - {day}",
        dialect.least(&sides).unwrap_or_default()
    )
}

/// An instant as text, as [`Schema::spell_cutoff`] has it.
pub(crate) fn spelt(time: &str, schema: &Schema, dialect: Dialect) -> String {
    let text = |value: &str| format!("CAST({value} AS {})", dialect.string());
    let coding = schema
        .clock
        .as_ref()
        .map(|clock| &clock.coding)
        .filter(|coding| coding.is_steps());
    if let Some((_, unit)) = coding.and_then(Coding::scale) {
        return text(&format!(
            "{} * ({})",
            whole(time, unit.abs() as Time, dialect),
            unit.signum()
        ));
    }
    let day = match (dialect, date(time, dialect)) {
        (Sqlite, date) => format!("date({date})"),
        (Postgres, date) => format!("to_char({date}, 'YYYY-MM-DD')"),
        (_, date) => text(&date),
    };
    let rest = |unit: Time| format!("(({time} % {unit} + {unit}) % {unit})");
    let digits = |unit: Time, of: Time| {
        format!(
            "SUBSTR({}, 2)",
            text(&format!("100 + {}", whole(&rest(of), unit, dialect)))
        )
    };
    let clock = [
        digits(3_600_000, DAY),
        digits(60_000, 3_600_000),
        digits(1000, 60_000),
    ]
    .join("\n    || ':' || ");
    let length =
        format!("CASE WHEN {time} % 100 = 0 THEN 1 WHEN {time} % 10 = 0 THEN 2 ELSE 3 END");
    let fraction = format!(
        "SUBSTR({}, 2, {length})",
        text(&format!("1000 + {}", rest(1000)))
    );
    format!(
        "{day}
    || CASE WHEN {time} % {DAY} = 0 THEN '' ELSE ' ' || {clock} END
    || CASE WHEN {time} % 1000 = 0 THEN '' ELSE '.' || {fraction} END"
    )
}

/// The first instant of the month that is so many `months` after that of `time`.
fn month_start(time: &str, months: i32, dialect: Dialect) -> String {
    let date = date(time, dialect);
    let days = match dialect {
        Sqlite => {
            format!(
                "CAST(julianday({date}, 'start of month', '{months:+} months') - 2440587.5 AS INTEGER)"
            )
        }
        Spark => format!("unix_date(add_months(trunc({date}, 'MM'), {months}))"),
        _ => format!(
            "(CAST(date_trunc('month', CAST({date} AS TIMESTAMP)) + INTERVAL '{months} months' AS DATE) - DATE '1970-01-01')"
        ),
    };
    format!("CAST({days} AS BIGINT) * {DAY}")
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
