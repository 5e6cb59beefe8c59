//! Lengths of time as users write them: `60d`, `3mo`.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use relsep_core::{DAY, NEVER, Period, Schema, Time};

/// A number and `h`, `d`, `w`, `mo` or `y`, or the unit in full. The number may be left out.
fn parts(text: &str) -> Option<(f64, Period)> {
    let text = text.trim().to_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let unit = match unit
        .strip_suffix('s')
        .filter(|stem| stem.len() > 2)
        .unwrap_or(unit)
    {
        "s" | "second" => Period::Milliseconds(1000),
        "min" | "minute" => Period::Milliseconds(60_000),
        "h" | "hour" => Period::Milliseconds(DAY / 24),
        "d" | "day" => Period::Milliseconds(DAY),
        "w" | "week" => Period::Milliseconds(7 * DAY),
        "mo" | "month" => Period::Months(1),
        "y" | "year" => Period::Months(12),
        _ => return None,
    };
    let count: f64 = match number.trim() {
        "" => 1.0,
        number => number.parse().ok()?,
    };
    (count.abs() < 1e6).then_some((count, unit))
}

/// A span in the calendar, or else a plain number of steps of that many milliseconds.
pub fn span(text: &str, step: Option<f64>) -> Option<Period> {
    if let Some((steps, step)) = text.trim().parse::<f64>().ok().zip(step) {
        return (0.0..1e7)
            .contains(&steps)
            .then(|| Period::Milliseconds((steps * step.abs()) as Time));
    }
    match parts(text).filter(|(count, _)| *count >= 0.0)? {
        (count, Period::Milliseconds(unit)) => {
            Some(Period::Milliseconds((count * unit as f64) as Time))
        }
        (count, Period::Months(unit)) if step.is_none() => {
            let months = count * f64::from(unit);
            (f64::from(months as u16) == months).then_some(Period::Months(months as u16))
        }
        _ => unit(text).map(Period::Milliseconds),
    }
}

/// The milliseconds in a step, which has no calendar: a month is 30 days, and a year 365.
pub fn unit(text: &str) -> Option<Time> {
    let (count, unit) = parts(text)?;
    let unit = match unit {
        Period::Milliseconds(length) => length,
        Period::Months(12) => 365 * DAY,
        _ => 30 * DAY,
    };
    Some((count * unit as f64) as Time).filter(|&length| length != 0)
}

/// The milliseconds in a step of the cutoffs, if they are counted in steps.
pub(crate) fn step(schema: &Schema) -> Option<f64> {
    let coding = &schema.clock.as_ref()?.coding;
    Some(coding.scale().filter(|_| coding.is_steps())?.1.abs())
}

/// The milliseconds in a span where there is no calendar.
pub(crate) fn length(span: Period) -> Time {
    match span {
        Period::Months(months) => {
            Time::from(months / 12) * 365 * DAY + Time::from(months % 12) * 30 * DAY
        }
        other => other.after(0),
    }
}

/// The instant so many spans after `time`. A day that a month lacks is its last.
pub(crate) fn shifted(time: Time, span: Period, count: i64) -> Time {
    let Period::Months(months) = span else {
        return time.saturating_add(length(span).saturating_mul(count));
    };
    let moved = || {
        let months = Span::new().try_months(i64::from(months) * count).ok()?;
        let start = Timestamp::from_millisecond(time)
            .ok()?
            .to_zoned(TimeZone::UTC);
        Some(start.checked_add(months).ok()?.timestamp().as_millisecond())
    };
    moved().unwrap_or(if count < 0 { Time::MIN } else { NEVER })
}

/// `60 days`, or `month` for one.
pub(crate) fn in_words(span: Period, schema: &Schema) -> String {
    let units = [("day", DAY), ("hour", DAY / 24), ("minute", 60_000)];
    let (count, unit) = match span {
        Period::Months(months) if months % 12 == 0 => (f64::from(months / 12), "year"),
        Period::Months(months) => (f64::from(months), "month"),
        _ if schema.counts_steps() => (length(span) as f64 / DAY as f64, "step"),
        _ if length(span) == DAY => (24.0, "hour"),
        _ => {
            let divides = |unit: &(_, Time)| length(span) % unit.1 == 0;
            let (name, unit) = units.into_iter().find(divides).unwrap_or(("second", 1000));
            (length(span) as f64 / unit as f64, name)
        }
    };
    match count {
        1.0 => unit.into(),
        _ => format!("{count} {unit}s"),
    }
}

/// The same with a number also for one: `1 month`.
pub(crate) fn counted(span: Period, schema: &Schema) -> String {
    match in_words(span, schema) {
        words if words.contains(' ') => words,
        unit => format!("1 {unit}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_are_read_or_refused() {
        let days = |count: Time| Some(Period::Milliseconds(count * DAY));
        assert_eq!(
            ["60d", "60 days", "2W", "48h"].map(|t| span(t, None)),
            [60, 60, 14, 2].map(days)
        );
        assert_eq!(
            ["3mo", "1.5y"].map(|t| span(t, None)),
            [3, 18].map(|m| Some(Period::Months(m)))
        );
        assert_eq!(
            ["60", "3m", "-1d", "1.5mo", "", "1e99d"].map(|t| span(t, None)),
            [None; 6]
        );
        assert_eq!(span("5", Some(DAY as f64)), days(5));
        assert_eq!(
            ["month", "-1d", "0d"].map(unit),
            [Some(30 * DAY), Some(-DAY), None]
        );
    }
}
