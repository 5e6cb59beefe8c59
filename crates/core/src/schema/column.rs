//! One attribute: its type, how the source writes it, and when its values are known.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Period, Time};

/// An attribute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Column {
    /// The name, as the source spells it.
    pub name: String,
    /// What people call it, if that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The type of its values.
    pub kind: Kind,
    /// How the source writes them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub coding: Coding,
    /// How to read text that could be read in two ways.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spelling: Spelling,
    /// Instants that the source writes in place of a null, such as the first of January 1900.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<i64>,
    /// Words that the source writes in place of a null, beside the usual ones such as `NA`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blanks: Vec<String>,
    /// Finite numbers that are codes and no quantities, such as -999. A condition sees them, but
    /// no sum, mean or extreme does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub special: Vec<f64>,
    /// The unit or currency that is written beside each number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// The categories of training, each with its rows. A word that is one of them in another letter
    /// case is read as that one, unless it could be two.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub categories: BTreeMap<String, u32>,
    /// The period that each time stands for. It has passed only when that period has ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period: Option<Period>,
    /// A time column of the same table, perhaps this one. Under a cutoff the value is null until
    /// that time has passed, and if that time is null.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_at: Option<String>,
    /// The values that it has while that time is null, such as `open`, if a question reads it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub initial: Vec<String>,
    /// Whether no learnt feature may test it, as it names the groups of the examples or is only
    /// read for its times or for a question.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
}

impl Eq for Column {}

/// How a source writes the values of an attribute, where its [`Kind`] does not say it all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Coding {
    /// A number as a number, a category as text, a time as a date or timestamp.
    #[default]
    Plain,
    /// Categories that are numbers, so that `7`, `7.0` and the text `7` are the category `7`.
    Numbers,
    /// Two categories, named here: the first for any of [`Coding::FALSE`], the second for any of
    /// [`Coding::TRUE`], in any letter case.
    Truth([String; 2]),
    /// Categories that are free text, of which only the words and the length count.
    Text,
    /// Numbers of hours that are written as a time of day: `14:30` is 14.5.
    TimeOfDay,
    /// Years, such as 2024.
    Year,
    /// Months as whole numbers such as 202401.
    YearMonth,
    /// Dates as whole numbers such as 20240131.
    YearMonthDay,
    /// Times as whole numbers such as 20240131143000.
    YearMonthDayTime,
    /// Times as seconds since 1970 began in UTC.
    UnixSeconds,
    /// The same in milliseconds.
    UnixMilliseconds,
    /// The same in microseconds.
    UnixMicroseconds,
    /// The same in nanoseconds.
    UnixNanoseconds,
    /// Days as spreadsheets count them: 45292 is the first of January 2024.
    SerialDays,
    /// Julian days, as SQLite has them.
    JulianDays,
    /// Steps of no stated length. Each counts as a day.
    Steps,
    /// Steps of this many milliseconds, which are negative for a count backwards.
    Units(Time),
}

/// What settles the text of a column where a lone value could be read in two ways.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Spelling {
    /// Whether the day comes first in `01/02/2024`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub day_first: Option<bool>,
    /// The latest year that two digits can stand for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_year: Option<i16>,
    /// Whether the decimal mark is a comma.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comma: Option<bool>,
    /// Whether all numbers were whole, so that `2.301` may well be in the thousands.
    #[serde(skip_serializing_if = "is_default")]
    pub whole: bool,
}

/// The type of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// Ordered, and fit to be summed.
    Number,
    /// Compared for equality alone.
    Category,
    /// An instant.
    Time,
}

impl Column {
    /// An attribute of that name and type.
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self {
            name: name.into(),
            label: None,
            kind,
            coding: Coding::Plain,
            spelling: Spelling::default(),
            missing: Vec::new(),
            blanks: Vec::new(),
            special: Vec::new(),
            unit: None,
            categories: BTreeMap::new(),
            period: None,
            known_at: None,
            initial: Vec::new(),
            hidden: false,
        }
    }

    /// The word without regard to letter case, letter by letter.
    pub fn caseless(word: &str) -> String {
        let lower = |letter: char| match (letter, letter.to_lowercase()) {
            ('ς', _) => 'σ',
            (_, mut lower) if lower.len() == 1 => lower.next().unwrap_or(letter),
            _ => letter,
        };
        word.chars().map(lower).collect()
    }

    /// The categories that are known in any letter case, by their [`caseless`](Self::caseless) forms.
    pub fn caseless_categories(&self) -> BTreeMap<String, &str> {
        let mut found = BTreeMap::new();
        for name in (self.categories.keys()).filter(|_| self.coding == Coding::Plain) {
            let entry = found.entry(Self::caseless(name));
            entry
                .and_modify(|only| *only = None)
                .or_insert(Some(&**name));
        }
        let alone = |(form, only): (_, Option<_>)| Some((form, only?));
        found.into_iter().filter_map(alone).collect()
    }
}

impl Coding {
    /// The spellings of false, in lower case.
    pub const FALSE: &[&str] = &["no", "false", "0", "n", "f", "0.0"];
    /// The spellings of true, in lower case.
    pub const TRUE: &[&str] = &["yes", "true", "1", "y", "t", "1.0"];

    /// For times that are a count of something: the count at which 1970 began, and the
    /// milliseconds in one.
    pub fn scale(&self) -> Option<(f64, f64)> {
        let day = crate::DAY as f64;
        Some(match self {
            Self::UnixSeconds => (0.0, 1e3),
            Self::UnixMilliseconds => (0.0, 1.0),
            Self::UnixMicroseconds => (0.0, 1e-3),
            Self::UnixNanoseconds => (0.0, 1e-6),
            Self::SerialDays => (25_569.0, day),
            Self::JulianDays => (2_440_587.5, day),
            Self::Steps => (0.0, day),
            Self::Units(length) => (0.0, *length as f64),
            _ => return None,
        })
    }

    /// Whether times are steps, which no calendar places.
    pub fn is_steps(&self) -> bool {
        matches!(self, Self::Steps | Self::Units(_))
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
