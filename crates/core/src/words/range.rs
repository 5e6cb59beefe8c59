//! A range of numbers in words.

use super::calendar;
use crate::query::numbers::{duration, grouped, instant, number, time_of_day};
use crate::{Calendar, DAY, YEAR};

/// The units of an age, the longest first.
const UNITS: [(&str, f64); 4] = [
    ("Years", YEAR as f64),
    ("Days", DAY as f64),
    ("Hours", 36e5),
    ("Minutes", 6e4),
];

/// How the numbers of a measure are read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scale {
    Plain,
    /// Whole numbers, perhaps known to start at 0.
    Whole(bool),
    Year,
    Share,
    TimeOfDay,
    Instant,
    Calendar(Calendar),
    /// Milliseconds in the unit of that name and length. Ages that lie ahead have a negative length.
    Age(&'static str, f64),
    /// Milliseconds, each cut with a unit of its own.
    Mixed,
}

impl Scale {
    /// The longest unit in which all `cuts` are whole.
    pub(super) fn of_age(cuts: &[f64], in_steps: bool) -> Self {
        let sign = if !cuts.is_empty() && cuts.iter().all(|&cut| cut <= 0.0) {
            -1.0
        } else {
            1.0
        };
        let fits = |&(_, length): &(&str, f64)| {
            let is_round = |cut: &f64| {
                cut % length == 0.0 && (cut.abs() < 1000.0 * length || length >= DAY as f64)
            };
            cuts.iter().all(is_round)
                && (length <= DAY as f64 || cuts.iter().any(|&cut| cut != 0.0))
        };
        match UNITS.into_iter().find(fits) {
            _ if in_steps => Self::Age("Steps", sign * DAY as f64),
            Some((name, length)) => Self::Age(name, sign * length),
            None => Self::Mixed,
        }
    }

    fn spell(self, cut: f64) -> String {
        match self {
            Self::Share => format!("{}%", number((cut * 1e8).round() / 1e6)),
            Self::TimeOfDay | Self::Calendar(_) => time_of_day(cut),
            Self::Instant => instant(cut as i64),
            Self::Age(_, length) => grouped(cut / length + 0.0),
            Self::Mixed => duration(cut, false),
            Self::Year => number(cut),
            _ => grouped(cut),
        }
    }

    /// "3 to 9", for the numbers from one cut on and below another.
    pub(super) fn range(self, from: Option<f64>, below: Option<f64>) -> String {
        if let Self::Calendar(part) = self
            && let Some(names) = calendar::named(part, from, below)
        {
            return names;
        }
        let (low, high) = (from.map(f64::ceil), below.map(|cut| cut.ceil() - 1.0));
        match (
            self,
            low.or((self == Self::Whole(true)).then_some(0.0)),
            high,
        ) {
            (Self::Whole(_) | Self::Year, Some(low), Some(high)) if low == high => {
                return self.spell(low);
            }
            (Self::Whole(_) | Self::Year, Some(low), Some(high)) if from.is_some() => {
                return format!("{} to {}", self.spell(low), self.spell(high));
            }
            _ => {}
        }
        let is_clock = matches!(self, Self::TimeOfDay | Self::Calendar(_) | Self::Instant);
        let is_ahead = matches!(self, Self::Age(_, length) if length < 0.0);
        match [from, below].map(|cut| cut.map(|cut| self.spell(cut))) {
            [None, None] => "known".into(),
            [Some(from), None] if is_ahead => format!("up to {from}"),
            [None, Some(below)] if is_ahead => format!("over {below}"),
            [Some(from), Some(below)] if is_ahead => format!("over {below}, up to {from}"),
            [Some(from), None] if is_clock => format!("{from} or later"),
            [None, Some(below)] if is_clock => format!("before {below}"),
            [Some(from), Some(below)] if is_clock => format!("{from} to before {below}"),
            [Some(all), None] if all == "100%" => all,
            [Some(from), None] => format!("{from} or more"),
            [None, Some(below)] => format!("under {below}"),
            [Some(from), Some(below)] => format!("{from} to under {below}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_read_as_people_write_them() {
        let days = |count: f64| count * DAY as f64;
        let cases = [
            (Scale::Whole(true), None, Some(1.0), "0"),
            (Scale::Whole(true), Some(3.0), Some(10.0), "3 to 9"),
            (Scale::Whole(false), None, Some(21.0), "under 21"),
            (Scale::Plain, Some(0.5), Some(5000.0), "0.5 to under 5,000"),
            (Scale::Plain, Some(2000.0), None, "2,000 or more"),
            (Scale::Year, Some(1990.0), Some(2000.0), "1990 to 1999"),
            (Scale::Share, Some(0.02), None, "2% or more"),
            (
                Scale::of_age(&[days(30.0)], false),
                Some(days(30.0)),
                None,
                "30 or more",
            ),
            (
                Scale::of_age(&[days(-7.0)], false),
                None,
                Some(days(-7.0)),
                "over 7",
            ),
            (
                Scale::of_age(&[days(7.0), YEAR as f64 * 3.0], false),
                Some(days(7.0)),
                None,
                "7 days or more",
            ),
            (
                Scale::Calendar(Calendar::Weekday),
                Some(6.0),
                None,
                "Saturday or Sunday",
            ),
            (
                Scale::Calendar(Calendar::Month),
                None,
                Some(4.0),
                "January to March",
            ),
            (
                Scale::Calendar(Calendar::Hour),
                Some(9.0),
                None,
                "09:00 or later",
            ),
        ];
        for (scale, from, below, words) in cases {
            assert_eq!(scale.range(from, below), words);
        }
    }
}
