//! The columns that need no aggregate: a row's attributes, and those of the rows it refers to.

use std::sync::Arc;

use relsep_core::{Database, NULL, Relation, Sort, Time, Values};

use super::expand::Lookup;
use super::hop::ENTITY;
use super::lists::renumber;
use crate::Kinds;
use crate::column::{Cells, Column, Path, Source};
use crate::cuts::Unit;
use crate::rule::Rule;

/// A number attribute of a node's rows, ready to be summed.
pub(crate) struct Numbers<'a> {
    pub(super) path: Arc<Path>,
    pub(super) name: &'a str,
    pub(super) values: Vec<f32>,
}

pub(crate) fn unary_relations(db: &Database) -> impl Iterator<Item = &Relation> {
    let relations = db.relations().iter();
    relations.filter(|r| r.arity() == 1 && r.name() != ENTITY && r.condition().is_none())
}

impl Lookup {
    fn rows<'a>(&'a self, sort: &'a Sort) -> impl Iterator<Item = Option<usize>> + 'a {
        self.elements.iter().map(|&element| sort.row(element))
    }

    fn floats(&self, sort: &Sort, values: &Values) -> Vec<f32> {
        let value = |row: Option<usize>| row.map_or(f32::NAN, |row| values.number(row) as f32);
        self.rows(sort).map(value).collect()
    }

    pub(super) fn numbers<'a>(&self, db: &'a Database) -> Vec<Numbers<'a>> {
        let sort = &db.sorts()[self.sort];
        let numeric = sort
            .attributes()
            .filter(|a| matches!(a.1, Values::Number(_)));
        let numbers = |(name, values)| Numbers {
            path: self.path.clone(),
            name,
            values: self.floats(sort, values),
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
        for (name, values) in sort.attributes() {
            let value = Source::Value(sort.name().into(), name.into());
            match values {
                Values::Category { codes, names } => {
                    add(value, self.categories(sort, codes, names))
                }
                Values::Time(_) => {
                    let times = self.floats(sort, values);
                    // Under a cutoff, windows say when a row happened, and stay true as time moves on.
                    if !cutoffs.is_empty() || db.schema().cutoff.is_none() {
                        add(value, Cells::ordered(&times, Unit::Instant));
                    }
                    if !cutoffs.is_empty() && kinds == Kinds::Aggregate {
                        let time = |row: Option<usize>| row.map_or(f64::NAN, |r| values.number(r));
                        let ages = self.rows(sort).zip(cutoffs).map(|(r, &c)| age(time(r), c));
                        let cells = Cells::ordered(&ages.collect::<Vec<_>>(), Unit::Duration);
                        add(Source::Recency(name.into(), Rule::default()), cells);
                    }
                }
                _ => add(
                    value,
                    Cells::ordered(&self.floats(sort, values), Unit::Plain),
                ),
            }
            let missing = self
                .rows(sort)
                .map(|row| row.map(|row| values.is_null(row)));
            add(
                Source::Missing(sort.name().into(), name.into()),
                Cells::flags(missing),
            );
        }
        for column in columns
            .iter_mut()
            .filter(|c| matches!(c.source, Source::Count(_)))
        {
            column.monotone = kinds == Kinds::Exists;
        }
        columns
    }

    fn categories(&self, sort: &Sort, codes: &[u32], names: &[String]) -> Cells {
        let code = |row: Option<usize>| row.map_or(NULL, |row| codes[row]);
        let mut codes: Vec<u32> = self.rows(sort).map(code).collect();
        let present = renumber(&mut codes);
        codes
            .iter_mut()
            .for_each(|code| *code = code.wrapping_add(1));
        let names = present.iter().map(|&c| names[c as usize].clone()).collect();
        Cells::Category { codes, names }
    }
}

/// The time from `time` to the cutoff; null if either is.
pub(super) fn age(time: f64, cutoff: Time) -> f32 {
    match cutoff {
        Time::MIN => f32::NAN,
        _ => (cutoff as f64 - time) as f32,
    }
}
