//! Tests on one attribute of one row.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{DAY, Kind, Time, YEAR};

/// A test on an attribute: a unary relation on the rows of `table`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Condition {
    /// The table of the row.
    pub table: String,
    /// The attribute.
    pub column: String,
    /// What its value must be.
    pub test: Test,
}

/// What a value must be. As in SQL, a null passes [`Null`](Self::Null) and nothing else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Test {
    /// One of these categories.
    In(Vec<String>),
    /// None of these categories.
    NotIn(Vec<String>),
    /// A number no smaller than this.
    AtLeast(f64),
    /// A number smaller than this.
    Below(f64),
    /// This instant or a later one.
    Since(Time),
    /// An earlier instant.
    Before(Time),
    /// No value.
    Null,
    /// Any value.
    NotNull,
}

impl Condition {
    /// The condition that `table.column` passes `test`.
    pub fn new(table: impl Into<String>, column: impl Into<String>, test: Test) -> Self {
        Self {
            table: table.into(),
            column: column.into(),
            test,
        }
    }
}

impl Test {
    /// The type of attribute that the test applies to, unless it applies to all.
    pub(crate) fn kind(&self) -> Option<Kind> {
        match self {
            Self::In(_) | Self::NotIn(_) => Some(Kind::Category),
            Self::AtLeast(_) | Self::Below(_) => Some(Kind::Number),
            Self::Since(_) | Self::Before(_) => Some(Kind::Time),
            Self::Null | Self::NotNull => None,
        }
    }
}

/// `trans.type = 'credit'`. Different conditions on one column are written differently.
impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{} {}", self.table, self.column, self.test)
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |names: &[String]| {
            let quoted = names
                .iter()
                .map(|name| format!("'{}'", name.replace('\'', "''")));
            quoted.collect::<Vec<_>>().join(", ")
        };
        match self {
            Self::In(names) if names.len() == 1 => write!(f, "= {}", list(names)),
            Self::NotIn(names) if names.len() == 1 => write!(f, "!= {}", list(names)),
            Self::In(names) => write!(f, "in ({})", list(names)),
            Self::NotIn(names) => write!(f, "not in ({})", list(names)),
            Self::AtLeast(bound) => write!(f, ">= {}", number(*bound)),
            Self::Below(bound) => write!(f, "< {}", number(*bound)),
            Self::Since(time) => write!(f, ">= {}", instant(*time)),
            Self::Before(time) => write!(f, "< {}", instant(*time)),
            Self::Null => write!(f, "is missing"),
            Self::NotNull => write!(f, "is not missing"),
        }
    }
}

/// A number with its thousands grouped, unless it may be a year.
pub(super) fn number(value: f64) -> String {
    let plain = value.abs().to_string();
    let (whole, fraction) = plain.split_at(plain.find('.').unwrap_or(plain.len()));
    let may_be_year = (1600.0..2200.0).contains(&value) && fraction.is_empty();
    let mut text = String::from(if value < 0.0 { "-" } else { "" });
    for (at, digit) in whole.char_indices() {
        if at > 0 && (whole.len() - at) % 3 == 0 && !may_be_year {
            text.push(',');
        }
        text.push(digit);
    }
    text + fraction
}

/// Hours as a clock shows them: the first whole second that reaches them.
pub(super) fn time_of_day(hours: f64) -> String {
    let seconds = (hours * 3600.0 - 1e-6).ceil().max(0.0) as u64;
    let clock = format!("{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
    match seconds % 60 {
        0 => clock,
        rest => format!("{clock}:{rest:02}"),
    }
}

/// Milliseconds in the largest unit that divides them, or else in `steps`.
pub(super) fn duration(milliseconds: f64, steps: bool) -> String {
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
fn instant(time: Time) -> String {
    match jiff::Timestamp::from_millisecond(time) {
        Ok(stamp) => stamp.to_string().replace("T00:00:00Z", ""),
        Err(_) => format!("{time} ms"),
    }
}
