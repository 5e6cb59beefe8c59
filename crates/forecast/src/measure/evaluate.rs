//! The value of a term for each entity at its cutoff.
//!
//! Every value is a double: a test is 1 or 0, a time is in milliseconds, a category is its code,
//! and null is NaN.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use relsep_core::{
    Attribute, Column, DAY, Database, Element, Measure, NULL, Sort, Step, Time, Tuples, Values,
};

use super::term::{Aggregate, Function, Operator, Term, Type, Window};
use super::timeline::{Join, MAX_MATCHES, Match, Timelines};
use crate::error::{Error, Result};
use crate::span;

/// When a term is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    cutoff: Time,
    /// The span that is predicted. Columns are as at its end.
    start: Time,
    end: Time,
}

impl Moment {
    /// At a cutoff, with nothing later in sight.
    pub fn at(cutoff: Time) -> Self {
        Self::ahead(cutoff, cutoff..cutoff)
    }

    /// At a cutoff, looking ahead to a span.
    pub fn ahead(cutoff: Time, span: std::ops::Range<Time>) -> Self {
        Self {
            cutoff,
            start: span.start,
            end: span.end,
        }
    }
}

type Reader<'a> = Box<dyn Fn(Element, Moment) -> f64 + Send + Sync + 'a>;

impl Term {
    /// Its value for each of the `entities`, at the `moment` of that one's cutoff.
    ///
    /// A test is 1 or 0, a time is in milliseconds, a category is an index into
    /// [`categories`](Self::categories), and null is NaN.
    pub fn values(
        &self,
        db: &Database,
        entities: &Tuples,
        moment: impl Fn(Time) -> Moment + Sync,
    ) -> Result<Vec<f64>> {
        let (spent, cutoffs) = (AtomicUsize::new(0), db.cutoffs(entities));
        let read = Compiler { db, spent: &spent }.reader(self)?;
        let rows = (0..entities.len()).into_par_iter().with_min_len(1024);
        let values = rows
            .map(|at| {
                read(
                    entities.get(at)[0],
                    moment(cutoffs.get(at).copied().unwrap_or(Time::MAX)),
                )
            })
            .collect();
        match spent.load(Ordering::Relaxed) <= MAX_MATCHES {
            true => Ok(values),
            false => Err(Error::new(format_args!(
                "a measure joins more than {MAX_MATCHES} rows; take a shorter path"
            ))),
        }
    }

    /// The names of the values of a category.
    pub fn categories<'a>(&self, db: &'a Database) -> Result<Vec<Cow<'a, str>>> {
        Ok(match self.origin() {
            Self::Key(_, table) => {
                let sort = sort(db, table)?;
                sort.elements().map(|row| sort.id(row)).collect()
            }
            Self::Column(it) => match column(db, it)?.1 {
                Values::Category { names, .. } => names.iter().map(Cow::from).collect(),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        })
    }

    /// Those of the `entities` that pass this test at their cutoffs, by their positions.
    pub(crate) fn passing(&self, db: &Database, entities: &Tuples) -> Result<Vec<usize>> {
        let values = self.values(db, entities, Moment::at)?;
        Ok((0..values.len()).filter(|&at| values[at] == 1.0).collect())
    }
}

fn sort<'a>(db: &'a Database, table: &str) -> Result<&'a Sort> {
    db.sort(table)
        .ok_or_else(|| Error::new(format_args!("the data lacks the table {table}")))
}

fn column<'a>(db: &'a Database, it: &Attribute) -> Result<(&'a Sort, &'a Values)> {
    let sort = sort(db, &it.table)?;
    let values = sort
        .values(&it.column)
        .filter(|values| values.kind() == it.kind);
    Ok((
        sort,
        values.ok_or_else(|| {
            Error::new(format_args!(
                "the data lacks the column {}.{}",
                it.table, it.column
            ))
        })?,
    ))
}

#[derive(Clone, Copy)]
struct Compiler<'a> {
    db: &'a Database,
    spent: &'a AtomicUsize,
}

impl<'a> Compiler<'a> {
    fn reader(self, term: &'a Term) -> Result<Reader<'a>> {
        let db = self.db;
        match term {
            &(Term::Number(number) | Term::Days(number)) => Ok(Box::new(move |_, _| number)),
            &Term::Instant(time) => Ok(Box::new(move |_, _| time as f64)),
            Term::Cutoff => Ok(Box::new(|_, at| at.cutoff as f64)),
            Term::Exists => Ok(Box::new(move |row, at| f64::from(db.time(row) < at.end))),
            Term::Column(it) => {
                let (sort, values) = column(db, it)?;
                let delays = db.delays(sort, &it.column);
                self.of_parent(&it.path, sort, move |row, at| match values {
                    _ if delays.is_some_and(|times| times[row] >= at.end) => f64::NAN,
                    Values::Category { codes, .. } if codes[row] != NULL => codes[row].into(),
                    _ => values.number(row),
                })
            }
            Term::Key(path, table) => self.of_parent(path, sort(db, table)?, |row, _| row as f64),
            Term::Uncoded(it, codes) => self.unary(it, |value| {
                if codes.contains(&value) {
                    f64::NAN
                } else {
                    value
                }
            }),
            Term::Initially(it, initial) => {
                let read = self.reader(it)?;
                Ok(Box::new(move |row, at| {
                    Some(read(row, at))
                        .filter(|it| !it.is_nan())
                        .unwrap_or(*initial)
                }))
            }
            Term::Aggregate(it) => self.aggregate(it),
            Term::Arithmetic(operator, parts) => {
                let is_time = parts.each_ref().map(|part| part.kind() == Type::Time);
                self.binary(parts, move |a, b| calculate(*operator, a, b, is_time))
            }
            Term::Compare(comparison, parts) if parts[0].kind() == Type::Category => {
                let caseless = |part: &Term| {
                    Ok(Vec::from_iter(
                        part.categories(db)?.iter().map(|it| Column::caseless(it)),
                    ))
                };
                let (left, right): (Result<_>, Result<_>) =
                    (caseless(&parts[0]), caseless(&parts[1]));
                let (left, right) = (left?, right?);
                self.binary(parts, move |a, b| {
                    f64::from(comparison.holds(
                        f64::from(left[a as usize] == right[b as usize]),
                        1.0,
                        0.0,
                    ))
                })
            }
            Term::Compare(comparison, parts) => {
                let slack = Term::slack(parts);
                self.binary(parts, move |a, b| f64::from(comparison.holds(a, b, slack)))
            }
            Term::In(it, names) => self.category(it, |name| names.iter().any(|own| own == name)),
            Term::Like(it, pattern) => {
                self.category(it, |name| is_like(&name.to_lowercase(), pattern))
            }
            Term::IsNull(it) => {
                let read = self.reader(it)?;
                Ok(Box::new(move |row, at| f64::from(read(row, at).is_nan())))
            }
            Term::Not(it) => self.unary(it, |truth| 1.0 - truth),
            Term::And(parts) => self.connective(parts, 0.0),
            Term::Or(parts) => self.connective(parts, 1.0),
        }
    }

    fn of_parent(
        self,
        path: &[Step],
        sort: &'a Sort,
        read: impl Fn(usize, Moment) -> f64 + Send + Sync + 'a,
    ) -> Result<Reader<'a>> {
        let joins = Join::all(self.db, path)?;
        Ok(Box::new(move |row, at| {
            let parent = Join::parent(&joins, row, at.end).and_then(|parent| sort.row(parent));
            parent.map_or(f64::NAN, |parent| read(parent, at))
        }))
    }

    fn unary(
        self,
        term: &'a Term,
        of: impl Fn(f64) -> f64 + Send + Sync + 'a,
    ) -> Result<Reader<'a>> {
        let read = self.reader(term)?;
        Ok(Box::new(move |row, at| {
            Some(read(row, at))
                .filter(|it| !it.is_nan())
                .map_or(f64::NAN, &of)
        }))
    }

    fn binary(
        self,
        [left, right]: &'a [Term; 2],
        of: impl Fn(f64, f64) -> f64 + Send + Sync + 'a,
    ) -> Result<Reader<'a>> {
        let (left, right) = (self.reader(left)?, self.reader(right)?);
        Ok(Box::new(move |row, at| {
            match (left(row, at), right(row, at)) {
                (a, b) if a.is_nan() || b.is_nan() => f64::NAN,
                (a, b) => of(a, b),
            }
        }))
    }

    fn category(self, term: &'a Term, passes: impl Fn(&str) -> bool) -> Result<Reader<'a>> {
        let passing = Vec::from_iter(term.categories(self.db)?.iter().map(|name| passes(name)));
        self.unary(term, move |code| f64::from(passing[code as usize]))
    }

    /// One side that is `decisive` settles it, even if the other is null.
    fn connective(self, [left, right]: &'a [Term; 2], decisive: f64) -> Result<Reader<'a>> {
        let (left, right) = (self.reader(left)?, self.reader(right)?);
        Ok(Box::new(move |row, at| match left(row, at) {
            first if first == decisive => first,
            first => Some(right(row, at))
                .filter(|&second| second == decisive || !first.is_nan())
                .unwrap_or(first),
        }))
    }

    fn aggregate(self, it: &'a Aggregate) -> Result<Reader<'a>> {
        let (db, schema) = (self.db, self.db.schema());
        let is_up = |step: &&Step| {
            step.edges[0].from == 0
                && matches!(
                    schema.join(&step.edges[0].relation),
                    Some(relsep_core::Join::ForeignKey(..))
                )
        };
        let (up, down) = it.path.split_at(it.path.iter().take_while(is_up).count());
        let hub = down.first().and_then(|step| {
            Some(schema.join(&step.edges[0].relation)?.tables()[step.edges[0].from])
        });
        let starts = sort(db, hub.unwrap_or(&it.table))?.elements();
        // A row that is its own cutoff is no part of what follows it.
        let own = schema
            .cutoff
            .as_ref()
            .filter(|_| it.window == Window::Ahead);
        let timelines = Timelines {
            joins: Join::all(db, down)?,
            dated: it.dated.and_then(|at| at.checked_sub(up.len())),
            entities: own
                .and_then(|own| db.sort(&own.table))
                .map_or(0..0, Sort::elements),
            first: starts.start,
            made: starts.map(|_| OnceLock::new()).collect(),
            spent: self.spent,
        };
        let (up, value) = (Join::all(db, up)?, self.reader(&it.value)?);
        let filter = it
            .filter
            .as_ref()
            .map(|filter| self.reader(filter))
            .transpose()?;
        let is_plain = it.function == Function::Count
            && own.is_none()
            && filter.is_none()
            && matches!(&it.value, Term::Key(path, _) if path.is_empty());
        let is_number = matches!(it.value.kind(), Type::Number | Type::Test);
        Ok(Box::new(move |row, at| {
            let (start, at) = match it.window {
                Window::Past => (Time::MIN, Moment::at(at.cutoff)),
                Window::Last(length) => (
                    span::shifted(at.cutoff, length, -1).max(Time::MIN + 1),
                    Moment::at(at.cutoff),
                ),
                Window::Ahead => (at.start, at),
            };
            let timeline = Join::parent(&up, row, at.end).map(|hub| timelines.of(hub));
            let matches = timeline.map_or(&[][..], |timeline| timeline.during(start..at.end));
            if is_plain && timeline.is_none_or(|timeline| timeline.is_punctual) {
                return matches.len() as f64;
            }
            let counts = |it: &&Match| {
                it.seen < at.end
                    && it.entity != Some(row)
                    && filter
                        .as_ref()
                        .is_none_or(|passes| passes(it.end, at) == 1.0)
            };
            let values = matches
                .iter()
                .filter(counts)
                .map(|it| (it.time, value(it.end, at)));
            fold(it.function, is_number, values.filter(|it| !it.1.is_nan()))
        }))
    }
}

/// The `values` come with their times, in order of those.
fn fold(
    function: Function,
    is_number: bool,
    values: impl DoubleEndedIterator<Item = (Time, f64)>,
) -> f64 {
    let mean = |values: &mut dyn Iterator<Item = f64>| {
        let (count, sum) =
            values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
        sum / count
    };
    let is_summed =
        is_number && matches!(function, Function::Sum | Function::Mean | Function::Latest);
    let values = values.filter(|it| !is_summed || it.1.is_finite());
    if function == Function::Latest {
        let mut values = values.rev().peekable();
        let latest = values.peek().map(|it| it.0);
        let mut tied = values.take_while(|it| Some(it.0) == latest).map(|it| it.1);
        return if is_number {
            mean(&mut tied)
        } else {
            tied.fold(f64::NAN, f64::max)
        };
    }
    let mut values = values.map(|it| it.1);
    match function {
        Function::Count => values.count() as f64,
        Function::Distinct => {
            let mut all = Vec::from_iter(values.map(|value| (value + 0.0).to_bits()));
            all.sort_unstable();
            all.dedup();
            all.len() as f64
        }
        Function::Sum => values.fold(0.0, |sum, value| sum + value),
        Function::Min => values.fold(f64::NAN, f64::min),
        Function::Max => values.fold(f64::NAN, f64::max),
        Function::Mean | Function::Latest => mean(&mut values),
    }
}

fn calculate(operator: Operator, left: f64, right: f64, is_time: [bool; 2]) -> f64 {
    let day = DAY as f64;
    let (left, right) = match is_time {
        [true, true] => return (left - right) / day,
        [true, false] => (left, right * day),
        [false, true] => (left * day, right),
        [false, false] => (left, right),
    };
    match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide if right.abs() < Measure::LEAST_DIVISOR => f64::NAN,
        Operator::Divide => left / right,
    }
}

/// SQL's `LIKE`: `%` stands for any text, and `_` for one character.
fn is_like(text: &str, pattern: &str) -> bool {
    let text = Vec::from_iter(text.chars());
    // Whether the pattern so far matches each start of the text.
    let mut matched = Vec::from_iter((0..=text.len()).map(|len| len == 0));
    for sign in pattern.chars() {
        if sign == '%' {
            (1..matched.len()).for_each(|len| matched[len] |= matched[len - 1]);
        } else {
            (1..matched.len()).rev().for_each(|len| {
                matched[len] = matched[len - 1] && [text[len - 1], '_'].contains(&sign)
            });
            matched[0] = false;
        }
    }
    matched[text.len()]
}
