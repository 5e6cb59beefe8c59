//! Tests on one attribute of one row.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::numbers::{instant, number};
use crate::datalog::constant;
use crate::{Kind, Time};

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
    /// A text that has any of these words, in any letter case. A word is a longest run of ASCII
    /// letters and digits, and these are in lower case.
    Mentions(Vec<String>),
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
    /// The columns by which a condition on facts, which have no table, tests a constant.
    pub const NAME: &str = "#name";
    /// The value of a constant that is a number.
    pub const NUMBER: &str = "#number";

    /// The condition that a constant of some facts passes `test`.
    pub fn on_constant(test: Test) -> Self {
        match test.kind() {
            Some(Kind::Number) => Self::new("", Self::NUMBER, test),
            _ => Self::new("", Self::NAME, test),
        }
    }

    /// Whether it is about a constant of some facts, and not about a row.
    pub fn is_on_constant(&self) -> bool {
        self.table.is_empty()
    }

    /// The one constant of some facts that passes it, if it names one.
    pub fn constant(&self) -> Option<&str> {
        match &self.test {
            Test::In(names) if self.is_on_constant() && names.len() == 1 => Some(&names[0]),
            _ => None,
        }
    }

    /// A condition on a constant as it stands in a rule: `Y >= 500`.
    pub(super) fn about(&self, term: &str) -> String {
        let list = |names: &[String]| Vec::from_iter(names.iter().map(|it| constant(it))).join(",");
        match &self.test {
            Test::In(names) if names.len() == 1 => format!("{term} = {}", list(names)),
            Test::NotIn(names) if names.len() == 1 => format!("{term} \\= {}", list(names)),
            Test::In(names) => format!("member({term},[{}])", list(names)),
            Test::NotIn(names) => format!("not member({term},[{}])", list(names)),
            Test::AtLeast(bound) => format!("{term} >= {bound}"),
            Test::Below(bound) => format!("{term} < {bound}"),
            Test::NotNull if self.column == Self::NUMBER => format!("number({term})"),
            Test::Null if self.column == Self::NUMBER => format!("not number({term})"),
            test => format!("{term} {test}"),
        }
    }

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
    /// The words of a text, as [`Mentions`](Self::Mentions) sees them but in their own letter case.
    pub fn words(text: &str) -> impl Iterator<Item = &str> {
        let parts = text.split(|c: char| !c.is_ascii_alphanumeric());
        parts.filter(|word| !word.is_empty())
    }

    /// The type of attribute that the test applies to, unless it applies to all.
    pub(crate) fn kind(&self) -> Option<Kind> {
        match self {
            Self::In(_) | Self::NotIn(_) | Self::Mentions(_) => Some(Kind::Category),
            Self::AtLeast(_) | Self::Below(_) => Some(Kind::Number),
            Self::Since(_) | Self::Before(_) => Some(Kind::Time),
            Self::Null | Self::NotNull => None,
        }
    }
}

/// `trans.type = 'credit'`. Different conditions on one column are written differently.
impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_on_constant() {
            true => f.write_str(&self.about("_")),
            false => write!(f, "{}.{} {}", self.table, self.column, self.test),
        }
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
            Self::Mentions(words) => write!(f, "mentions ({})", list(words)),
            Self::AtLeast(bound) => write!(f, ">= {}", number(*bound)),
            Self::Below(bound) => write!(f, "< {}", number(*bound)),
            Self::Since(time) => write!(f, ">= {}", instant(*time)),
            Self::Before(time) => write!(f, "< {}", instant(*time)),
            Self::Null => write!(f, "is missing"),
            Self::NotNull => write!(f, "is not missing"),
        }
    }
}
