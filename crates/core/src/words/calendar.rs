//! A range of the cutoff's hour, weekday or month, in words.

use crate::Calendar;

const WEEKDAYS: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday";
const MONTHS: &str =
    "January February March April May June July August September October November December";

/// "Saturday or Sunday". Hours have no names.
pub(super) fn named(part: Calendar, from: Option<f64>, below: Option<f64>) -> Option<String> {
    let names = match part {
        Calendar::Weekday => WEEKDAYS,
        Calendar::Month => MONTHS,
        _ => return None,
    };
    let is_in = |number: f64| {
        from.is_none_or(|from| number >= from) && below.is_none_or(|end| number < end)
    };
    let within = (1..)
        .zip(names.split(' '))
        .filter(|it| is_in(f64::from(it.0)));
    Some(match Vec::from_iter(within.map(|it| it.1))[..] {
        [] => "never".into(),
        [only] => only.into(),
        [first, last] => format!("{first} or {last}"),
        [first, .., last] => format!("{first} to {last}"),
    })
}
