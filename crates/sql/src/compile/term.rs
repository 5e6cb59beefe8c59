//! A term of the measure language, looking back from the cutoff, as an expression.

use relsep_core::{Arrival, Column, DAY, Measure, Period, Step};
use relsep_forecast::{Aggregate, Comparison, Function, Operator, Term, Type, Window};

use super::compiler::{Compiler, Entities, Place, Row};
use super::rows::Way;
use super::sets::{Asked, Matches};
use crate::aliases::reads;
use crate::error::{Result, misfit};
use crate::passes::{Fold, Plan};
use crate::select::Select;
use crate::spelling::number;
use crate::{cells, times};

/// A divisor is written twice, so divisors inside divisors would grow without bound.
const MAX_BYTES: usize = 1 << 20;

impl<'a> Compiler<'a> {
    /// The value of `term` for `row`, which `select` holds under a cutoff. `select` keeps all its rows.
    pub(super) fn term(
        &mut self,
        select: &mut Select,
        all: &Entities<'a>,
        row: &Row<'a>,
        term: &Term,
    ) -> Result<String> {
        let (dialect, cutoff) = (self.dialect, select.cutoff.clone().unwrap_or_default());
        let mut of = |this: &mut Self, term: &Term| this.term(select, all, row, term);
        let as_text = |value: String| format!("CAST({value} AS {})", dialect.string());
        let sql = match term {
            Term::Number(value) | Term::Days(value) if value.is_sign_positive() => number(*value),
            Term::Number(value) | Term::Days(value) => format!("({})", number(*value)),
            Term::Instant(time) => format!("({})", times::instant(*time)),
            Term::Cutoff => cutoff,
            Term::Exists => match &self.guards(select, row, Arrival::Anyhow)?[..] {
                [] => "1 = 1".into(),
                all => format!("({})", before(all, &cutoff)),
            },
            Term::Column(it) => {
                let (parent, mut times) = self.parent(select, row, &it.path)?;
                times.extend(self.delay(&parent, &it.column)?);
                once(
                    &times,
                    &cutoff,
                    self.value(&parent, &it.column, Some(it.kind))?,
                )
            }
            Term::Key(path, _) => {
                let (parent, times) = self.parent(select, row, path)?;
                let parts = Vec::from_iter(self.key(&parent)?.into_iter().map(as_text));
                once(&times, &cutoff, format!("({})", cells::id(&parts)))
            }
            Term::Uncoded(it, codes) => codes.iter().fold(of(self, it)?, |value, &code| {
                format!("NULLIF({value}, {})", number(code))
            }),
            Term::Initially(it, initial) if it.kind() == Type::Test => {
                format!("COALESCE({}, 1 = {initial})", of(self, it)?)
            }
            Term::Initially(it, initial) => {
                format!("COALESCE({}, {})", of(self, it)?, number(*initial))
            }
            Term::Aggregate(it) => self.aggregate(select, all, row, it)?,
            Term::Arithmetic(operator, parts) => {
                let sides = [of(self, &parts[0])?, of(self, &parts[1])?];
                self.arithmetic(*operator, parts, sides)
            }
            Term::Compare(comparison, parts) => {
                let sides = [of(self, &parts[0])?, of(self, &parts[1])?];
                self.comparison(*comparison, parts, sides)
            }
            Term::In(it, names) => {
                let id = Column::new("id", relsep_core::Kind::Category);
                let value = of(self, it)?;
                format!(
                    "({})",
                    cells::is_among(&value, names, self.column_of(it).unwrap_or(&id), dialect)?
                )
            }
            Term::Like(it, pattern) => {
                // Engines differ on the backslash, unless another sign escapes.
                format!(
                    "(LOWER({}) LIKE {} ESCAPE '!')",
                    of(self, it)?,
                    dialect.text(&pattern.replace('!', "!!"))?
                )
            }
            Term::IsNull(it) => format!("({} IS NULL)", of(self, it)?),
            Term::Not(it) => format!("(NOT {})", of(self, it)?),
            Term::And(parts) => format!("({} AND {})", of(self, &parts[0])?, of(self, &parts[1])?),
            Term::Or(parts) => format!("({} OR {})", of(self, &parts[0])?, of(self, &parts[1])?),
            _ => return misfit("--among has an unknown kind of term"),
        };
        if sql.len() > MAX_BYTES {
            misfit("--among has too many divisors inside one another")
        } else {
            Ok(sql)
        }
    }

    fn column_of(&self, term: &Term) -> Option<&'a Column> {
        match term.origin() {
            Term::Column(it) => self.schema.table(&it.table)?.column(&it.column),
            _ => None,
        }
    }

    /// The row that `path` leads to, which is all null if there is none, and the times that must pass to see it.
    fn parent(
        &mut self,
        select: &mut Select,
        row: &Row<'a>,
        path: &[Step],
    ) -> Result<(Row<'a>, Vec<String>)> {
        let (mut row, mut times) = (row.clone(), Vec::new());
        for step in path {
            let Way::Up(child, reference) = self.way(step) else {
                return misfit("a column is of one of many rows");
            };
            let table = self.table(&reference.table)?;
            let (key, values) = (
                self.primary_key(table)?,
                self.foreign_key(&row, child, reference)?,
            );
            let alias = select.left_join(&self.statement.source(&table.name), &key, &values);
            select.mark_parent();
            row = Row::new(Place::Table { table, alias });
            times.extend(self.guards(select, &row, Arrival::FromChild)?);
        }
        Ok((row, times))
    }

    /// The `value` of `term` as a double, in which a test is 1 or 0.
    fn double(&self, term: &Term, value: &str) -> String {
        match term.kind() {
            Type::Test => format!(
                "CAST(CAST({value} AS INTEGER) AS {})",
                self.dialect.double()
            ),
            _ => format!("CAST({value} AS {})", self.dialect.double()),
        }
    }

    fn arithmetic(&self, operator: Operator, parts: &[Term; 2], sides: [String; 2]) -> String {
        let ([left, right], sign) = (
            [0, 1].map(|at| self.double(&parts[at], &sides[at])),
            operator.sign(),
        );
        match (
            operator,
            parts.each_ref().map(|part| part.kind() == Type::Time),
        ) {
            (_, [true, true]) => format!("(({left} - {right}) / {DAY})"),
            (_, [true, false]) => format!("({left} {sign} {right} * {DAY})"),
            (_, [false, true]) => format!("({left} * {DAY} {sign} {right})"),
            (Operator::Divide, _) => format!(
                "({left} / CASE WHEN ABS({right}) >= {} THEN {right} END)",
                number(Measure::LEAST_DIVISOR)
            ),
            _ => format!("({left} {sign} {right})"),
        }
    }

    fn comparison(&self, comparison: Comparison, parts: &[Term; 2], sides: [String; 2]) -> String {
        let side = |at: usize| match parts[at].kind() {
            Type::Category => format!("LOWER({})", sides[at]),
            Type::Test => self.double(&parts[at], &sides[at]),
            _ => sides[at].clone(),
        };
        let ([left, right], sign, slack) =
            ([0, 1].map(side), comparison.sign(), Term::slack(parts));
        let margin = number(slack);
        match comparison {
            _ if slack == 0.0 => format!("({left} {sign} {right})"),
            Comparison::Equal => format!("(ABS({left} - {right}) <= {margin})"),
            Comparison::Unequal => format!("(ABS({left} - {right}) > {margin})"),
            Comparison::Greater | Comparison::AtMost => {
                format!("({left} - {right} {sign} {margin})")
            }
            Comparison::Less | Comparison::AtLeast => {
                format!("({left} - {right} {sign} -{margin})")
            }
        }
    }

    fn aggregate(
        &mut self,
        select: &mut Select,
        all: &Entities<'a>,
        row: &Row<'a>,
        it: &Aggregate,
    ) -> Result<String> {
        let (mut own, mut row, mut first) = (all.select.clone(), row.clone(), 0);
        let last = it.dated.unwrap_or(it.path.len().saturating_sub(1));
        while first < last && matches!(self.way(&it.path[first]), Way::Up(..)) {
            row = self.step(&mut own, &row, &it.path[first])?;
            first += 1;
        }
        let Some(step) = it.path.get(first) else {
            return misfit("an aggregate has no path");
        };
        let (port, topic) = (self.port(&row, step)?, self.topic(&it.path));
        let Some(asked) = self.cutoffs(&row, &port, step) else {
            return misfit("--among needs a cutoff");
        };
        let fold = match it.function {
            Function::Count | Function::Sum | Function::Mean => Fold::Sum,
            Function::Latest if is_number(it) => Fold::Sum,
            Function::Max | Function::Latest => Fold::Max,
            Function::Min => Fold::Min,
            Function::Distinct => Fold::Distinct,
        };
        let (mut matches, time, is_timeless) = self.taken(all, it, first, Some(&asked))?;
        let mut running = None;
        if it.function == Function::Latest {
            matches = self.ranked(matches, &time, 1, &topic);
        } else if !asked.private && is_timeless && fold != Fold::Distinct {
            let (matches, ..) = self.taken(all, it, first, None)?;
            let window = match it.window {
                Window::Last(length) => Some(length.after(0)),
                _ => None,
            };
            let window = window.filter(|&window| matches.select.lasts(window));
            running = self.running(matches, fold, &asked, window, &topic);
        }
        let totals = running.unwrap_or_else(|| self.sum_up(&matches, fold, Plan::Grouped, &topic));
        let value = match (it.function, totals.attach(&mut own, &port)) {
            (Function::Mean | Function::Latest, (count, Some(total))) if fold == Fold::Sum => {
                self.mean(&total, &count)
            }
            (_, (count, total)) => total.unwrap_or(count),
        };
        let value = self.beside(select, all, &own, &value);
        Ok(match it.function {
            Function::Count | Function::Distinct | Function::Sum => format!("COALESCE({value}, 0)"),
            _ => value,
        })
    }

    /// The values that an aggregate takes, from the `first` step of its path on. Also their time,
    /// and whether the cutoff only bounds a span of time, so that they can be listed without it.
    fn taken(
        &mut self,
        all: &Entities<'a>,
        it: &Aggregate,
        first: usize,
        asked: Option<&Asked>,
    ) -> Result<(Matches, String, bool)> {
        let dated = it.dated.unwrap_or(first);
        let (mut select, mut row, key) = self.walk(&it.path[first..=dated], asked)?;
        let mut time = String::new();
        if it.dated.is_some() && (it.function == Function::Latest || it.window != Window::Past) {
            let edge = &it.path[dated].edges[0];
            let guards = self.guards(&mut select, &row, self.schema.arrival(edge, edge.to))?;
            time = self.dialect.greatest(&guards).unwrap_or_default();
        }
        for step in &it.path[dated + 1..] {
            row = self.step(&mut select, &row, step)?;
        }
        let (cutoff, mut tests) = (select.cutoff.clone().unwrap_or_default(), Vec::new());
        match it.window {
            Window::Past => {}
            Window::Last(Period::Months(months)) => tests.push(format!(
                "{time} >= {}",
                times::months_before(&cutoff, months, self.dialect)
            )),
            Window::Last(length) => select.until(times::later(&time, length.after(0))),
            Window::Ahead => return misfit("it looks ahead of the cutoff"),
        }
        if let Some(filter) = &it.filter {
            tests.push(self.term(&mut select, all, &row, filter)?);
        }
        let mut total = None;
        if !matches!((&it.value, it.function), (Term::Key(path, _), Function::Count) if path.is_empty())
        {
            let mut value = self.term(&mut select, all, &row, &it.value)?;
            if is_number(it) {
                value = self.double(&it.value, &value);
            }
            tests.push(match it.function {
                Function::Sum | Function::Mean | Function::Latest if is_number(it) => {
                    format!("ABS({value}) < {}", self.dialect.infinity())
                }
                _ => format!("{value} IS NOT NULL"),
            });
            total = match (it.function, self.column_of(&it.value)) {
                (Function::Count, _) => None,
                (Function::Distinct, Some(column)) => {
                    Some(cells::one_spelling(&value, column, self.dialect)?)
                }
                _ => Some(value),
            };
        }
        let (alias, _) = cutoff.split_once('.').unwrap_or_default();
        let is_timeless = !tests.iter().any(|test| reads(test, alias));
        tests.into_iter().for_each(|test| select.filter(test));
        let mut matches = Matches::one_each(select, key);
        matches.total = total;
        Ok((matches, time, is_timeless))
    }
}

fn is_number(aggregate: &Aggregate) -> bool {
    matches!(aggregate.value.kind(), Type::Number | Type::Test)
}

fn before(times: &[String], cutoff: &str) -> String {
    Vec::from_iter(times.iter().map(|time| format!("{time} < {cutoff}"))).join(" AND ")
}

/// The `value`, which is null until the `times` have passed.
fn once(times: &[String], cutoff: &str, value: String) -> String {
    match times {
        [] => value,
        _ => format!("CASE WHEN {} THEN {value} END", before(times, cutoff)),
    }
}
