//! A term of the measure language, looking back from the cutoff, as an expression.

use relsep_core::{Arrival, Column, DAY, Measure, Period, Step};
use relsep_forecast::{Aggregate, Comparison, Function, Operator, Term, Type, Window};

use super::compiler::{Compiler, Entities, Place, Row};
use super::rows::Way;
use super::values::look_up;
use crate::error::{Result, misfit};
use crate::select::{Select, as_ids, ids, named};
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
        let (mut own, (mut row, mut time)) = (all.select.clone(), (row.clone(), None));
        let needs_time = it.function == Function::Latest || it.window != Window::Past;
        for (at, step) in it.path.iter().enumerate() {
            row = self.step(&mut own, &row, step)?;
            if it.dated == Some(at) && needs_time {
                let arrival = self.schema.arrival(&step.edges[0], step.edges[0].to);
                time = self
                    .dialect
                    .greatest(&self.guards(&mut own, &row, arrival)?);
            }
        }
        let (time, cutoff) = (
            time.unwrap_or_default(),
            own.cutoff.clone().unwrap_or_default(),
        );
        match it.window {
            Window::Past => {}
            Window::Last(Period::Months(months)) => own.filter(format!(
                "{time} >= {}",
                times::months_before(&cutoff, months, self.dialect)
            )),
            Window::Last(length) => own.until(times::later(&time, length.after(0))),
            Window::Ahead => return misfit("it looks ahead of the cutoff"),
        }
        if let Some(filter) = &it.filter {
            let test = self.term(&mut own, all, &row, filter)?;
            own.filter(test);
        }
        let value = match &it.value {
            Term::Key(path, _) if path.is_empty() && it.function == Function::Count => "*".into(),
            value => self.term(&mut own, all, &row, value)?,
        };
        let table = self.grouped(own, all, it, value, &time)?;
        let value = look_up(select, all, &table);
        Ok(match it.function {
            Function::Count | Function::Distinct | Function::Sum => format!("COALESCE({value}, 0)"),
            _ => value,
        })
    }

    /// The table of what the `value` of the rows in `own` comes to for each entity.
    fn grouped(
        &mut self,
        mut own: Select,
        all: &Entities<'a>,
        it: &Aggregate,
        mut value: String,
        time: &str,
    ) -> Result<String> {
        let is_number = matches!(it.value.kind(), Type::Number | Type::Test);
        if is_number {
            value = self.double(&it.value, &value);
        }
        if is_number
            && matches!(
                it.function,
                Function::Sum | Function::Mean | Function::Latest
            )
        {
            own.filter(format!("ABS({value}) < {}", self.dialect.infinity()));
        }
        let (key, topic) = (all.key.join(", "), self.topic(&it.path));
        let amount = match (it.function, self.column_of(&it.value)) {
            (Function::Count, _) => format!("COUNT({value})"),
            (Function::Distinct, Some(column)) => format!(
                "COUNT(DISTINCT {})",
                cells::one_spelling(&value, column, self.dialect)?
            ),
            (Function::Distinct, None) => format!("COUNT(DISTINCT {value})"),
            (Function::Sum, _) => format!("SUM({value})"),
            (Function::Mean, _) => format!("AVG({value})"),
            (Function::Min, _) => format!("MIN({value})"),
            (Function::Max, _) => format!("MAX({value})"),
            (Function::Latest, _) => {
                own.filter(format!("{value} IS NOT NULL"));
                let place =
                    format!("DENSE_RANK() OVER (PARTITION BY {key} ORDER BY {time} DESC) AS place");
                let body =
                    own.sql(&[as_ids(&all.key), vec![named(&value, "amount"), place]].concat());
                let ranked = self.statement.derive(
                    &format!("{topic}_ranked"),
                    "The rows that each entity sees, from the latest on.",
                    body,
                );
                let (key, function) = (
                    ids(all.width()).join(", "),
                    if is_number { "AVG" } else { "MAX" },
                );
                let body = format!(
                    "SELECT {key}, {function}(amount) AS amount\nFROM {ranked}\nWHERE place = 1\nGROUP BY {key}"
                );
                return Ok(self.statement.derive(
                    &format!("{topic}_latest"),
                    "The value on the latest of those.",
                    body,
                ));
            }
        };
        let body = format!(
            "{}\nGROUP BY {key}",
            own.sql(&[as_ids(&all.key), vec![named(&amount, "amount")]].concat())
        );
        Ok(self.statement.derive(
            &format!("{topic}_summary"),
            "A measure that decides who gets a score.",
            body,
        ))
    }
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
