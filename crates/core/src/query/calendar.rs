//! A bound on the hour, weekday or month of the cutoff, in words.

use crate::{Bound, Calendar};

const WEEKDAYS: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday";
const MONTHS: &str =
    "January February March April May June July August September October November December";

/// "the cutoff is on Saturday or Sunday".
pub(super) fn calendar(part: Calendar, bound: Bound) -> String {
    let (names, preposition) = match (part, bound) {
        (Calendar::Weekday, _) => (WEEKDAYS, "on"),
        (Calendar::Month, _) => (MONTHS, "in"),
        (_, Bound::AtLeast(hour)) => {
            return format!("the cutoff is at {:02}:00 or later", hour.ceil());
        }
        (_, Bound::Below(hour)) => return format!("the cutoff is before {:02}:00", hour.ceil()),
    };
    let within = (1..)
        .zip(names.split(' '))
        .filter(|&(number, _)| match bound {
            Bound::AtLeast(least) => f64::from(number) >= least,
            Bound::Below(end) => f64::from(number) < end,
        });
    match within.map(|(_, name)| name).collect::<Vec<_>>()[..] {
        [] => "never".into(),
        [only] => format!("the cutoff is {preposition} {only}"),
        [first, last] => format!("the cutoff is {preposition} {first} or {last}"),
        [first, .., last] => format!("the cutoff is {preposition} {first} to {last}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_name_what_they_let_through() {
        let cases = [
            (
                Calendar::Weekday,
                Bound::AtLeast(6.0),
                "on Saturday or Sunday",
            ),
            (Calendar::Weekday, Bound::Below(2.0), "on Monday"),
            (Calendar::Month, Bound::Below(4.0), "in January to March"),
            (Calendar::Hour, Bound::AtLeast(9.0), "at 09:00 or later"),
        ];
        for (part, bound, words) in cases {
            assert_eq!(calendar(part, bound), format!("the cutoff is {words}"));
        }
    }
}
