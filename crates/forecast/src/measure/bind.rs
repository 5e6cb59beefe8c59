//! From the text of a measure to a term over a schema.

use std::ops::Range;

use relsep_core::{DAY, Period, Schema, Table};

use super::operators::{self, Operand, Value};
use super::parser::{Call, Expression, Name, Shape, parse};
use super::term::{Aggregate, Function, Term, Type, Window};
use super::{aggregate, columns, paths};
use crate::error::{Error, Mistake};
use crate::span;

/// Which rows of a dated table an aggregate takes, unless it has a window.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Back,
    Ahead,
}

/// The `text` of an `option` as a term about the entities of `schema`.
pub(crate) fn bind(
    schema: &Schema,
    option: &str,
    text: &str,
    direction: Direction,
) -> Result<Term, Error> {
    let own = match &schema.entities[..] {
        [only] => schema.table(only),
        _ => None,
    };
    let own = own.ok_or_else(|| {
        Error::new(format_args!(
            "{option} needs examples that are rows of one table"
        ))
    })?;
    let binder = Binder {
        schema,
        own,
        direction: Some(direction),
    };
    let bound = parse(text).and_then(|whole| binder.operand(&whole)?.quantity(schema));
    bound.map_err(|mistake| mistake.shown(option, text))
}

#[derive(Clone, Copy)]
struct Binder<'a> {
    schema: &'a Schema,
    /// The table of the row that is asked about.
    own: &'a Table,
    /// There is none inside an aggregate.
    direction: Option<Direction>,
}

impl Binder<'_> {
    fn operand(self, expression: &Expression) -> Result<Operand, Mistake> {
        let (schema, at) = (self.schema, expression.at.clone());
        let pair =
            |parts: &[Expression; 2]| Ok([self.operand(&parts[0])?, self.operand(&parts[1])?]);
        let test = |part: &Expression| self.operand(part)?.test(schema);
        let term = match &expression.shape {
            Shape::Text(text) => {
                return Ok(Operand {
                    value: Value::Text(text.clone()),
                    at,
                });
            }
            Shape::Name(name, vias) => {
                return Ok(Operand {
                    value: self.name(name, vias)?,
                    at,
                });
            }
            Shape::Number(number) => Term::Number(*number),
            Shape::Span(text) => {
                Term::Days(span::length(self.span(text, &at)?) as f64 / DAY as f64)
            }
            Shape::Call(call) => self.call(call, &at)?,
            Shape::Arithmetic(operator, parts) => {
                operators::arithmetic(schema, *operator, pair(parts)?)?
            }
            Shape::Compare(comparison, parts) => {
                let left = self.operand(&parts[0])?;
                let right = self.compared(&left, &parts[1])?;
                operators::compare(schema, *comparison, [left, right])?
            }
            Shape::In(value, list) => {
                let value = self.operand(value)?;
                let list = list.iter().map(|item| self.compared(&value, item));
                operators::among(schema, &value, &list.collect::<Result<Vec<_>, _>>()?)?
            }
            Shape::Like(value, pattern) => operators::like(&self.operand(value)?, pattern)?,
            Shape::IsNull(value) => Term::IsNull(Box::new(self.operand(value)?.term()?)),
            Shape::Not(part) => test(part)?.negated(),
            Shape::And(parts) => test(&parts[0])?.and(test(&parts[1])?),
            Shape::Or(parts) => test(&parts[0])?.or(test(&parts[1])?),
        };
        Ok(Operand {
            value: Value::Term(term),
            at,
        })
    }

    /// What `left` is compared with. Beside a category, an unknown name is a value that lacks its quotes.
    fn compared(self, left: &Operand, right: &Expression) -> Result<Operand, Mistake> {
        let is_category = left.term().is_ok_and(|term| term.kind() == Type::Category);
        self.operand(right).map_err(|mistake| match &right.shape {
            Shape::Name(name, _)
                if is_category && name.len() == 1 && !name[0].0.eq_ignore_ascii_case("null") =>
            {
                Mistake::new(
                    &right.at,
                    format_args!("a value goes in single quotes: '{}'", name[0].0),
                )
            }
            _ => mistake,
        })
    }

    fn name(self, name: &Name, vias: &[Name]) -> Result<Value, Mistake> {
        let (at, found) = (
            columns::extent(name),
            columns::near(self.schema, self.own, name),
        );
        let found = match (found, &*name[0].0.to_lowercase(), name.len()) {
            (Err(_), "cutoff", 1) if self.schema.is_timed() => {
                return Ok(Value::Term(Term::Cutoff));
            }
            (Err(_), truth @ ("true" | "false"), 1) => return Ok(Value::Text(truth.into())),
            (Err(_), "null", 1) => {
                return Err(Mistake::new(
                    &at,
                    "nothing equals null; write `is null` or `is not null`",
                ));
            }
            (found, ..) => found?,
        };
        // The way to the rows of an aggregate has been taken already.
        let is_taken = self.direction.is_none() && found.0.name == self.own.name;
        let vias = if is_taken {
            Vec::new()
        } else {
            columns::vias(self.schema, vias)?
        };
        columns::value(self.schema, self.own, found, &vias, &at).map(Value::Term)
    }

    fn span(self, text: &str, at: &Range<usize>) -> Result<Period, Mistake> {
        let found = span::span(text, span::step(self.schema)).filter(|&it| span::length(it) > 0);
        found.ok_or_else(|| {
            Mistake::new(
                at,
                "expected a span: a number and h, d, w, mo or y, such as 90d",
            )
        })
    }

    fn call(self, call: &Call, at: &Range<usize>) -> Result<Term, Mistake> {
        let (schema, function) = (self.schema, call.function);
        let Some(direction) = self.direction else {
            return Err(Mistake::new(at, "an aggregate cannot stand inside another"));
        };
        let (table, path) = aggregate::rows(schema, self.own, &call.value)?;
        let inner = Self {
            own: table,
            direction: None,
            ..self
        };
        let is_rows = |name: &Name| matches!(columns::anywhere(schema, name), Ok((_, None)));
        let value = match (&call.value.shape, function) {
            (Shape::Name(name, _), Function::Count | Function::Distinct) if is_rows(name) => {
                Term::Key(Vec::new(), table.name.clone())
            }
            (_, Function::Count | Function::Distinct) => inner.operand(&call.value)?.term()?,
            (_, Function::Latest) => inner.operand(&call.value)?.quantity(schema)?,
            (_, Function::Min | Function::Max) => {
                inner.operand(&call.value)?.number(schema, true)?
            }
            (_, Function::Sum | Function::Mean) => {
                inner.operand(&call.value)?.number(schema, false)?
            }
        };
        if function == Function::Count && value.kind() == Type::Test {
            let cause = "this would count the rows that fail too; write count(TABLE where TEST)";
            return Err(Mistake::new(&call.value.at, cause));
        }
        let filter = call
            .filter
            .as_ref()
            .map(|filter| inner.operand(filter)?.test(schema))
            .transpose()?;
        let window = match (&call.last, direction) {
            (Some((text, at)), _) => Window::Last(self.span(text, at)?),
            (None, Direction::Back) => Window::Past,
            (None, Direction::Ahead) => Window::Ahead,
        };
        let dated = aggregate::dated(schema, &path);
        if dated.is_none() && (window != Window::Past || function == Function::Latest) {
            let cause = match schema.is_timed() {
                _ if path.iter().all(paths::Hop::is_up) => format!(
                    "a row of {} has just one row of {}; name its column with no function",
                    self.own.name, table.name
                ),
                true => format!(
                    "the rows of {0} have no time, so nothing tells which follow a cutoff; set `time` under [tables.{0}] in a schema file",
                    table.name
                ),
                false => "this needs a task with cutoffs".into(),
            };
            return Err(Mistake::new(at, cause));
        }
        let (path, table) = (paths::steps(&path), table.name.clone());
        Ok(Term::Aggregate(Box::new(Aggregate {
            function,
            path,
            table,
            dated,
            value,
            filter,
            window,
        })))
    }
}
