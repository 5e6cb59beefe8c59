//! Narrows a `SELECT` to the rows that satisfy a query.

use relsep_core::{Atom, Bound, Coding, Column, Condition, Kind, Measure, Query, Test};

use super::ask::Ask;
use super::compiler::{Compiler, Place, Row, Set, When};
use super::rows::Way;
use crate::error::{Result, misfit};
use crate::select::{END, START, Select, Timing, equal, ids};
use crate::spelling::number;
use crate::{cells, times};

impl<'a> Compiler<'a> {
    /// Keeps the rows of `select` in which `query` is true of `head`. It never repeats one.
    pub(super) fn require(
        &mut self,
        select: &mut Select,
        head: &[Row<'a>],
        query: &Query,
    ) -> Result<()> {
        if head.len() != query.head.len() {
            let (asked, given) = (query.head.len(), head.len());
            return misfit(format!("it is about {asked} elements, not {given}"));
        }
        let query = &query.folded();
        let place = |var| query.head.iter().position(|&other| other == var);
        for (index, &var) in query.head.iter().enumerate() {
            if let Some(first) = place(var).filter(|&first| first < index) {
                head[index].expect(head[first].table())?;
                let same = equal(&self.key(&head[first])?, &self.key(&head[index])?);
                select.filter(same.join(" AND "));
            }
        }
        let mut rest = Vec::new();
        for atom in &query.atoms {
            match (atom, atom.vars().first().and_then(|&var| place(var))) {
                (Atom::Relation(name, args), Some(index))
                    if args.len() == 1 && self.schema.is_facts() =>
                {
                    let (link, key) = (self.link(name, 1)?, self.key(&head[index])?);
                    select.member(&key[0], &link.name, &link.positions[0].1[0]);
                }
                (Atom::Compare(comparison, pair), _)
                    if pair.iter().all(|&it| place(it).is_some()) =>
                {
                    let rows = pair.map(|var| &head[place(var).unwrap_or_default()]);
                    self.compare(select, *comparison, rows)?;
                }
                (Atom::Not(args, inner), _) if args.iter().all(|&it| place(it).is_some()) => {
                    let rows = args
                        .iter()
                        .filter_map(|&var| Some(head[place(var)?].clone()));
                    self.refute(select, &Vec::from_iter(rows), inner)?;
                }
                (Atom::Relation(..) | Atom::Not(..) | Atom::Compare(..), _) | (_, None) => {
                    rest.push(atom)
                }
                (_, Some(index)) => self.require_atom(select, &head[index], atom)?,
            }
        }
        self.require_joins(select, head, &query.head, rest)
    }

    /// Requires a condition or an aggregate of `row`.
    pub(super) fn require_atom(
        &mut self,
        select: &mut Select,
        row: &Row<'a>,
        atom: &Atom,
    ) -> Result<()> {
        match atom {
            Atom::Condition(_, it) if it.is_on_constant() => self.constant_test(select, row, it)?,
            Atom::Not(_, query) => self.refute(select, std::slice::from_ref(row), query)?,
            Atom::Condition(_, condition) => self.condition(select, row, condition)?,
            Atom::Aggregate(_, aggregate) => match Ask::new(aggregate) {
                (ask, false) => self.affirm(select, row, ask)?,
                (ask, true) => self.deny(select, row, ask)?,
            },
            _ => return misfit("it has an unknown kind of atom"),
        }
        Ok(())
    }

    fn condition(&mut self, select: &mut Select, row: &Row, condition: &Condition) -> Result<()> {
        let table = self.table(&condition.table)?;
        row.expect(Some(table))?;
        let (kind, test) = match &condition.test {
            Test::In(_) | Test::NotIn(_) | Test::Mentions(_) => {
                (Some(Kind::Category), String::new())
            }
            Test::AtLeast(bound) => (Some(Kind::Number), format!(">= {}", number(*bound))),
            Test::Below(bound) => (Some(Kind::Number), format!("< {}", number(*bound))),
            Test::Since(time) => (Some(Kind::Time), format!(">= {}", times::instant(*time))),
            Test::Before(time) => (Some(Kind::Time), format!("< {}", times::instant(*time))),
            Test::Null => (None, "IS NULL".into()),
            Test::NotNull => (None, "IS NOT NULL".into()),
            _ => return misfit("it has an unknown kind of condition"),
        };
        let value = self.value(row, &condition.column, kind)?;
        match (self.delay(row, &condition.column)?, &condition.test) {
            (Some(time), Test::Null) => select.until(format!(
                "CASE WHEN {value} IS NULL THEN {END} ELSE COALESCE({time}, {END}) END"
            )),
            _ => {
                let dialect = self.dialect;
                let mut among = |names, column| {
                    let lower = || self.lowered(row, &condition.column);
                    cells::is_among_by(&value, lower, names, column, dialect)
                };
                select.filter(match (&condition.test, table.column(&condition.column)) {
                    (Test::In(names), Some(column)) => among(names, column)?,
                    (Test::NotIn(names), Some(column)) => format!("NOT {}", among(names, column)?),
                    (Test::Mentions(words), Some(column)) => {
                        expect_text(column)?;
                        cells::mentions(&value, words, dialect)?
                    }
                    _ => format!("{value} {test}"),
                });
                self.know(select, row, &condition.column)?;
            }
        }
        Ok(())
    }

    /// Requires that `ask` is true of `row`.
    pub(super) fn affirm(&mut self, select: &mut Select, row: &Row<'a>, ask: Ask) -> Result<()> {
        let Some(step) = ask.path.first() else {
            return self.affirm_alone(select, row, ask);
        };
        if let Way::Up(..) = self.way(step) {
            let parent = self.step(select, row, step)?;
            return self.affirm(select, &parent, ask.after(1));
        }
        let port = self.port(row, step)?;
        let set = self.set(row, &port, ask)?;
        include(select, &port, &set);
        Ok(())
    }

    /// Requires that `ask` is false of `row`.
    fn deny(&mut self, select: &mut Select, row: &Row<'a>, ask: Ask) -> Result<()> {
        let Some(step) = ask.path.first() else {
            return self.unless(select, row, |this, select, row| {
                this.affirm(select, row, ask)
            });
        };
        let port = self.port(row, step)?;
        let set = self.set(row, &port, ask)?;
        self.exclude(select, &port, &set);
        Ok(())
    }

    /// Requires `ask` of a row that is its own only match.
    fn affirm_alone(&mut self, select: &mut Select, row: &Row<'a>, ask: Ask) -> Result<()> {
        match ask.measure {
            Measure::Count if ask.admits(1.0) => {}
            Measure::Count => select.filter("1 = 0".into()),
            Measure::Share(query) => {
                let holds = |this: &mut Self, select: &mut Select, row: &Row<'a>| {
                    this.require(select, std::slice::from_ref(row), query)
                };
                match (ask.admits(0.0), ask.admits(1.0)) {
                    (true, true) => {}
                    (false, true) => holds(self, select, row)?,
                    (true, false) => self.unless(select, row, holds)?,
                    (false, false) => select.filter("1 = 0".into()),
                }
            }
            Measure::Recency(_) | Measure::Tenure(_) => {
                let time = self.measured(select, row, ask.measure)?;
                select.needs_time(&time);
                // Times are whole milliseconds.
                let last = |age: f64| times::later(&time, (age.ceil() - 1.0) as i64);
                match ask.bound {
                    Bound::AtLeast(age) => select.since(last(age)),
                    Bound::Below(age) => {
                        row.needs_cutoff(select);
                        select.until(last(age));
                    }
                }
            }
            Measure::Calendar(part) => {
                let Some(cutoff) = select.cutoff.clone() else {
                    return misfit("the calendar needs a cutoff");
                };
                row.needs_cutoff(select);
                select.filter(ask.test(&times::part_of(*part, &cutoff, self.dialect)?));
            }
            measure => {
                let value = self.measured(select, row, measure)?;
                select.filter(ask.test(&value));
            }
        }
        Ok(())
    }

    /// The value of `row` that `measure` reads. The row is kept only while that is known.
    pub(super) fn measured(
        &mut self,
        select: &mut Select,
        row: &Row,
        measure: &Measure,
    ) -> Result<String> {
        let kind = match measure {
            Measure::Recency(_) | Measure::Tenure(_) if !self.has_cutoff() => {
                return misfit("recency needs a cutoff");
            }
            Measure::Recency(_) | Measure::Tenure(_) => Kind::Time,
            Measure::Length(_) => Kind::Category,
            _ => Kind::Number,
        };
        let Some(column) = measure.column() else {
            return misfit("it has an unknown kind of measure");
        };
        self.know(select, row, column)?;
        let value = self.value(row, column, Some(kind))?;
        if kind == Kind::Category {
            (row.table().and_then(|table| table.column(column))).map_or(Ok(()), expect_text)?;
            return Ok(format!("LENGTH({value})"));
        }
        if let Measure::Sum(_) | Measure::Mean(_) | Measure::Last(..) = measure {
            select.filter(format!("ABS({value}) < {}", self.dialect.infinity()));
        }
        if let Place::Table { table, .. } = &row.place {
            let special = table.column(column).into_iter().flat_map(|c| &c.special);
            special.for_each(|&code| select.filter(format!("{value} <> {}", number(code))));
        }
        Ok(value)
    }

    /// Keeps `row` where `narrow` would not.
    fn unless(
        &mut self,
        select: &mut Select,
        row: &Row<'a>,
        narrow: impl FnOnce(&mut Self, &mut Select, &Row<'a>) -> Result<()>,
    ) -> Result<()> {
        let mut all = Select::default();
        let any = match &row.place {
            Place::Table { table, .. } => self.join(&mut all, table, &[], &[]),
            Place::Constant { domain, .. } => Row::new(Place::Constant {
                value: format!("{}.{}", all.join(&domain.0, &[], &[]), domain.1),
                domain: domain.clone(),
            }),
        };
        narrow(self, &mut all, &any)?;
        let key = self.key(&any)?;
        let set = self.keys_of(all, key, "excluded");
        let port = self.key(row)?;
        self.exclude(select, &port, &set);
        Ok(())
    }

    /// Keeps the rows of `select` whose `port` is not in `set`.
    pub(super) fn exclude(&mut self, select: &mut Select, port: &[String], set: &Set) {
        let key = ids(port.len());
        match (set.when, select.cutoff.clone()) {
            (When::Always(Timing::Since), None) => {
                let alias = select.left_join(&set.name, &key, port);
                select.until(format!("COALESCE({alias}.since, {END})"));
            }
            (When::Always(Timing::Spans), None) => {
                let alias = select.left_join(&self.gaps(&set.name, port.len()), &key, port);
                select.since(format!("COALESCE({alias}.since, {START})"));
                select.until(format!("COALESCE({alias}.until, {END})"));
            }
            (when, cutoff) => {
                let alias = select.left_join(&set.name, &key, port);
                let cutoff = cutoff.unwrap_or_default();
                match when {
                    When::Asked => select.and_on(&format!("{alias}.cutoff = {cutoff}")),
                    When::Always(Timing::Fixed) => {}
                    When::Always(Timing::Since) => {
                        select.and_on(&format!("{alias}.since < {cutoff}"));
                    }
                    When::Always(Timing::Spans) => select.and_on(&format!(
                        "{alias}.since < {cutoff} AND {cutoff} <= {alias}.until"
                    )),
                }
                select.filter(format!("{alias}.id IS NULL"));
            }
        }
    }
}

/// Numbers and truth values are not spelt as the names of their categories are.
fn expect_text(column: &Column) -> Result<()> {
    match column.coding {
        Coding::Plain | Coding::Text => Ok(()),
        _ => misfit(format!(
            "{} holds no text, and so has no words or length",
            column.name
        )),
    }
}

/// Keeps the rows of `select` whose `port` is in `set`.
pub(super) fn include(select: &mut Select, port: &[String], set: &Set) {
    match (set.when, port) {
        (When::Always(Timing::Fixed), [key]) => select.member(key, &set.name, "id"),
        _ => drop(attach(select, port, set)),
    }
}

/// Joins `set` on `port` and on time, and returns its alias.
pub(super) fn attach(select: &mut Select, port: &[String], set: &Set) -> String {
    let alias = select.join(&set.name, &ids(port.len()), port);
    match (set.when, select.cutoff.clone()) {
        (When::Always(timing), _) => select.inherit(&alias, timing),
        (When::Asked, Some(cutoff)) => select.and_on(&format!("{alias}.cutoff = {cutoff}")),
        (When::Asked, None) => unreachable!("cutoffs are asked about only where they are known"),
    }
    alias
}
