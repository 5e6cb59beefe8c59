//! Numbers, times and lengths of time as people write them.

use crate::{DAY, Time, YEAR};

/// A number with its thousands grouped, unless it may be a year.
pub(crate) fn number(value: f64) -> String {
    match (1600.0..2200.0).contains(&value) && value.fract() == 0.0 {
        true => value.to_string(),
        false => grouped(value),
    }
}

/// A number with its thousands grouped.
pub(crate) fn grouped(value: f64) -> String {
    let plain = value.abs().to_string();
    let (whole, fraction) = plain.split_at(plain.find('.').unwrap_or(plain.len()));
    let mut text = String::from(if value < 0.0 { "-" } else { "" });
    for (at, digit) in whole.char_indices() {
        if at > 0 && (whole.len() - at) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    text + fraction
}

/// Hours as a clock shows them: the first whole second that reaches them.
pub(crate) fn time_of_day(hours: f64) -> String {
    let seconds = (hours * 3600.0 - 1e-6).ceil().max(0.0) as u64;
    let clock = format!("{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
    match seconds % 60 {
        0 => clock,
        rest => format!("{clock}:{rest:02}"),
    }
}

/// Milliseconds in the largest unit that divides them, or else in `steps`.
pub(crate) fn duration(milliseconds: f64, steps: bool) -> String {
    let (day, year) = (DAY as f64, YEAR as f64);
    let units = [
        ("year", year),
        ("day", day),
        ("hour", 36e5),
        ("minute", 6e4),
    ];
    let divides = |&(_, length): &(_, f64)| {
        milliseconds % length == 0.0 && (milliseconds != 0.0 || length == day)
    };
    let (unit, length) = match steps {
        true => ("step", day),
        false => units.into_iter().find(divides).unwrap_or(("second", 1e3)),
    };
    let plural = if milliseconds == length { "" } else { "s" };
    format!("{} {unit}{plural}", number(milliseconds / length))
}

/// A date, with its time of day in UTC unless that is midnight.
pub(crate) fn instant(time: Time) -> String {
    match jiff::Timestamp::from_millisecond(time) {
        Ok(stamp) => stamp.to_string().replace("T00:00:00Z", ""),
        Err(_) => format!("{time} ms"),
    }
}
