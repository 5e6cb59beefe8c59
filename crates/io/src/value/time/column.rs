//! What a whole column of times shows: its placeholders, its period and its century.

use jiff::civil::date;
use relsep_core::{Calendar, Coding, Column, NEVER, Period, Time, YEAR};

use super::instant::{instant, year};
use super::{DAY, LAST_YEAR, read};
use crate::raw::Text;
use crate::value::missing::is_missing;

/// The days on which programs begin to count, and which they write for no date.
const BEGINNINGS: [(i16, i8, i8); 6] = [
    (1, 1, 1),
    (1753, 1, 1),
    (1899, 12, 30),
    (1899, 12, 31),
    (1900, 1, 1),
    (1970, 1, 1),
];

/// A last date from this year on, and decades after all others, stands for "not yet".
const FAR_YEAR: i64 = 2098;

/// The share of times at midnight that makes a column one of dates.
const MIDNIGHTS: f64 = 0.95;

/// A year that has begun, for data that has no other date to tell the time by.
const PRESENT: i16 = 2026;

/// The years of births to come that two digits leave room for.
const ROOM: i16 = 10;

/// Settles the placeholders and the period of `column`, and makes the placeholders null.
/// `written` is the period that all its text spells, if any.
pub(crate) fn describe(column: &mut Column, times: &mut [Time], written: Option<Period>) {
    if !column.coding.is_steps() {
        column.missing = placeholders(times);
    }
    unset(times, &column.missing);
    let set = || times.iter().copied().filter(|&time| time != NEVER);
    column.period = match (&column.coding, column.coding.scale()) {
        (Coding::Year, _) => Some(Period::Months(12)),
        (Coding::YearMonth, _) => Some(Period::Months(1)),
        (steps, Some((_, unit))) if steps.is_steps() => {
            let unit = (unit.abs() as Time).max(1);
            set()
                .all(|time| time % unit == 0)
                .then_some(Period::Milliseconds(unit))
        }
        _ if written.is_some_and(|period| period != Period::Milliseconds(DAY)) => written,
        _ => {
            let odd = ((1.0 - MIDNIGHTS) * set().count() as f64) as usize;
            let is_dates = set().filter(|time| time % DAY != 0).nth(odd).is_none();
            // Midnight in another zone is not seen from the instant alone.
            let in_other_zone = written.filter(|_| set().any(|time| time % DAY != 0));
            months(set())
                .or(in_other_zone)
                .or(is_dates.then_some(Period::Day))
        }
    };
}

/// Makes the `placeholders` null.
pub(crate) fn unset(times: &mut [Time], placeholders: &[Time]) {
    for placeholder in placeholders {
        times
            .iter_mut()
            .filter(|time| *time == placeholder)
            .for_each(|time| *time = NEVER);
    }
}

/// The period that every word spells, if they agree.
pub(crate) fn period_of(text: &Text) -> Option<Period> {
    let period = |word| {
        read(word, false, LAST_YEAR)
            .or_else(|| read(word, true, LAST_YEAR))?
            .period
    };
    let mut periods = text
        .words
        .iter()
        .filter(|word| !is_missing(word))
        .map(period);
    let first = periods.next()??;
    periods.all(|period| period == Some(first)).then_some(first)
}

fn placeholders(times: &[Time]) -> Vec<Time> {
    let set = || times.iter().copied().filter(|&time| time != NEVER);
    let is_beginning = |&first: &Time| {
        BEGINNINGS
            .iter()
            .any(|&(y, m, d)| instant(date(y, m, d).into()) == first)
            && set()
                .filter(|&time| time > first)
                .min()
                .is_some_and(|next| next - first > 2 * YEAR)
    };
    let is_far = |&last: &Time| {
        year(last) >= FAR_YEAR && set().all(|time| time == last || last - time > 20 * YEAR)
    };
    (set().min().filter(is_beginning).into_iter())
        .chain(set().max().filter(is_far))
        .collect()
}

/// Months, quarters or years, if several are there and each time is the start of one.
fn months(times: impl Iterator<Item = Time>) -> Option<Period> {
    let mut starts = hashbrown::HashSet::new();
    for time in times {
        if starts.insert(time) && Calendar::Month.of(time - 1) == Calendar::Month.of(time) {
            return None;
        }
    }
    let is_every = |months: u8| {
        starts.len() >= 3
            && starts.iter().all(|&time| {
                Calendar::Month
                    .of(time)
                    .is_some_and(|m| (m - 1) % months == 0)
            })
    };
    [12, 3, 1]
        .into_iter()
        .find(|&months| is_every(months))
        .map(|months| Period::Months(months.into()))
}

/// The latest year that two digits stand for in a column of births, if any word has so few.
/// No birth is after the `latest` year of the other dates.
pub(crate) fn last_year(text: &Text, latest: Option<i16>) -> Option<i16> {
    let mut taken = [false; 100];
    for word in text.words.iter() {
        let written = read(word, false, LAST_YEAR).or_else(|| read(word, true, LAST_YEAR));
        if let Some(stamp) = written
            .filter(|w| w.has_short_year)
            .and_then(|w| jiff::Timestamp::from_millisecond(w.time).ok())
        {
            taken[jiff::tz::Offset::UTC.to_datetime(stamp).year() as usize % 100] = true;
        }
    }
    let latest = taken.contains(&true).then_some(latest.unwrap_or(PRESENT))?;
    let free = (latest + 1..=latest + ROOM).take_while(|year| !taken[*year as usize % 100]);
    Some(free.last().unwrap_or(latest))
}
