//! Dates and times as people write them. A time without a zone is in UTC.

use jiff::Timestamp;
use jiff::civil::Date;
use relsep_core::{Coding, Time};

use super::is_missing;
use crate::raw::Text;

pub(crate) const DAY: Time = 86_400_000;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The instant in ISO 8601; the date alone at midnight.
pub(crate) fn spelled(time: Time) -> String {
    match Timestamp::from_millisecond(time) {
        Ok(stamp) if time % DAY == 0 => stamp.strftime("%Y-%m-%d").to_string(),
        Ok(stamp) => stamp.strftime("%Y-%m-%d %H:%M:%S%.f").to_string(),
        Err(_) => time.to_string(),
    }
}

/// A date with an optional time and zone. `day_first` settles the likes of `01/02/2024`.
pub(crate) fn parse(word: &str, day_first: bool) -> Option<Time> {
    let mut rest = Scanner(word.as_bytes());
    let date = rest.date(day_first)?;
    if rest.0.is_empty() {
        return Some(date);
    }
    rest.take(b",");
    rest.take(b"T ")?;
    let clock = rest.clock()?;
    let offset = rest.offset()?;
    rest.0.is_empty().then_some(date + clock - offset)
}

/// Whether some word starts as `1/2/24` does, so that the order of day and month may matter.
pub(crate) fn may_be_ambiguous(text: &Text) -> bool {
    let starts_short = |word: &str| word.bytes().take(3).any(|b| b == b'/' || b == b'-');
    let mut words = text
        .words
        .iter()
        .filter(|word| !is_missing(word))
        .peekable();
    // A column that starts with no date at all need not be read to its end.
    let is_date = |word: &&str| parse(word, true).is_some() || parse(word, false).is_some();
    words.peek().is_some_and(is_date) && words.any(starts_short)
}

/// The instant that a number stands for.
pub(crate) fn decode(number: f64, coding: &Coding) -> Option<Time> {
    let whole = number as i64;
    match coding {
        Coding::YearMonthDay if (1e7..3e7).contains(&number) && number.fract() == 0.0 => {
            midnight(whole / 10_000, whole / 100 % 100, whole % 100)
        }
        Coding::UnixSeconds if number.abs() < 1e11 => Some((number * 1e3).round() as Time),
        Coding::UnixMilliseconds if number.abs() < 1e14 => Some(whole),
        _ => None,
    }
}

fn midnight(year: i64, month: i64, day: i64) -> Option<Time> {
    let (month, day) = (month.try_into().ok()?, day.try_into().ok()?);
    let date = Date::new(year.try_into().ok()?, month, day).ok()?;
    Some(date.duration_since(Date::constant(1970, 1, 1)).as_secs() * 1000)
}

struct Scanner<'a>(&'a [u8]);

impl<'a> Scanner<'a> {
    fn take(&mut self, any_of: &[u8]) -> Option<u8> {
        let (&first, rest) = self.0.split_first().filter(|(b, _)| any_of.contains(b))?;
        self.0 = rest;
        Some(first)
    }

    fn run(&mut self, test: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (run, rest) = self
            .0
            .split_at(self.0.iter().take_while(|b| test(b)).count());
        self.0 = rest;
        run
    }

    /// A number of up to four digits, and how many it has.
    fn number(&mut self) -> Option<(i64, usize)> {
        let digits = self.run(u8::is_ascii_digit);
        (1..=4)
            .contains(&digits.len())
            .then(|| (value(digits), digits.len()))
    }

    fn two_digits(&mut self, below: i64) -> Option<i64> {
        let (number, digits) = self.number()?;
        (digits == 2 && number < below).then_some(number)
    }

    fn year(&mut self) -> Option<i64> {
        match self.number()? {
            (year, 4) => Some(year),
            // As POSIX has it.
            (year, 2) => Some(year + if year < 69 { 2000 } else { 1900 }),
            _ => None,
        }
    }

    fn month_name(&mut self) -> Option<i64> {
        let name = self.run(u8::is_ascii_alphabetic);
        let starts = |month: &&str| {
            let start = month.as_bytes().get(..name.len());
            name.len() >= 3 && start.is_some_and(|start| start.eq_ignore_ascii_case(name))
        };
        Some(MONTHS.iter().position(starts)? as i64 + 1)
    }

    fn gap(&mut self) {
        self.run(|b| b" ,.-/".contains(b));
    }

    fn ordinal(&mut self) {
        if let [b's', b't', rest @ ..] | [b'n' | b'r', b'd', rest @ ..] | [b't', b'h', rest @ ..] =
            self.0
        {
            self.0 = rest;
        }
    }

    fn date(&mut self, day_first: bool) -> Option<Time> {
        if self.0.first()?.is_ascii_alphabetic() {
            let month = self.month_name()?;
            self.gap();
            let (day, _) = self.number()?;
            self.ordinal();
            self.gap();
            return midnight(self.year()?, month, day);
        }
        let (first, digits) = self.number()?;
        self.ordinal();
        let mark = self.take(b"-/.");
        self.take(b" ");
        if self.0.first()?.is_ascii_alphabetic() {
            let month = self.month_name()?;
            self.gap();
            return match digits {
                4 => midnight(first, month, self.number()?.0),
                _ => midnight(self.year()?, month, first),
            };
        }
        let (second, _) = self.number()?;
        let mark = self.take(&[mark?])?;
        self.take(b" ");
        match digits {
            4 => midnight(first, second, self.number()?.0),
            3 => None,
            // With points the day always comes first.
            _ if day_first || mark == b'.' => midnight(self.year()?, second, first),
            _ => midnight(self.year()?, first, second),
        }
    }

    fn clock(&mut self) -> Option<Time> {
        let (mut hour, _) = self.number()?;
        self.take(b":")?;
        let minute = self.two_digits(60)?;
        let (mut second, mut milli) = (0, 0);
        if self.take(b":").is_some() {
            second = self.two_digits(61)?.min(59);
            if self.take(b".,").is_some() {
                let digits = self.run(u8::is_ascii_digit);
                let kept = &digits[..digits.len().min(3)];
                milli = value(kept) * 10i64.pow(3 - kept.len() as u32);
            }
        }
        self.take(b" ");
        if let Some(half) = self.take(b"aApP") {
            self.take(b"mM").filter(|_| (1..=12).contains(&hour))?;
            hour = hour % 12 + if b"pP".contains(&half) { 12 } else { 0 };
            self.take(b" ");
        }
        (hour < 24).then_some(((hour * 60 + minute) * 60 + second) * 1000 + milli)
    }

    fn offset(&mut self) -> Option<Time> {
        if !matches!(
            self.run(u8::is_ascii_alphabetic),
            b"" | b"Z" | b"z" | b"UTC" | b"GMT"
        ) {
            return None;
        }
        let Some(sign) = self.take(b"+-") else {
            return Some(0);
        };
        let (hours, minutes) = match self.number()? {
            (both, 4) => (both / 100, both % 100),
            (hours, _) if self.take(b":").is_some() => (hours, self.two_digits(60)?),
            (hours, _) => (hours, 0),
        };
        let offset = (hours * 60 + minutes) * 60_000;
        (hours < 24 && minutes < 60).then_some(if sign == b'-' { -offset } else { offset })
    }
}

fn value(digits: &[u8]) -> i64 {
    digits.iter().fold(0, |n, d| n * 10 + i64::from(d - b'0'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_day() {
        let words = "2024-03-05|2024/3/5|05.03.2024|5.3.24|3/5/2024|5 March 2024|05-Mar-24|\
            Mar 5, 2024|March 5th, 2024|5MAR2024|2024-03-05T00:00:00Z|2024-03-05 01:30+01:30|\
            2024-03-04 19:00:00.0004 -0500|3/5/24 12:00 AM|2024-03-05 00:00:00 UTC";
        for word in words.split('|') {
            assert_eq!(
                parse(word, false).map(spelled).unwrap(),
                "2024-03-05",
                "{word}"
            );
        }
        assert_eq!(parse("5/3/2024", true), parse("2024-03-05", false));
    }

    #[test]
    fn near_misses_are_no_dates() {
        for word in [
            "2023-02-29",
            "1.2.3",
            "2024-03",
            "2024-03-05 25:00",
            "May",
            "2024-03-05 1:00 EST",
        ] {
            assert_eq!(parse(word, false), None, "{word}");
        }
    }

    #[test]
    fn iso_agrees_with_jiff() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let time = rng.i64(-5_000_000_000_000..5_000_000_000_000);
            let stamp = Timestamp::from_millisecond(time).unwrap();
            assert_eq!(parse(&stamp.to_string(), false), Some(time));
            assert_eq!(parse(&spelled(time), true), Some(time));
        }
    }
}
