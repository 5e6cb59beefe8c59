//! What each operator takes, and how a literal is read beside a column.

use std::ops::Range;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use relsep_core::{Coding, Column, Schema, Time};

use super::names::{advice, quoted};
use super::term::{Comparison, Operator, Term, Type};
use crate::error::Mistake;

/// A term or a literal, with its bytes.
#[derive(Clone)]
pub(super) struct Operand {
    pub(super) value: Value,
    pub(super) at: Range<usize>,
}

#[derive(Clone)]
pub(super) enum Value {
    Term(Term),
    /// What it means depends on what it is compared with.
    Text(String),
}

type Bound<T = Term> = Result<T, Mistake>;

fn noun(kind: Type) -> &'static str {
    match kind {
        Type::Test => "a test",
        Type::Number => "a number",
        Type::Time => "a time",
        Type::Category => "a category or an id",
    }
}

fn column<'a>(schema: &'a Schema, term: &Term) -> Option<&'a Column> {
    match term.origin() {
        Term::Column(it) => schema.table(&it.table)?.column(&it.column),
        _ => None,
    }
}

impl Operand {
    fn fault(&self, cause: impl std::fmt::Display) -> Mistake {
        Mistake::new(&self.at, cause)
    }

    pub(super) fn term(&self) -> Bound {
        match &self.value {
            Value::Term(term) => Ok(term.clone()),
            Value::Text(_) => {
                Err(self
                    .fault("text can only be compared with a column; a name goes in double quotes"))
            }
        }
    }

    /// The term, where a number that is filled in later has its first value until then.
    fn filled(&self, schema: &Schema) -> Bound {
        let term = self.term()?;
        let initial = column(schema, &term).and_then(|it| it.initial.first()?.parse().ok());
        Ok(match initial {
            Some(initial) if matches!(term, Term::Column(_)) && term.kind() == Type::Number => {
                Term::Initially(Box::new(term), initial)
            }
            _ => term,
        })
    }

    /// A column of truth values is a test, and codes such as -999 are no quantities.
    pub(super) fn quantity(&self, schema: &Schema) -> Bound {
        let term = self.term()?;
        match (column(schema, &term), term.kind()) {
            (
                Some(Column {
                    coding: Coding::Truth([_, yes]),
                    ..
                }),
                Type::Category,
            ) => self.is_among(schema, vec![yes.clone()]),
            (Some(it), _) if !it.special.is_empty() && matches!(term, Term::Column(_)) => Ok(
                Term::Uncoded(Box::new(self.filled(schema)?), it.special.clone()),
            ),
            _ => self.filled(schema),
        }
    }

    /// Whether a category is one of the `names`. One that is filled in later has its first value until then.
    fn is_among(&self, schema: &Schema, names: Vec<String>) -> Bound {
        let term = self.term()?;
        let Some(Column {
            name,
            initial,
            known_at: Some(time),
            ..
        }) = column(schema, &term).filter(|it| !it.initial.is_empty())
        else {
            return Ok(Term::In(Box::new(term), names));
        };
        let listed = initial.iter().filter(|value| names.contains(value)).count();
        if !matches!(term, Term::Column(_)) {
            return Err(self.fault(format_args!("{name} changes at {time}; test it inside the aggregate, as in latest({name} = {}) = 1", quoted(&names[0]))));
        } else if (1..initial.len()).contains(&listed) {
            let all = Vec::from_iter(initial.iter().map(|it| quoted(it))).join(", ");
            return Err(self.fault(format_args!(
                "nothing tells which of {all} {name} was before {time}; write `{time} is null`"
            )));
        }
        Ok(Term::Initially(
            Box::new(Term::In(Box::new(term), names)),
            f64::from(listed > 0),
        ))
    }

    pub(super) fn test(&self, schema: &Schema) -> Bound {
        match self.quantity(schema)? {
            term if term.kind() == Type::Test => Ok(term),
            term => Err(self.fault(format_args!(
                "this is {}, and a test is due; compare it with something",
                noun(term.kind())
            ))),
        }
    }

    /// A number, or a time if it `may_be_time`.
    pub(super) fn number(&self, schema: &Schema, may_be_time: bool) -> Bound {
        let term = self.quantity(schema)?;
        match term.kind() {
            Type::Number | Type::Test => Ok(term),
            Type::Time if may_be_time => Ok(term),
            kind => Err(self.fault(format_args!("this is {}, and a number is due", noun(kind)))),
        }
    }

    fn literal(&self) -> Option<String> {
        match &self.value {
            Value::Text(text) => Some(text.clone()),
            Value::Term(Term::Number(number)) => Some(number.to_string()),
            Value::Term(_) => None,
        }
    }

    /// The category of `term` that this literal stands for. One that never occurs is a slip.
    fn category(&self, schema: &Schema, term: &Term) -> Bound<String> {
        let text = self
            .literal()
            .ok_or_else(|| self.fault("expected a value in single quotes"))?;
        let Some(column) = column(schema, term) else {
            return Ok(text);
        };
        let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(&text));
        match &column.coding {
            Coding::Truth([_, yes]) if is_among(Coding::TRUE) => return Ok(yes.clone()),
            Coding::Truth([no, _]) if is_among(Coding::FALSE) => return Ok(no.clone()),
            _ if column.categories.is_empty() || column.categories.contains_key(&text) => {
                return Ok(text);
            }
            _ => {}
        }
        let known = column
            .caseless_categories()
            .get(&Column::caseless(&text))
            .map(|&name| name.into());
        known.ok_or_else(|| {
            let all = Vec::from_iter(column.categories.keys().map(String::as_str));
            self.fault(format_args!(
                "{} is never {}{}",
                column.name,
                quoted(&text),
                advice(&all, &text, quoted)
            ))
        })
    }

    /// This as what is compared with `other`.
    fn beside(&self, schema: &Schema, other: &Term) -> Bound {
        let is_clock = column(schema, other).is_some_and(|it| it.coding == Coding::TimeOfDay);
        let term = match (&self.value, other.kind()) {
            (Value::Text(text), Type::Time) => instant(text).map(Term::Instant),
            (Value::Text(text), _) if is_clock => hours(text).map(Term::Number),
            (Value::Text(text), Type::Test) if ["true", "false"].contains(&&**text) => {
                Some(Term::Number(f64::from(text == "true")))
            }
            (Value::Text(text), _) => text
                .parse()
                .ok()
                .filter(|it: &f64| it.is_finite())
                .map(Term::Number),
            (Value::Term(_), _) => Some(self.filled(schema)?),
        };
        let family = |kind| {
            if kind == Type::Test {
                Type::Number
            } else {
                kind
            }
        };
        term.filter(|term| family(term.kind()) == family(other.kind()))
            .ok_or_else(|| match other.kind() {
                Type::Time => {
                    self.fault("expected a time, such as '2024-01-31' or '2024-01-31 14:30'")
                }
                kind => self.fault(format_args!("expected {}", noun(family(kind)))),
            })
    }
}

fn instant(text: &str) -> Option<Time> {
    let civil = || {
        Some(
            text.parse::<DateTime>()
                .ok()?
                .to_zoned(TimeZone::UTC)
                .ok()?
                .timestamp(),
        )
    };
    Some(text.parse().ok().or_else(civil)?.as_millisecond())
}

fn hours(text: &str) -> Option<f64> {
    let time: jiff::civil::Time = text.parse().ok()?;
    Some(
        time.duration_since(jiff::civil::Time::midnight())
            .as_secs_f64()
            / 3600.0,
    )
}

pub(super) fn arithmetic(
    schema: &Schema,
    operator: Operator,
    [left, right]: [Operand; 2],
) -> Bound {
    let first = left.number(
        schema,
        matches!(operator, Operator::Add | Operator::Subtract),
    )?;
    let is_time = first.kind() == Type::Time;
    let second = right.number(
        schema,
        operator
            == if is_time {
                Operator::Subtract
            } else {
                Operator::Add
            },
    )?;
    Ok(Term::Arithmetic(operator, Box::new([first, second])))
}

pub(super) fn compare(
    schema: &Schema,
    comparison: Comparison,
    [left, right]: [Operand; 2],
) -> Bound {
    if left.literal().is_some() && right.literal().is_none() {
        return compare(schema, comparison.mirrored(), [right, left]);
    }
    let first = left.filled(schema)?;
    match (first.kind(), comparison, right.literal()) {
        (Type::Category, Comparison::Equal, Some(_)) => among(schema, &left, &[right]),
        (Type::Category, Comparison::Unequal, Some(_)) => {
            Ok(among(schema, &left, &[right])?.negated())
        }
        (Type::Category, Comparison::Equal | Comparison::Unequal, _)
        | (Type::Number | Type::Test | Type::Time, ..) => {
            let second = right.beside(schema, &first)?;
            Ok(Term::Compare(comparison, Box::new([first, second])))
        }
        _ => {
            let flag = left
                .test(schema)
                .map_err(|_| left.fault("a category or an id has no order; use =, != or in"))?;
            let second = right.beside(schema, &flag)?;
            Ok(Term::Compare(comparison, Box::new([flag, second])))
        }
    }
}

pub(super) fn among(schema: &Schema, value: &Operand, list: &[Operand]) -> Bound {
    /// Each number is a comparison of its own.
    const MAX_NUMBERS: usize = 32;
    let term = value.term()?;
    if term.kind() == Type::Category {
        let names = list
            .iter()
            .map(|item| item.category(schema, &term))
            .collect::<Bound<_>>()?;
        return value.is_among(schema, names);
    } else if let Some(extra) = list.get(MAX_NUMBERS) {
        return Err(extra.fault(format_args!(
            "a list may have at most {MAX_NUMBERS} numbers; declare the column `categorical`"
        )));
    } else if term.leaves().len() > 1 {
        // It stands once for each number, so lists inside lists would multiply.
        return Err(value.fault("`in` takes one column or aggregate"));
    }
    let equal = |item: &Operand| compare(schema, Comparison::Equal, [value.clone(), item.clone()]);
    list[1..]
        .iter()
        .try_fold(equal(&list[0])?, |all, item| Ok(all.or(equal(item)?)))
}

pub(super) fn like(value: &Operand, pattern: &str) -> Bound {
    match value.term()? {
        term if term.kind() == Type::Category => {
            Ok(Term::Like(Box::new(term), pattern.to_lowercase()))
        }
        term => Err(value.fault(format_args!(
            "this is {}, and `like` takes text",
            noun(term.kind())
        ))),
    }
}
