//! Times as text: a date in one of the [`FORMATS`], and perhaps a time of day and a zone.

use jiff::civil::{self, DateTime};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use relsep_core::{Period, Time};

use super::DAY;
use super::instant::instant;
use crate::raw::Text;
use crate::value::missing::is_missing;

/// The latest year that two digits stand for, as POSIX has it.
pub(crate) const LAST_YEAR: i16 = 2068;

const MONTH: Option<Period> = Some(Period::Months(1));

const QUARTER: Option<Period> = Some(Period::Months(3));

const WEEK: Option<Period> = Some(Period::Milliseconds(7 * DAY));

/// Each [shape](shape) of a date with its format, and the period that it names unless that is a day.
/// A format is for the parts with spaces between them and a 1 after them.
const FORMATS: [(&str, &str, Option<Period>); 18] = [
    ("Ynn", "%Y %m %d 1", None),
    ("nnY", "%m %d %Y 1", None),
    ("nnn", "%m %d %y 1", None),
    ("nbY", "%d %b %Y 1", None),
    ("nbn", "%d %b %y 1", None),
    ("bnY", "%b %d %Y 1", None),
    ("bnn", "%b %d %y 1", None),
    ("Ybn", "%Y %b %d 1", None),
    ("8", "%Y%m%d 1", None),
    ("Yn", "%Y %m %d", MONTH),
    ("nY", "%m %Y %d", MONTH),
    ("Yb", "%Y %b %d", MONTH),
    ("bY", "%b %Y %d", MONTH),
    ("Ymn", "%Y m %m %d", MONTH),
    ("Yqn", "%Y q %m %d", QUARTER),
    ("qnY", "q %m %Y %d", QUARTER),
    ("Ywn", "%G w %V %u", WEEK),
    ("Ywnn", "%G w %V %u 1", None),
];

/// The bytes of a time. None is shorter than `1/2/24` or `2024Q1`.
const LENGTHS: std::ops::RangeInclusive<usize> = 6..=80;

const CLOCKS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%H.%M.%S%.f", "%H%M%S"];

/// The abbreviations of mail and of most logs, with their offsets in minutes. IST has three.
const ZONES: [(&[&str], i16); 18] = [
    (&["", "Z", "UT", "UTC", "GMT", "WET"], 0),
    (&["CET", "BST", "WEST"], 60),
    (&["CEST", "EET", "SAST"], 120),
    (&["EEST", "MSK"], 180),
    (&["HKT", "SGT", "AWST"], 480),
    (&["JST", "KST"], 540),
    (&["AEST"], 600),
    (&["AEDT"], 660),
    (&["NZST"], 720),
    (&["NZDT"], 780),
    (&["BRT"], -180),
    (&["EDT"], -240),
    (&["EST", "CDT"], -300),
    (&["CST", "MDT"], -360),
    (&["MST", "PDT"], -420),
    (&["PST", "AKDT"], -480),
    (&["AKST"], -540),
    (&["HST"], -600),
];

const MONTHS: &str =
    "january february march april may june july august september october november december";

const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";

/// A time, and what its spelling says besides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Written {
    pub(crate) time: Time,
    /// What it stands for, if it is a date or longer, or midnight in its own zone.
    pub(crate) period: Option<Period>,
    pub(crate) has_short_year: bool,
}

/// The instant. `day_first` settles the likes of `01/02/2024`.
pub(crate) fn parse(word: &str, day_first: bool) -> Option<Time> {
    Some(read(word, day_first, LAST_YEAR)?.time)
}

/// The same, where two digits stand for a year up to `last_year`.
pub(crate) fn read(word: &str, day_first: bool, last_year: i16) -> Option<Written> {
    let written = |clock: DateTime, time, period: Option<Period>, has_short_year| {
        let day = (clock.time() == civil::Time::midnight()).then_some(Period::Milliseconds(DAY));
        Some(Written {
            time,
            period: period.or(day),
            has_short_year,
        })
    };
    if let [_, _, _, _, b'-', _, _, b'-', ..] = word.as_bytes()
        && let Ok(iso) = Pieces::parse(word)
        && (iso.offset().is_some() || iso.time_zone_annotation().is_none())
    {
        let clock = iso.date().to_datetime(iso.time().unwrap_or_default());
        let offset = iso.to_numeric_offset().map_or(0, |offset| offset.seconds());
        return written(
            clock,
            instant(clock) - 1000 * Time::from(offset),
            None,
            false,
        );
    } else if !LENGTHS.contains(&word.len()) || !word.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (date, time, zone) = split(word)?;
    let mut parts: Vec<String> = runs(date).filter_map(part).collect();
    // ctime and its like put the year last.
    let year = zone
        .rsplit(' ')
        .next()
        .filter(|last| parts.len() == 2 && shape(last) == 'Y');
    parts.extend(year.map(String::from));
    let zone = zone[..zone.len() - year.map_or(0, str::len)].trim();

    let shapes: String = parts.iter().map(|part| shape(part)).collect();
    let &(_, format, period) = FORMATS.iter().find(|format| format.0 == shapes)?;
    let is_numeric = shapes.starts_with("nn");
    // With points the day always comes first.
    if is_numeric && (day_first || date.contains('.')) {
        parts.swap(0, 1);
    }
    let mut day = BrokenDownTime::parse(format, parts.join(" ") + " 1")
        .ok()?
        .to_date()
        .ok()?;
    let has_short_year = format.contains("%y");
    if has_short_year {
        let year = last_year - (last_year - day.year()).rem_euclid(100);
        day = day
            .with()
            .year(year)
            .build()
            .ok()
            .filter(|_| parts[2].len() == 2)?;
    }
    if period == QUARTER {
        day = day.with().month(3 * day.month() - 2).build().ok()?;
    }
    // Codes and numbers have such shapes too.
    let marks = || date.matches(['-', '/', '.']).count();
    let is_plain = match &*shapes {
        "Ynn" | "nnY" | "nnn" => marks() >= 2 || !date.is_ascii(),
        "Yn" | "nY" => date.len() == 7 && date.contains(['-', '/']),
        "8" => time.is_some(),
        _ => true,
    };
    if !is_plain || (period.is_some() && (time.is_some() || !(1900..2100).contains(&day.year()))) {
        return None;
    }
    let clock = day.to_datetime(time.unwrap_or_default());
    written(
        clock,
        instant(clock) - 1000 * offset(zone, clock)?,
        period,
        has_short_year,
    )
}

/// The date, the time of day, and what follows that.
fn split(word: &str) -> Option<(&str, Option<civil::Time>, &str)> {
    let bytes = word.as_bytes();
    let starts = (6..word.len())
        .filter(|&at| b" T:_".contains(&bytes[at - 1]) && bytes[at].is_ascii_digit());
    for at in starts {
        let digits = bytes[at..]
            .iter()
            .take_while(|b| b.is_ascii_digit())
            .count();
        // A clock has a mark after its hour, or else six digits.
        let formats = match (digits, bytes.get(at + digits)) {
            (1 | 2, Some(b':')) => &CLOCKS[..2],
            (1 | 2, Some(b'.')) if runs(&word[..at]).count() >= 3 => &CLOCKS[2..3],
            (6, _) => &CLOCKS[3..],
            _ => continue,
        };
        let parsed = formats
            .iter()
            .find_map(|f| BrokenDownTime::parse_prefix(f, &word[at..]).ok());
        let (clock, len) = parsed?;
        let (mut time, mut rest) = (clock.to_time().ok()?, word[at + len..].trim_start());
        if let Some(half) = ["AM", "PM"].iter().position(|half| {
            rest.split(' ')
                .next()
                .is_some_and(|word| word.eq_ignore_ascii_case(half))
        }) {
            let hour = (1..=12)
                .contains(&time.hour())
                .then_some(time.hour() % 12)?;
            (time, rest) = (
                time.with().hour(hour + 12 * half as i8).build().ok()?,
                &rest[2..],
            );
        }
        return Some((&word[..at], Some(time), rest.trim()));
    }
    Some((word, None, ""))
}

fn starts_with(text: &str, start: &str) -> bool {
    text.get(..start.len())
        .is_some_and(|own| own.eq_ignore_ascii_case(start))
}

/// The runs of digits and of letters. What Chinese and Japanese put between them counts as a mark.
fn runs(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split([' ', ',', '.', '-', '/', ':', '_', '\'', '年', '月', '日']);
    pieces.flat_map(|mut piece| {
        std::iter::from_fn(move || {
            let digits = piece.chars().next()?.is_ascii_digit();
            let end = piece.find(|c: char| c.is_ascii_digit() != digits);
            let run;
            (run, piece) = piece.split_at(end.unwrap_or(piece.len()));
            Some(run)
        })
    })
}

/// A run as a format takes it, unless it says nothing of the date.
fn part(run: &str) -> Option<String> {
    let abridges =
        |names: &str| run.len() >= 3 && names.split(' ').any(|name| starts_with(name, run));
    let fillers = ["st", "nd", "rd", "th", "of", "at", "t"];
    if abridges(WEEKDAYS)
        || fillers
            .iter()
            .any(|filler| run.eq_ignore_ascii_case(filler))
    {
        return None;
    }
    Some(if abridges(MONTHS) { &run[..3] } else { run }.to_ascii_lowercase())
}

/// `n` for one or two digits, `Y` for four, `8` for eight, `b` for a name, and a lone letter itself.
fn shape(part: &str) -> char {
    match (part.bytes().all(|b| b.is_ascii_digit()), part.as_bytes()) {
        (true, [_] | [_, _]) => 'n',
        (true, [_, _, _, _]) => 'Y',
        (true, digits) if digits.len() == 8 => '8',
        (false, [letter @ (b'q' | b'w' | b'm')]) => char::from(*letter),
        (false, [_, _, _]) => 'b',
        _ => '?',
    }
}

/// The seconds by which a clock in that zone is ahead of UTC.
fn offset(zone: &str, clock: DateTime) -> Option<Time> {
    // Mail and JavaScript add the zone's name in brackets.
    let zone = zone.split(" (").next()?.trim_matches(['[', ']']);
    if zone.contains('/') {
        let instant = TimeZone::get(zone).ok()?.to_zoned(clock).ok()?;
        return Some(instant.offset().seconds().into());
    }
    let (name, signed) = zone.split_at(zone.find(['+', '-']).unwrap_or(zone.len()));
    let is_it = |known: &&str| known.eq_ignore_ascii_case(name.trim());
    let &(_, named) = ZONES.iter().find(|(names, _)| names.iter().any(is_it))?;
    let Some(signed) = signed.split(' ').next().filter(|signed| !signed.is_empty()) else {
        return Some(60 * Time::from(named));
    };
    let number: Time = signed.replace(':', "").parse().ok()?;
    let (hours, minutes) = if signed.len() <= 3 {
        (number, 0)
    } else {
        (number / 100, number % 100)
    };
    (named == 0 && hours.abs() < 24 && minutes.abs() < 60).then_some(3600 * hours + 60 * minutes)
}

/// Whether most words of a column look like dates.
pub(crate) fn resembles(text: &Text) -> bool {
    let words = || text.words.iter().filter(|word| !is_missing(word));
    // A column with no such word among its first is spared the rest.
    words().take(1000).any(looks_like)
        && 2 * words().filter(|word| looks_like(word)).count() > words().count()
}

/// Whether the word has the digits of a date, though it may be in no known format or language.
fn looks_like(word: &str) -> bool {
    if word.len() > 60 {
        return false;
    }
    let numbers = || runs(word).filter(|run| run.starts_with(|c: char| c.is_ascii_digit()));
    let is_year = |run: &str| run.len() == 4 && (run.starts_with("19") || run.starts_with("20"));
    let years = numbers().filter(|run| is_year(run)).count();
    let short = numbers().take(3).filter(|run| run.len() <= 2).count();
    let is_dotted = word.matches(['/', '-']).count() >= 2 && short == 3;
    (years == 1 && short >= 1 && runs(word).count() >= 3) || is_dotted
}

/// Whether some word starts as `1/2/24` does, so that the order of day and month may matter.
pub(crate) fn may_be_ambiguous(text: &Text) -> bool {
    let starts_short = |word: &str| {
        let date = word.trim_start_matches(|c: char| !c.is_ascii_digit());
        date.bytes().take(3).any(|b| b == b'/' || b == b'-')
    };
    let mut words = text
        .words
        .iter()
        .filter(|word| !is_missing(word))
        .peekable();
    // A column that starts with no date at all need not be read to its end.
    let is_date = |word: &&str| parse(word, true).is_some() || parse(word, false).is_some();
    words.peek().is_some_and(is_date) && words.any(starts_short)
}

#[cfg(test)]
mod tests {
    use super::super::spelled;
    use super::*;

    #[test]
    fn spellings_of_one_instant() {
        let words = "2024-03-05|2024/3/5|05.03.2024|5.3.24|5. 3. 2024|3/5/2024|5 March 2024|05-Mar-24|\
            Mar 5, 2024|March 5th, 2024|5MAR2024|2024-03-05T00:00:00Z|2024-03-05 01:30+01:30|\
            2024-03-04 19:00:00.0004 -0500|3/5/24 12:00 AM|2024-03-05 00:00:00 UTC|\
            Tuesday, March 05, 2024|5th of March 2024|Mon, 04 Mar 2024 19:00:00 -0500 (EST)|\
            Mon, 4 Mar 2024 16:00:00 PST|05-MAR-24 12.00.00.000000000 AM|2024年3月5日|2024-W10-2|\
            04-MAR-24 07.00.00.000000 PM -05:00|Tue Mar  5 00:00:00 2024|20240305T000000Z|\
            Tue Mar 05 01:00:00 CET 2024|Tue Mar 05 00:00:00 +0000 2024|05MAR2024:00:00:00|\
            05/Mar/2024:02:00:00 +0200|Tue Mar 05 2024 01:00:00 GMT+0100 (Central European Time)|\
            March 4, 2024 at 7:00 pm EST|2024-03-04 19:00:00 America/New_York|2024-03-05 2:00+02|\
            2024-03-05T01:00:00+01:00[Europe/Paris]|2024-03-05 01:00:00 +0100 CET|2024-03-05 00:00:00,000";
        for word in words.split('|') {
            assert_eq!(
                parse(word, false).map(spelled).as_deref(),
                Some("2024-03-05"),
                "{word}"
            );
        }
        assert_eq!(parse("5/3/2024", true), parse("2024-03-05", false));
        assert!(parse("9999-12-31 23:59:59", false).is_some());
    }

    #[test]
    fn periods_start_on_their_first_day() {
        let months = "2024-07|2024/07|07/2024|Jul 2024|July-2024|2024M07"
            .split('|')
            .map(|w| (w, MONTH));
        let quarters = "2024-Q3|2024Q3|Q3 2024"
            .split('|')
            .map(|word| (word, QUARTER));
        for (word, period) in months.chain(quarters).chain([("2024-W27", WEEK)]) {
            let written = read(word, false, LAST_YEAR).expect(word);
            assert_eq!(
                (&*spelled(written.time), written.period),
                ("2024-07-01", period),
                "{word}"
            );
        }
    }

    #[test]
    fn near_misses_are_no_dates() {
        let words = "2023-02-29|1.2.3|2024-13|2024.10|1001-01|2024-Q5|2024-03-05 25:00|May|May 5|\
            2024-03-05 1:00 IST|20240305|10 11 12|12:30:00|2024-03-05 13:00 PM|5 Mai 2024|1-2-3";
        for word in words.split('|') {
            assert_eq!(parse(word, false), None, "{word}");
        }
        assert!(["5 Mai 2024", "2024-03-05 1:00 IST", "24-13-40"].map(looks_like) == [true; 3]);
        assert!(["INV-2024-0001", "1:38.109", "Model 2024"].map(looks_like) == [false; 3]);
    }

    #[test]
    fn iso_agrees_with_jiff() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let time = rng.i64(-5_000_000_000_000..5_000_000_000_000);
            let stamp = jiff::Timestamp::from_millisecond(time).unwrap();
            assert_eq!(parse(&stamp.to_string(), false), Some(time));
            assert_eq!(parse(&spelled(time), true), Some(time));
            assert_eq!(parse(&spelled(time).replace('-', "/"), true), Some(time));
        }
    }

    #[test]
    fn no_text_panics() {
        let pieces = [
            "2024",
            "03",
            "5",
            "-",
            "/",
            ":",
            " ",
            ".",
            "T",
            "Mar",
            "é",
            "PM",
            "+",
            "Q",
            "年",
            "(",
            "99999999999999999999",
        ];
        let mut rng = fastrand::Rng::with_seed(2);
        let mut word = || {
            (0..rng.usize(1..12))
                .map(|_| pieces[rng.usize(..pieces.len())])
                .collect()
        };
        let read = |word: String| (looks_like(&word), parse(&word, true)).1;
        assert!((0..50_000).filter_map(|_| read(word())).count() > 10);
    }
}
