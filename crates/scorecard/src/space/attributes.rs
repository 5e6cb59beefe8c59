//! The columns that need no aggregate: a row's attributes, and those of the rows it refers to.

use std::cell::LazyCell;
use std::sync::Arc;

use relsep_core::{Coding, Database, Element, NULL, Relation, Sort, Time, Values};

use super::draft::Lookup;
use super::lists::renumber;
use super::text::{Index, Vocabulary};
use crate::Kinds;
use crate::column::{Cells, Column, Path, Rule, Source};
use crate::cuts::{self, Unit};

/// A number attribute of a node's rows, ready to be summed.
pub(crate) struct Numbers<'a> {
    pub(super) path: Arc<Path>,
    pub(super) name: &'a str,
    values: Vec<f32>,
    reached: Arc<Reached>,
}

/// The times that date a node's rows.
pub(crate) struct Dates<'a> {
    pub(super) column: &'a str,
    pub(super) times: Vec<Time>,
    pub(super) unit: Unit,
}

/// The rows of a table that a lookup reaches. A parent's value is binned once for all its children.
struct Reached {
    distinct: Vec<usize>,
    /// For each row of the node, an index into those, or [`NULL`].
    index: Vec<u32>,
}

pub(crate) fn unary_relations(db: &Database) -> impl Iterator<Item = &Relation> {
    db.relations().iter().filter(|it| is_mark(it))
}

fn is_mark(relation: &Relation) -> bool {
    relation.arity() == 1 && relation.name() != "entity" && relation.condition().is_none()
}

impl Numbers<'_> {
    #[inline]
    pub(super) fn of(&self, row: usize) -> f32 {
        self.reached.get(row, &self.values, f32::NAN)
    }
}

impl Reached {
    fn new(mut index: Vec<Element>, sort: &Sort) -> Self {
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

    /// The numbers, with a null for each `special` code.
    fn quantities(&self, values: &Values, special: &[f64]) -> Vec<f32> {
        self.each(|row| match values.number(row) {
            code if special.contains(&code) => f32::NAN,
            number => number as f32,
        })
    }

    fn numbers(&self, values: &Values, column: &relsep_core::Column) -> Cells {
        let (all, unit) = (self.floats(values), Unit::Plain);
        let plain = (!column.special.is_empty()).then(|| self.quantities(values, &column.special));
        let plain = plain.as_ref().unwrap_or(&all);
        let of_row = |row| self.get(row, plain, f32::NAN);
        let hours = (column.coding == Coding::TimeOfDay).then(|| cuts::whole_hours(plain));
        let mut cuts = (hours.flatten())
            .unwrap_or_else(|| cuts::cuts(plain, (self.index.len(), of_row), unit));
        let special: Vec<f32> = column.special.iter().map(|&code| code as f32).collect();
        cuts::set_apart(&mut cuts, &all, &special);
        let bins = self.spread(&cuts::bins(&all, &cuts), 0);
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

    fn ages(&self, times: &Values, cutoffs: &[Time], unit: Unit) -> Cells {
        let times = self.spread(&self.each(|row| times.number(row)), f64::NAN);
        let ages = times.iter().zip(cutoffs).map(|(&t, &c)| age(t, c));
        Cells::ordered(&ages.collect::<Vec<_>>(), unit)
    }
}

impl Lookup {
    /// The unary relations that may hold of its elements.
    fn marks<'a>(&self, db: &'a Database) -> Vec<&'a Relation> {
        let Some(end) = self.end(db) else {
            return unary_relations(db).collect();
        };
        let all = db.schema().background.arguments.iter();
        let alike = all.filter(|it| it.arity == 1 && it.domain == end.domain);
        let relations = alike.filter_map(|it| db.relation(it.relation.as_ref()?, 1));
        relations.filter(|it| is_mark(it)).collect()
    }

    /// The attributes that a feature may test, each with the rows whose value is known.
    /// `moments` has the cutoff that each row is seen under, or none if that is not known.
    fn attributes<'a>(
        &self,
        db: &'a Database,
        moments: &[Time],
    ) -> impl Iterator<Item = (&'a relsep_core::Column, &'a Values, Arc<Reached>)> {
        let sort = &db.sorts()[self.sort];
        let table = db.schema().table(sort.name());
        let all = LazyCell::new(|| Arc::new(Reached::new(self.elements.clone(), sort)));
        sort.attributes().filter_map(move |(name, values)| {
            let column = table?.column(name).filter(|column| !column.hidden)?;
            let Some(delays) = db.delays(sort, name) else {
                return Some((column, values, all.clone()));
            };
            let known = |(&element, &moment): (&Element, &Time)| match sort.row(element) {
                Some(row) if delays[row] < moment => element,
                _ => NULL,
            };
            let known = self.elements.iter().zip(moments).map(known).collect();
            (!moments.is_empty()).then(|| (column, values, Arc::new(Reached::new(known, sort))))
        })
    }

    pub(super) fn numbers<'a>(&self, db: &'a Database, moments: &[Time]) -> Vec<Numbers<'a>> {
        let numeric = (self.attributes(db, moments)).filter(|a| matches!(a.1, Values::Number(_)));
        let numbers =
            |(column, values, reached): (&'a relsep_core::Column, _, Arc<Reached>)| Numbers {
                path: self.path.clone(),
                name: &column.name,
                values: reached.quantities(values, &column.special),
                reached,
            };
        numeric.map(numbers).collect()
    }

    pub(super) fn texts(&self, db: &Database, moments: &[Time]) -> Vec<Vocabulary> {
        let vocabulary =
            |(column, values, reached): (&relsep_core::Column, &Values, Arc<Reached>)| {
                let (Values::Category { codes, names }, Coding::Text) = (values, &column.coding)
                else {
                    return None;
                };
                Some(Vocabulary {
                    path: self.path.clone(),
                    table: db.sorts()[self.sort].name().into(),
                    column: column.name.clone(),
                    index: Index::new(reached.spread(&reached.each(|row| codes[row]), NULL), names),
                })
            };
        self.attributes(db, moments)
            .filter_map(vocabulary)
            .collect()
    }

    /// Under cutoffs, the times of these rows if they have their own.
    pub(super) fn dates<'a>(&self, db: &'a Database) -> Option<Dates<'a>> {
        let (schema, sort) = (db.schema(), &db.sorts()[self.sort]);
        let column = (schema.table(sort.name())?.time.as_deref()).filter(|_| schema.is_timed())?;
        let all = sort.values(column)?.times()?;
        let times = self
            .elements
            .iter()
            .map(|&element| Some(all[sort.row(element)?]));
        let (times, unit) = (times.collect::<Option<_>>()?, Unit::of_age(db));
        Some(Dates {
            column,
            times,
            unit,
        })
    }

    /// Whether each row that is reached lacks a value, if any does.
    fn missing(&self, values: &Values, reached: &Reached) -> Option<Cells> {
        let nulls = reached.each(|row| values.is_null(row));
        let flags = || {
            let flag = |(row, &element)| (element != NULL).then(|| reached.get(row, &nulls, true));
            self.elements.iter().enumerate().map(flag)
        };
        let may_lack = nulls.contains(&true) || reached.index.contains(&NULL);
        (may_lack && flags().any(|flag| flag == Some(true))).then(|| Cells::flags(flags()))
    }

    /// `cutoffs` is empty but for the examples of a task with a cutoff.
    pub(super) fn columns(
        &self,
        db: &Database,
        cutoffs: &[Time],
        moments: &[Time],
        kinds: Kinds,
        is_root: bool,
    ) -> Vec<Column> {
        let sort = &db.sorts()[self.sort];
        let (mut columns, mut numbers) = (Vec::new(), Vec::new());
        let has_ratios = is_root && kinds == Kinds::Aggregate;
        let mut add = |source, cells| columns.extend(Column::new(&self.path, None, source, cells));
        if !self.path.steps.is_empty() {
            let present = self.elements.iter().map(|&element| Some(element != NULL));
            add(Source::Count(Rule::default()), Cells::flags(present));
        }
        for relation in self.marks(db) {
            let member = |&element: &u32| Some(relation.contains(&[element]));
            let source = Source::Member(relation.name().into());
            add(source, Cells::flags(self.elements.iter().map(member)));
        }
        for (column, values, reached) in self.attributes(db, moments) {
            let name = &*column.name;
            let value = Source::Value(sort.name().into(), name.into());
            match values {
                Values::Category { codes, names } if column.coding == Coding::Text => {
                    let length = |row: usize| {
                        names
                            .get(codes[row] as usize)
                            .map_or(f32::NAN, |text| text.chars().count() as f32)
                    };
                    if has_ratios && self.path.steps.is_empty() {
                        let lengths = reached.spread(&reached.each(length), f32::NAN);
                        add(
                            Source::Length(name.into()),
                            Cells::ordered(&lengths, Unit::Count),
                        );
                    }
                }
                Values::Category { codes, names } => add(value, reached.categories(codes, names)),
                Values::Time(_) => {
                    // Under a cutoff, windows and ages say when, and stay true as time moves on.
                    if !db.schema().is_timed() {
                        add(value, reached.ordered(values, Unit::Instant));
                    }
                    if !cutoffs.is_empty() && kinds == Kinds::Aggregate {
                        let age = Source::Recency(name.into(), Rule::default());
                        add(age, reached.ages(values, cutoffs, Unit::of_age(db)));
                    }
                }
                _ => {
                    let found =
                        Column::new(&self.path, None, value, reached.numbers(values, column));
                    numbers.extend(found.map(|mut own| {
                        let all = reached.floats(values);
                        let codes = column
                            .special
                            .iter()
                            .map(|&code| code as f32)
                            .filter(|code| all.contains(code));
                        own.special = cuts::bins(&Vec::from_iter(codes), own.cuts());
                        own.special.dedup();
                        let quantities = || {
                            reached.spread(&reached.quantities(values, &column.special), f32::NAN)
                        };
                        let is_quantity =
                            has_ratios && own.cuts().len() > 2 && column.coding == Coding::Plain;
                        if is_quantity {
                            own.keeping(quantities)
                        } else {
                            own
                        }
                    }));
                }
            }
            if let Some(cells) = self.missing(values, &reached) {
                add(Source::Missing(sort.name().into(), name.into()), cells);
            }
        }
        for column in columns
            .iter_mut()
            .filter(|c| matches!(c.source, Source::Count(_)))
        {
            column.monotone = kinds == Kinds::Exists;
        }
        numbers.append(&mut columns);
        numbers.extend(self.constants(db, is_root));
        numbers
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
