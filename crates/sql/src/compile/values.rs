//! What a quantity comes to for each entity, as a value rather than a test.
//!
//! Each value is a derived table with the entities' key. An entity with no value has no row there,
//! so the table is joined with `LEFT JOIN`.

use relsep_core::{Attribute, Kind, Measure, Query, Step};

use super::ask::Ask;
use super::compiler::{Compiler, Entities, Row};
use super::rows::Way;
use crate::error::{Result, misfit};
use crate::select::{Select, as_ids, ids, named};
use crate::spelling::number;
use crate::{cells, times};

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
            (Measure::Share(query), []) => {
                let holds = self.holds(select, all, &[at], query)?;
                return Ok(format!("CASE WHEN {holds} THEN 1 ELSE 0 END"));
            }
            (Measure::Calendar(part), _) => {
                let cutoff = cutoff_of(&mut own, row)?;
                times::part_of(*part, &cutoff, self.dialect)?
            }
            (Measure::Last(..) | Measure::Distinct(_), _) => {
                let table = self.listed(all, row, path, measure)?;
                return Ok(or_zero(measure, look_up(select, all, &table)));
            }
            _ => self.summary(&mut own, row, path, measure)?,
        };
        let value = self.beside(select, all, &own, value, &self.topic(path));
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
        Ok(self.beside(select, all, &own, value, &self.topic(&attribute.path)))
    }

    /// The condition that `query` is true of these positions. `select` keeps all its rows.
    pub(super) fn holds(
        &mut self,
        select: &mut Select,
        all: &Entities<'a>,
        positions: &[usize],
        query: &Query,
    ) -> Result<String> {
        let mut own = all.select.clone();
        self.require_of_entities(&mut own, all, positions, query)?;
        let about = "The entities that a rule is true of.";
        let table = self
            .statement
            .derive("rule_holds", about, own.sql(&as_ids(&all.key)));
        let alias = select.left_join(&table, &ids(all.width()), &all.key);
        Ok(format!("{alias}.id IS NOT NULL"))
    }

    /// Brings a `value` of `own`, which has some of the entities, into `select`, which has all.
    fn beside(
        &mut self,
        select: &mut Select,
        all: &Entities,
        own: &Select,
        value: String,
        topic: &str,
    ) -> String {
        if *own == all.select {
            return value;
        }
        let body = own.sql(&[as_ids(&all.key), vec![named(&value, "amount")]].concat());
        let about = "The value of a measure, for each entity that has one.";
        let table = self
            .statement
            .derive(&format!("{topic}_value"), about, body);
        look_up(select, all, &table)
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

    /// Narrows `own` to the entities with a match, for a measure that can be summed up in parts.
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
            (_, []) => self.measured(own, &row, measure)?,
            _ => {
                let (count, total) = self.totals(own, &row, Ask::value(path, measure))?;
                // A running sum need not come back to exactly 0.
                own.filter(format!("{count} > 0"));
                match (measure, total) {
                    (Measure::Mean(_) | Measure::Share(_), Some(total)) => {
                        format!(
                            "CAST({total} AS {}) / NULLIF({count}, 0)",
                            self.dialect.double()
                        )
                    }
                    (_, total) => total.unwrap_or(count),
                }
            }
        };
        Ok(match cutoff {
            Some(cutoff) => format!("{cutoff} - {value}"),
            None => value,
        })
    }

    /// The table of a measure that needs all of an entity's matches at once.
    fn listed(
        &mut self,
        all: &Entities<'a>,
        row: &Row<'a>,
        path: &[Step],
        measure: &Measure,
    ) -> Result<String> {
        let (mut own, mut row, topic) = (all.select.clone(), row.clone(), self.topic(path));
        for step in path {
            row = self.step(&mut own, &row, step)?;
        }
        let (mut columns, key) = (as_ids(&all.key), all.key.join(", "));
        let (name, table) = (measure.column().unwrap_or_default(), row.table());
        let Measure::Last(_, times) = measure else {
            self.know(&mut own, &row, name)?;
            let mut value = self.value(&row, name, Some(Kind::Category))?;
            if let Some(column) = table.and_then(|table| table.column(name)) {
                value = cells::one_spelling(&value, column, self.dialect)?;
            }
            columns.push(format!("COUNT(DISTINCT {value}) AS amount"));
            let body = format!("{}\nGROUP BY {key}", own.sql(&columns));
            let about = "The number of different values that each entity leads to.";
            return Ok(self
                .statement
                .derive(&format!("{topic}_distinct"), about, body));
        };
        let Some(time) = table
            .and_then(|table| table.time.as_ref())
            .filter(|_| self.has_cutoff())
        else {
            return misfit("latest values need a cutoff, and a table with a time of its own");
        };
        let (value, time) = (
            self.measured(&mut own, &row, measure)?,
            self.passing(&row, time)?,
        );
        columns.push(named(&value, "amount"));
        columns.push(format!(
            "DENSE_RANK() OVER (PARTITION BY {key} ORDER BY {time} DESC) AS place"
        ));
        let about = format!("The {topic} rows that each entity sees, from the latest on.");
        let ranked = self
            .statement
            .derive(&format!("{topic}_ranked"), &about, own.sql(&columns));
        let key = ids(all.width()).join(", ");
        let body = format!(
            "SELECT {key}, AVG(amount) AS amount\nFROM {ranked}\nWHERE place <= {times}\nGROUP BY {key}"
        );
        Ok(self.statement.derive(
            &format!("{topic}_latest"),
            "The mean of the latest of those.",
            body,
        ))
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

pub(super) fn look_up(select: &mut Select, all: &Entities, table: &str) -> String {
    format!(
        "{}.amount",
        select.left_join(table, &ids(all.width()), &all.key)
    )
}

fn or_zero(measure: &Measure, value: String) -> String {
    match measure {
        Measure::Count | Measure::Sum(_) | Measure::Distinct(_) => format!("COALESCE({value}, 0)"),
        _ => value,
    }
}
