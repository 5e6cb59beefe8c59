//! Times as numbers.

use std::ops::RangeInclusive;

use jiff::civil::DateTime;
use relsep_core::{Coding, NEVER, Time};

use super::instant::{instant, year};

/// Each coding with the years that it is recognised by. They overlap for no two.
const CODINGS: [(Coding, RangeInclusive<i64>); 10] = [
    (Coding::Year, 1799..=2100),
    (Coding::YearMonth, 1899..=2100),
    (Coding::YearMonthDay, 1799..=2200),
    (Coding::YearMonthDayTime, 1799..=2200),
    (Coding::UnixSeconds, 1973..=2100),
    (Coding::UnixMilliseconds, 1973..=2100),
    (Coding::UnixMicroseconds, 1973..=2100),
    (Coding::UnixNanoseconds, 1973..=2100),
    (Coding::JulianDays, 1799..=2200),
    (Coding::SerialDays, 1925..=2065),
];

/// No smaller number is in the years of any coding.
const LEAST: f64 = 1799.0;

/// Placeholders and misprints may lie outside those years.
const FITTING: f64 = 0.8;

/// Times further from 1970 than this many milliseconds would overflow in SQL.
const FURTHEST: f64 = 1e15;

/// The coding by which nearly all the numbers are times of our age.
pub(crate) fn coding_of(numbers: &[f64]) -> Option<Coding> {
    let set = || {
        numbers
            .iter()
            .copied()
            .filter(|&n| !n.is_nan() && n != 0.0 && n != 99_991_231.0)
    };
    let (count, small) = set().fold((0, 0), |(all, small), n| {
        (all + 1, small + usize::from(n < LEAST))
    });
    let most_odd = ((1.0 - FITTING) * count as f64) as usize;
    if count == 0 || small > most_odd {
        return None;
    }
    let fits = |(coding, years): &(Coding, RangeInclusive<i64>)| {
        let is_odd = |&n: &f64| !decode(n, coding).is_some_and(|time| years.contains(&year(time)));
        set().filter(is_odd).nth(most_odd).is_none()
    };
    CODINGS.into_iter().find(fits).map(|(coding, _)| coding)
}

/// The instant that a number stands for. Outside steps, 0 stands for none.
pub(crate) fn decode(number: f64, coding: &Coding) -> Option<Time> {
    if number.is_nan() || (number == 0.0 && !coding.is_steps()) {
        return Some(NEVER);
    }
    if let Some((start, unit)) = coding.scale() {
        let time = ((number - start) * unit + 0.5).floor();
        return (time.abs() < FURTHEST).then_some(time as Time);
    }
    // Filled up to the second.
    let full = match coding {
        Coding::Year => number * 1e10 + 101e6,
        Coding::YearMonth => number * 1e8 + 1e6,
        Coding::YearMonthDay => number * 1e6,
        Coding::YearMonthDayTime => number,
        _ => return None,
    };
    let full = ((1e13..1e14).contains(&full) && number.fract() == 0.0).then_some(full as i64)?;
    let [second, minute, hour, day, month] =
        [0, 2, 4, 6, 8].map(|at| (full / 10i64.pow(at) % 100) as i8);
    let year = (full / 10i64.pow(10)) as i16;
    DateTime::new(year, month, day, hour, minute, second, 0)
        .ok()
        .map(instant)
}

#[cfg(test)]
mod tests {
    use super::super::spelled;
    use super::*;

    #[test]
    fn the_range_tells_the_coding() {
        let cases = [
            (2024.0, "2024-01-01"),
            (202_407.0, "2024-07-01"),
            (20_240_728.0, "2024-07-28"),
            (20_240_728_143_000.0, "2024-07-28 14:30:00"),
            (1_722_177_000.25, "2024-07-28 14:30:00.25"),
            (1_722_177_000e3, "2024-07-28 14:30:00"),
            (1_722_177_000e6, "2024-07-28 14:30:00"),
            (1_722_177_000e9, "2024-07-28 14:30:00"),
            (45_501.5, "2024-07-28 12:00:00"),
            (2_460_520.0, "2024-07-28 12:00:00"),
        ];
        for (number, time) in cases {
            let coding = coding_of(&[number, f64::NAN, 0.0]).unwrap();
            assert_eq!(spelled(decode(number, &coding).unwrap()), time);
        }
        for (coding, years) in CODINGS {
            let time = decode(LEAST - 0.5, &coding).or(decode(LEAST - 1.0, &coding));
            assert!(time.is_none_or(|time| year(time) < *years.start()));
        }
        for number in [0.0, 200.0, -45_501.0, 20_241_345.0, 5e6] {
            assert_eq!(coding_of(&[number]), None, "{number}");
        }
    }
}
