//! What a quantity comes to for each entity, as a value rather than a test.
//!
//! A value is worked out on the entities that have one, and then absorbed by a `Select` of them all,
//! which so makes each join once for all its values.

use relsep_core::{Attribute, Measure, Query, Step};

use super::ask::Ask;
use super::compiler::{Compiler, Entities, Row};
use super::rows::Way;
use crate::error::{Result, misfit};
use crate::select::{Absorbed, Select, as_ids, ids, named};
use crate::spelling::number;
use crate::times;

impl<'a> Compiler<'a> {
    /// The `measure` of the matches of `path`, from position `at` of the entities that `select` lists.
    /// It is null where there is none, and `select` keeps all its rows.
    pub(super) fn quantity(
        &mut self,
        select: &mut Select,
        (all, at): (&Entities<'a>, usize),
        path: &[Step],
        measure: &Measure,
    ) -> Result<String> {
        let (mut own, row) = (all.select.clone(), all.row(at)?);
        let value = match (measure, path) {
            (Measure::Ratio(parts) | Measure::Difference(parts), _) => {
                let first =
                    self.quantity(&mut own, (all, at), &parts[0].path, &parts[0].measure)?;
                let second =
                    self.quantity(&mut own, (all, at), &parts[1].path, &parts[1].measure)?;
                self.combined(&mut own, measure, &first, &second)
            }
            (Measure::Share(query), []) => return self.holds(select, all, &[at], query),
            (Measure::Calendar(part), _) => {
                let cutoff = cutoff_of(&mut own, row)?;
                times::part_of(*part, &cutoff, self.dialect)?
            }
            _ => self.summary(&mut own, row, path, measure)?,
        };
        let value = self.beside(select, all, &own, &value);
        Ok(or_zero(measure, value))
    }

    /// The same for an attribute, whose path leads to parents alone.
    pub(super) fn attribute(
        &mut self,
        select: &mut Select,
        (all, at): (&Entities<'a>, usize),
        attribute: &Attribute,
    ) -> Result<String> {
        let (mut own, mut row) = (all.select.clone(), all.row(at)?.clone());
        for step in &attribute.path {
            row = self.step(&mut own, &row, step)?;
        }
        self.know(&mut own, &row, &attribute.column)?;
        let value = self.value(&row, &attribute.column, Some(attribute.kind))?;
        Ok(self.beside(select, all, &own, &value))
    }

    /// 1 if `query` is true of these positions, and else 0. `select` keeps all its rows.
    pub(super) fn holds(
        &mut self,
        select: &mut Select,
        all: &Entities<'a>,
        positions: &[usize],
        query: &Query,
    ) -> Result<String> {
        let mut own = all.select.clone();
        self.require_of_entities(&mut own, all, positions, query)?;
        Ok(self.absorb(select, all, &own, "1").0.indicator())
    }

    /// Brings a `value` of `own`, which has some of the entities, into `select`, which has all.
    pub(super) fn beside(
        &mut self,
        select: &mut Select,
        all: &Entities,
        own: &Select,
        value: &str,
    ) -> String {
        let (part, value) = self.absorb(select, all, own, value);
        part.value(&value)
    }

    /// Takes `own` into `select`, by way of a table if it has too many joins for that.
    fn absorb(
        &mut self,
        select: &mut Select,
        all: &Entities,
        own: &Select,
        value: &str,
    ) -> (Absorbed, String) {
        let shared = all.select.tables();
        if select.has_room_for(own, shared) {
            return (select.absorb(own, shared), value.into());
        }
        let body = own.sql(&[as_ids(&all.key), vec![named(value, "amount")]].concat());
        let about = "The value of a measure, for each entity that has one.";
        let table = self.statement.derive("measure_value", about, body);
        let mut own = all.select.clone();
        let alias = own.join(&table, &ids(all.width()), &all.key);
        (select.absorb(&own, shared), format!("{alias}.amount"))
    }

    fn combined(&self, own: &mut Select, measure: &Measure, first: &str, second: &str) -> String {
        let double = |value| format!("CAST({value} AS {})", self.dialect.double());
        let (first, second) = (double(first), double(second));
        for part in [&first, &second] {
            own.filter(format!("ABS({part}) < {}", self.dialect.infinity()));
        }
        if let Measure::Difference(_) = measure {
            return format!("{first} - {second}");
        }
        own.filter(format!(
            "ABS({second}) >= {}",
            number(Measure::LEAST_DIVISOR)
        ));
        // An engine may divide before it filters.
        format!("{first} / NULLIF({second}, 0)")
    }

    /// Narrows `own` to the entities with a match.
    fn summary(
        &mut self,
        own: &mut Select,
        row: &Row<'a>,
        mut path: &[Step],
        measure: &Measure,
    ) -> Result<String> {
        let is_age = matches!(measure, Measure::Recency(_) | Measure::Tenure(_));
        let cutoff = is_age.then(|| cutoff_of(own, row)).transpose()?;
        let mut row = row.clone();
        // A share needs its last step, to count the rows that are not in it.
        let kept = usize::from(matches!(measure, Measure::Share(_)));
        while path.len() > kept && matches!(self.way(&path[0]), Way::Up(..)) {
            row = self.step(own, &row, &path[0])?;
            path = &path[1..];
        }
        let value = match (measure, path) {
            (Measure::Count, []) => "1".into(),
            (Measure::Distinct(column), _) => {
                self.distinct(own, &row, Ask::value(path, measure), column)?
            }
            (&Measure::Last(_, times), _) => {
                self.latest(own, &row, Ask::value(path, measure), times)?
            }
            (_, []) => self.measured(own, &row, measure)?,
            _ => match (measure, self.totals(own, &row, Ask::value(path, measure))?) {
                (Measure::Mean(_) | Measure::Share(_), (count, Some(total))) => {
                    self.mean(&total, &count)
                }
                (_, (count, total)) => total.unwrap_or(count),
            },
        };
        Ok(match cutoff {
            Some(cutoff) => format!("{cutoff} - {value}"),
            None => value,
        })
    }

    pub(super) fn mean(&self, total: &str, count: &str) -> String {
        let double = self.dialect.double();
        format!("CAST({total} AS {double}) / NULLIF({count}, 0)")
    }
}

/// The cutoff of the entities in `own`, which is narrowed to those that have one.
fn cutoff_of(own: &mut Select, row: &Row) -> Result<String> {
    let Some(cutoff) = own.cutoff.clone() else {
        return misfit("an age or a part of the calendar needs a cutoff");
    };
    row.needs_cutoff(own);
    Ok(cutoff)
}

fn or_zero(measure: &Measure, value: String) -> String {
    match measure {
        Measure::Count | Measure::Sum(_) | Measure::Distinct(_) => format!("COALESCE({value}, 0)"),
        _ => value,
    }
}
