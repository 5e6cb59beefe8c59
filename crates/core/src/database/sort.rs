//! The elements of one table, with their ids and attribute values.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::datalog::number;
use crate::{BitSet, Condition, Element, Kind, Measure, NEVER, Time};

/// A null category code, and the parent of a null or dangling foreign key.
pub const NULL: u32 = u32::MAX;

/// The values of one attribute, a row each.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// Numbers; NaN is null. An infinite one is past every threshold, and in no sum or mean.
    Number(Vec<f64>),
    /// Categories.
    Category {
        /// An index into `names`, or [`NULL`].
        codes: Vec<u32>,
        /// The distinct values, sorted.
        names: Vec<String>,
    },
    /// Instants; [`NEVER`] is null.
    Time(Vec<Time>),
}

impl Values {
    /// The type of the values.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Number(_) => Kind::Number,
            Self::Category { .. } => Kind::Category,
            Self::Time(_) => Kind::Time,
        }
    }

    /// The instants, if the values are times.
    pub fn times(&self) -> Option<&[Time]> {
        match self {
            Self::Time(times) => Some(times),
            _ => None,
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Number(numbers) => numbers.len(),
            Self::Category { codes, .. } => codes.len(),
            Self::Time(times) => times.len(),
        }
    }

    /// Whether `row` has no value.
    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        match self {
            Self::Number(numbers) => numbers[row].is_nan(),
            Self::Category { codes, .. } => codes[row] == NULL,
            Self::Time(times) => times[row] == NEVER,
        }
    }

    /// The number or instant in `row`; NaN for a null or a category.
    #[inline]
    pub fn number(&self, row: usize) -> f64 {
        match self {
            Self::Number(numbers) => numbers[row],
            Self::Time(times) if times[row] != NEVER => times[row] as f64,
            _ => f64::NAN,
        }
    }

    /// The same as `measure` reads it: of a category its length, or else its code.
    #[inline]
    pub(crate) fn measured(&self, row: usize, measure: &Measure) -> f64 {
        match self {
            Self::Category { codes, names } if codes[row] != NULL => match measure {
                Measure::Length(_) => names[codes[row] as usize].chars().count() as f64,
                _ => codes[row].into(),
            },
            _ => self.number(row),
        }
    }
}

/// The ids of the elements of a sort, stored compactly. Collect it from strings or numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Names(Spelling);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Spelling {
    Counted(u32),
    Numbers(Vec<i64>),
    Text { text: String, ends: Vec<usize> },
}

impl Names {
    /// The ids 1 to `len`.
    pub fn numbered(len: u32) -> Self {
        Self(Spelling::Counted(len))
    }

    /// The number of ids.
    #[inline]
    pub fn len(&self) -> usize {
        match &self.0 {
            Spelling::Counted(len) => *len as usize,
            Spelling::Numbers(numbers) => numbers.len(),
            Spelling::Text { ends, .. } => ends.len(),
        }
    }

    /// Whether there is no id.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The id of `row`.
    pub fn get(&self, row: usize) -> Cow<'_, str> {
        match &self.0 {
            Spelling::Counted(_) => (row + 1).to_string().into(),
            Spelling::Numbers(numbers) => numbers[row].to_string().into(),
            Spelling::Text { text, ends } => {
                let start = row.checked_sub(1).map_or(0, |before| ends[before]);
                text[start..ends[row]].into()
            }
        }
    }
}

impl FromIterator<i64> for Names {
    fn from_iter<I: IntoIterator<Item = i64>>(numbers: I) -> Self {
        Self(Spelling::Numbers(numbers.into_iter().collect()))
    }
}

impl<'a> FromIterator<&'a str> for Names {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        let (mut text, mut ends) = (String::new(), Vec::new());
        for name in names {
            text.push_str(name);
            ends.push(text.len());
        }
        Self(Spelling::Text { text, ends })
    }
}

/// The rows of one table, or all constants of a database of facts.
#[derive(Clone, Debug)]
pub struct Sort {
    pub(super) name: String,
    pub(super) first: Element,
    pub(super) ids: Arc<Names>,
    pub(super) attributes: Vec<(String, Arc<Values>)>,
    pub(super) constants: Option<Arc<Constants>>,
}

/// What conditions test of the constants of facts. Each is worked out when it is first asked for.
#[derive(Debug, Default)]
pub(super) struct Constants {
    names: OnceLock<Values>,
    numbers: OnceLock<Values>,
    /// The constants that have neither.
    things: Option<BitSet>,
}

impl Sort {
    pub(super) fn of_constants(ids: Names) -> Self {
        Self {
            name: String::new(),
            first: 0,
            ids: ids.into(),
            attributes: Vec::new(),
            constants: Some(Arc::default()),
        }
    }

    /// The `ids` may repeat.
    pub(crate) fn of_typed_constants(ids: Names, things: BitSet) -> Self {
        let constants = Constants {
            things: Some(things),
            ..Constants::default()
        };
        Self {
            constants: Some(constants.into()),
            ..Self::of_constants(ids)
        }
    }

    #[inline]
    pub(super) fn of_constant(&self, column: &str) -> Option<&Values> {
        let constants = self.constants.as_deref()?;
        let all = || {
            let is_thing = |row| constants.things.as_ref().is_some_and(|it| it.contains(row));
            (0..self.ids.len()).map(move |row| (!is_thing(row)).then(|| self.ids.get(row)))
        };
        let numbers = || {
            let value = |name: Option<Cow<'_, str>>| number(&name?);
            Values::Number(all().map(|it| value(it).unwrap_or(f64::NAN)).collect())
        };
        let categories = || {
            let mut names: Vec<String> = all().flatten().map(Into::into).collect();
            names.sort();
            names.dedup();
            let code = |name: Cow<'_, str>| names.partition_point(|it| **it < *name) as u32;
            let codes = all().map(|name| name.map_or(NULL, code)).collect();
            Values::Category { codes, names }
        };
        match column {
            Condition::NUMBER => Some(constants.numbers.get_or_init(numbers)),
            Condition::NAME => Some(constants.names.get_or_init(categories)),
            _ => None,
        }
    }

    /// The name of the table; empty for facts.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The elements. Row `i` is the element `elements().start + i`.
    #[inline]
    pub fn elements(&self) -> Range<Element> {
        self.first..self.first + self.ids.len() as u32
    }

    /// The row of `element`, if it is of this sort.
    #[inline]
    pub fn row(&self, element: Element) -> Option<usize> {
        self.elements()
            .contains(&element)
            .then(|| (element - self.first) as usize)
    }

    /// The id of `element`, which must be of this sort.
    pub fn id(&self, element: Element) -> Cow<'_, str> {
        self.ids.get((element - self.first) as usize)
    }

    /// The attributes with their names.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &Values)> {
        self.attributes
            .iter()
            .map(|(name, values)| (name.as_str(), &**values))
    }

    /// The attribute of that name. Constants have their [name](Condition::NAME) and
    /// [number](Condition::NUMBER).
    pub fn values(&self, column: &str) -> Option<&Values> {
        self.attributes()
            .find(|(name, _)| *name == column)
            .map(|(_, values)| values)
            .or_else(|| self.of_constant(column))
    }
}
