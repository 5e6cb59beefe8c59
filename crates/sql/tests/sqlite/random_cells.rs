//! Random values, each in one of the spellings that the reader takes, and a type to store them as.

use fastrand::Rng;
use relsep_core::{Coding, Column, DAY, Kind, NEVER, NULL, Period, Time, Values};

use crate::random_data::{CATEGORIES, CODES, EPOCH, HOUR, LEN, NUMBERS, TEXTS};

/// How one database is stored.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    /// Whether each column has a declared type, which `xtask/engines/column_types.py` names for each engine.
    pub(crate) is_typed: bool,
    pub(crate) keys: Keys,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keys {
    Whole,
    Words,
    Dates,
    Instants,
    Bytes,
    Addresses,
}

pub(crate) struct Cells {
    pub(crate) values: Values,
    pub(crate) texts: Vec<String>,
    pub(crate) stored: &'static str,
}

pub(crate) const BLANK: &str = "not known";
pub(crate) const SPECIAL: f64 = -999.0;

fn any<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

impl Style {
    pub(crate) fn random(rng: &mut Rng) -> Self {
        use Keys::*;
        let is_typed = rng.bool();
        let keys = [Whole, Whole, Words, Dates, Instants, Bytes, Addresses];
        let keys = any(rng, &keys[..if is_typed { keys.len() } else { 3 }]);
        Self { is_typed, keys }
    }

    /// The key of a row; past the last row, one that dangles.
    pub(crate) fn key(self, row: u32, width: usize) -> Vec<String> {
        let first = |number: u32| match self.keys {
            Keys::Whole => number.to_string(),
            Keys::Words if row >= LEN => format!("KEY{}", number % 3 + 1),
            Keys::Words => format!("key{number}"),
            Keys::Dates => format!("2024-01-{:02}", number + 9),
            Keys::Instants => format!(
                "2024-10-27 {number:02}:30:00{}",
                ["", ".25"][number as usize % 2]
            ),
            Keys::Bytes => format!("00FF{number:02X}"),
            Keys::Addresses => format!("10.0.0.{number}"),
        };
        match width {
            2 => vec![first(row / 2), format!("k{}", row % 2)],
            _ => vec![first(row + 1)],
        }
    }

    /// The type of a part of a key. A foreign key need not have its parent's.
    pub(crate) fn key_type(self, rng: &mut Rng, part: usize, is_foreign: bool) -> &'static str {
        let types: &[&str] = match self.keys {
            _ if part > 0 => &["text"],
            Keys::Whole => &["integer", "decimal", "double"],
            Keys::Words => &["caseless", "caseless", "text"],
            Keys::Dates => &["date", "timestamp", "timestamptz"],
            Keys::Instants => &["timestamptz", "timestamp"],
            Keys::Bytes => &["bytes"],
            Keys::Addresses => &["inet", "text"],
        };
        if is_foreign {
            any(rng, types)
        } else {
            types[0]
        }
    }

    pub(crate) fn cells(self, rng: &mut Rng, column: &Column) -> Cells {
        let pick = |_| (rng.u8(..8) > 0).then(|| rng.usize(..120));
        let picks: Vec<_> = (0..LEN).map(pick).collect();
        let (values, spell, stored) = match column.kind {
            Kind::Number => self.numbers(rng, column, &picks),
            Kind::Category => self.categories(rng, column, &picks),
            _ => times(rng, column, &picks),
        };
        let is_text =
            column.kind == Kind::Category && matches!(column.coding, Coding::Plain | Coding::Text);
        let null = match &column.blanks[..] {
            [blank] => blank,
            _ if is_text || self.is_typed => "",
            _ => any(rng, &["", "", "NA", "\\N"]),
        };
        let is_padded = is_text || (!self.is_typed && rng.u8(..4) == 0);
        let pads = ["", "", " ", "\t", "\u{a0}", "\u{2003}"];
        let text = |pick: &Option<usize>| match pick.map(&spell) {
            Some(text) if is_padded => [any(rng, &pads), &text, any(rng, &pads)].concat(),
            text => text.unwrap_or(null.into()),
        };
        let texts = picks.iter().map(text).collect();
        Cells {
            values,
            texts,
            stored,
        }
    }

    fn numbers(self, rng: &mut Rng, column: &Column, picks: &[Option<usize>]) -> Drawn {
        let is_clock = column.coding == Coding::TimeOfDay;
        let stored = any(rng, &["double", "float", "decimal"]);
        let number = move |pick: usize| match (pick / 5, NUMBERS[pick % 5]) {
            (_, ..0.0) if is_clock => 14.5,
            (0 | 1, _) if !is_clock && stored != "decimal" => f64::INFINITY,
            (2, _) if !is_clock && stored != "decimal" => f64::NEG_INFINITY,
            (3..6, _) if !is_clock => SPECIAL,
            (_, number) => number,
        };
        let spell = move |pick: usize| match number(pick) {
            hours if is_clock => {
                let minutes = (hours * 60.0).round() as u32;
                format!(
                    "{}:{:02}{}",
                    minutes / 60,
                    minutes % 60,
                    ["", ":00"][pick % 2]
                )
            }
            number if number.is_infinite() => number
                .to_string()
                .replace("inf", ["inf", "Infinity"][pick % 2]),
            number if pick.is_multiple_of(3) => format!("{number:.2}"),
            number if pick.is_multiple_of(7) && !self.is_typed => format!("{number:e}"),
            number => number.to_string(),
        };
        let numbers = picks.iter().map(|pick| pick.map_or(f64::NAN, number));
        let stored = if is_clock {
            any(rng, &["time", "text"])
        } else {
            stored
        };
        (Values::Number(numbers.collect()), Box::new(spell), stored)
    }

    fn categories(self, rng: &mut Rng, column: &Column, picks: &[Option<usize>]) -> Drawn {
        let named = |names: &[&str]| Values::Category {
            codes: (picks.iter())
                .map(|p| p.map_or(NULL, |p| (p % names.len()) as u32))
                .collect(),
            names: names.iter().map(|&name| name.into()).collect(),
        };
        match column.coding {
            Coding::Plain => {
                let (mut names, known) = (CATEGORIES, column.categories.clone());
                if known.is_empty() {
                    // No test may take this for `plain`.
                    names[3] = "pLAIN";
                }
                let spell = move |pick: usize| match names[pick % 4] {
                    name if pick.is_multiple_of(3) && known.contains_key(name) => {
                        name.to_ascii_uppercase().replace('ö', "Ö")
                    }
                    name => name.into(),
                };
                (
                    named(&names),
                    Box::new(spell),
                    any(rng, &["text", "caseless"]),
                )
            }
            Coding::Text => (
                named(&TEXTS),
                Box::new(|pick| TEXTS[pick % 5].into()),
                any(rng, &["text", "caseless"]),
            ),
            Coding::Numbers => {
                let longer = ["-3.0", "0100", "2.50", "20000000.0"];
                let spell = move |pick: usize| [CODES, longer][pick / 4 % 2][pick % 4].into();
                (
                    named(&CODES),
                    Box::new(spell),
                    any(rng, &["decimal", "double"]),
                )
            }
            _ => {
                let ways = [
                    (["no", "yes"], "text"),
                    (["False", "TRUE"], "boolean"),
                    (["0", "1"], "integer"),
                    (["0.00", "1.00"], "decimal"),
                ];
                let (words, stored) = any(rng, &ways);
                (
                    named(&["no", "yes"]),
                    Box::new(move |pick| words[pick % 2].into()),
                    stored,
                )
            }
        }
    }
}

/// The values, the spelling of each pick, and the type.
type Drawn = (Values, Box<dyn Fn(usize) -> String>, &'static str);

fn times(rng: &mut Rng, column: &Column, picks: &[Option<usize>]) -> Drawn {
    let (column, zoned) = (column.clone(), rng.bool());
    let times = picks
        .iter()
        .map(|pick| pick.map_or(NEVER, |pick| time(&column, pick % 60)));
    let values = Values::Time(times.collect());
    let stored = match column.coding {
        Coding::Plain if zoned => "timestamptz",
        Coding::Plain => "timestamp",
        Coding::UnixSeconds | Coding::SerialDays | Coding::JulianDays => "double",
        _ => "integer",
    };
    (
        values,
        Box::new(move |pick| spell_time(&column, pick % 60, zoned)),
        stored,
    )
}

fn time(column: &Column, pick: usize) -> Time {
    match &column.coding {
        Coding::YearMonthDay => EPOCH + (24 * (pick as Time % 3) - 22) * HOUR,
        Coding::YearMonth => EPOCH + 2 * HOUR + [-59, -30, 1][pick % 3] * DAY,
        // Some are in the month before.
        Coding::Plain if column.period == Some(Period::Months(1)) && pick.is_multiple_of(2) => {
            EPOCH - 31 * DAY
        }
        Coding::Plain | Coding::UnixMilliseconds | Coding::UnixSeconds => {
            EPOCH + (pick % 6) as Time * HOUR + Time::from(pick >= 54)
        }
        _ => EPOCH + (pick % 6) as Time * HOUR,
    }
}

fn spell_time(column: &Column, pick: usize, zoned: bool) -> String {
    let (coding, time) = (&column.coding, time(column, pick));
    let micros = 1000 * time + if pick >= 57 { 900 } else { 0 };
    let stamp = jiff::Timestamp::from_microsecond(micros).unwrap();
    let offset = jiff::tz::offset(pick as i8 % 5 - 2);
    match coding {
        Coding::YearMonthDay => stamp.strftime("%Y%m%d").to_string(),
        Coding::YearMonth => stamp.strftime("%Y%m").to_string(),
        Coding::YearMonthDayTime => stamp.strftime("%Y%m%d%H%M%S").to_string(),
        Coding::UnixNanoseconds => (time * 1_000_000).to_string(),
        _ if coding.scale().is_some() => {
            let (start, unit) = coding.scale().unwrap();
            (start + time as f64 / unit).to_string()
        }
        _ if zoned => {
            let text = stamp.display_with_offset(offset).to_string();
            text[..text.len() - 3].to_owned() + [":00", "00", ""][pick % 3]
        }
        _ => stamp.to_string().replace('T', " ").replace('Z', ""),
    }
}
