//! The columns that need no aggregate: a row's attributes, and those of the rows it refers to.

use std::cell::LazyCell;
use std::sync::Arc;

use relsep_core::{Database, NULL, Relation, Sort, Time, Values};

use super::expand::Lookup;
use super::hop::ENTITY;
use super::lists::renumber;
use crate::Kinds;
use crate::column::{Cells, Column, Path, Source};
use crate::cuts::{self, Unit};
use crate::rule::Rule;

/// A number attribute of a node's rows, ready to be summed.
pub(crate) struct Numbers<'a> {
    pub(super) path: Arc<Path>,
    pub(super) name: &'a str,
    values: Vec<f32>,
    reached: Arc<Reached>,
}

/// The rows of a table that a lookup reaches. A parent's value is binned once for all its children.
struct Reached {
    distinct: Vec<usize>,
    /// For each row of the node, an index into those, or [`NULL`].
    index: Vec<u32>,
}

pub(crate) fn unary_relations(db: &Database) -> impl Iterator<Item = &Relation> {
    let relations = db.relations().iter();
    relations.filter(|r| r.arity() == 1 && r.name() != ENTITY && r.condition().is_none())
}

impl Numbers<'_> {
    #[inline]
    pub(super) fn of(&self, row: usize) -> f32 {
        self.reached.get(row, &self.values, f32::NAN)
    }
}

impl Reached {
    fn new(lookup: &Lookup, sort: &Sort) -> Self {
        let mut index = lookup.elements.clone();
        let elements = renumber(&mut index).into_iter();
        let distinct = elements.map(|e| (e - sort.elements().start) as usize);
        Self {
            distinct: distinct.collect(),
            index,
        }
    }

    fn each<T>(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        self.distinct.iter().map(|&row| value(row)).collect()
    }

    #[inline]
    fn get<T: Copy>(&self, row: usize, values: &[T], null: T) -> T {
        *values.get(self.index[row] as usize).unwrap_or(&null)
    }

    /// From a value for each distinct row to one for each row of the node.
    fn spread<T: Copy>(&self, values: &[T], null: T) -> Vec<T> {
        let rows = 0..self.index.len();
        rows.map(|row| self.get(row, values, null)).collect()
    }

    fn floats(&self, values: &Values) -> Vec<f32> {
        self.each(|row| values.number(row) as f32)
    }

    fn ordered(&self, values: &Values, unit: Unit) -> Cells {
        let values = self.floats(values);
        let of_row = |row| self.get(row, &values, f32::NAN);
        let cuts = cuts::cuts(&values, (self.index.len(), of_row), unit);
        let bins = self.spread(&cuts::bins(&values, &cuts), 0);
        Cells::Ordered { bins, cuts, unit }
    }

    fn categories(&self, codes: &[u32], names: &[String]) -> Cells {
        let mut codes = self.each(|row| codes[row]);
        let present = renumber(&mut codes).into_iter();
        (codes.iter_mut()).for_each(|code| *code = code.wrapping_add(1));
        Cells::Category {
            codes: self.spread(&codes, 0),
            names: present.map(|code| names[code as usize].clone()).collect(),
        }
    }

    fn ages(&self, times: &Values, cutoffs: &[Time]) -> Cells {
        let times = self.spread(&self.each(|row| times.number(row)), f64::NAN);
        let ages = times.iter().zip(cutoffs).map(|(&t, &c)| age(t, c));
        Cells::ordered(&ages.collect::<Vec<_>>(), Unit::Duration)
    }

    fn missing(&self, values: &Values) -> Option<Cells> {
        let nulls = self.each(|row| Some(values.is_null(row)));
        let flags = || Cells::flags(self.spread(&nulls, None).into_iter());
        nulls.contains(&Some(true)).then(flags)
    }
}

impl Lookup {
    pub(super) fn numbers<'a>(&self, db: &'a Database) -> Vec<Numbers<'a>> {
        let sort = &db.sorts()[self.sort];
        let reached = LazyCell::new(|| Arc::new(Reached::new(self, sort)));
        let numeric = sort
            .attributes()
            .filter(|a| matches!(a.1, Values::Number(_)));
        let numbers = |(name, values)| Numbers {
            path: self.path.clone(),
            name,
            values: reached.floats(values),
            reached: reached.clone(),
        };
        numeric.map(numbers).collect()
    }

    /// `cutoffs` is empty but for the examples of a task with a cutoff.
    pub(super) fn columns(&self, db: &Database, cutoffs: &[Time], kinds: Kinds) -> Vec<Column> {
        let sort = &db.sorts()[self.sort];
        let mut columns = Vec::new();
        let mut add = |source, cells| columns.extend(Column::new(&self.path, None, source, cells));
        if !self.path.steps.is_empty() {
            let present = self.elements.iter().map(|&element| Some(element != NULL));
            add(Source::Count(Rule::default()), Cells::flags(present));
        }
        for relation in unary_relations(db) {
            let member = |&element: &u32| Some(relation.contains(&[element]));
            let source = Source::Member(relation.name().into());
            add(source, Cells::flags(self.elements.iter().map(member)));
        }
        let reached = LazyCell::new(|| Reached::new(self, sort));
        for (name, values) in sort.attributes() {
            let value = Source::Value(sort.name().into(), name.into());
            match values {
                Values::Category { codes, names } => add(value, reached.categories(codes, names)),
                Values::Time(_) => {
                    // Under a cutoff, windows say when a row happened, and stay true as time moves on.
                    if !cutoffs.is_empty() || db.schema().cutoff.is_none() {
                        add(value, reached.ordered(values, Unit::Instant));
                    }
                    if !cutoffs.is_empty() && kinds == Kinds::Aggregate {
                        let age = Source::Recency(name.into(), Rule::default());
                        add(age, reached.ages(values, cutoffs));
                    }
                }
                _ => add(value, reached.ordered(values, Unit::Plain)),
            }
            if let Some(cells) = reached.missing(values) {
                add(Source::Missing(sort.name().into(), name.into()), cells);
            }
        }
        for column in columns
            .iter_mut()
            .filter(|c| matches!(c.source, Source::Count(_)))
        {
            column.monotone = kinds == Kinds::Exists;
        }
        columns
    }
}

/// The time from `time` to the cutoff; null if either is.
#[inline]
pub(super) fn age(time: f64, cutoff: Time) -> f32 {
    match cutoff {
        Time::MIN => f32::NAN,
        _ => (cutoff as f64 - time) as f32,
    }
}
