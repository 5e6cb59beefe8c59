//! The entities that a card for a question scores, and their cutoffs.

use relsep_core::Kind;
use relsep_forecast::{Cutoff, End, Events, Term};

use super::compiler::{Compiler, Entities, OwnCutoff, Row};
use super::rows::Way;
use crate::error::{Result, misfit};
use crate::select::{Select, as_ids, ids, named};
use crate::times;

impl<'a> Compiler<'a> {
    /// The rows of the entity table at that `cutoff`.
    pub(crate) fn entities_at(&mut self, cutoff: &Cutoff) -> Result<Entities<'a>> {
        Ok(match cutoff {
            Cutoff::Given => self.entity_rows()?,
            Cutoff::End(end) => {
                let (mut select, row) = self.entity_row()?;
                let alias = select.join(&self.end_of_data(end)?, &[], &[]);
                select.cutoff = Some(format!("{alias}.cutoff"));
                self.has_one_cutoff = true;
                let key = self.key(&row)?;
                self.entities(select, vec![row], key, OwnCutoff::None)
            }
            Cutoff::Events(events) => {
                let (mut select, row) = self.entity_row()?;
                let mut key = self.key(&row)?;
                let alias = select.join(&self.events(events)?, &ids(key.len()), &key);
                select.cutoff = Some(format!("{alias}.cutoff"));
                key.extend(select.cutoff.clone());
                self.entities(select, vec![row], key, OwnCutoff::Instant)
            }
        })
    }

    /// The condition that an entity passes a `test`. `select` keeps all the entities.
    pub(crate) fn passes(
        &mut self,
        select: &mut Select,
        all: &Entities<'a>,
        test: &Term,
    ) -> Result<String> {
        self.term(select, all, all.row(0)?, test)
    }

    /// The table of the entities that pass a `test`.
    pub(crate) fn among(&mut self, all: &Entities<'a>, test: &Term) -> Result<String> {
        let mut passing = all.select.clone();
        let test = self.passes(&mut passing, all, test)?;
        passing.filter(test);
        let about = "Everything that gets a score: those that exist at the cutoff, and that the card was made for.";
        Ok(self
            .statement
            .derive("among", about, passing.sql(&as_ids(&all.key))))
    }

    /// The first cutoff that sees a time of `row`.
    fn first_sight(&mut self, select: &mut Select, row: &Row, name: &str) -> Result<String> {
        let Some(column) = row.table().and_then(|table| table.column(name)) else {
            return misfit(format!("the schema has no time {name}"));
        };
        select.needs_time(&self.value(row, name, Some(Kind::Time))?);
        Ok(times::later(
            &self.passing(row, name)?,
            End::tick(self.schema, column),
        ))
    }

    /// A table of one row, with the first `cutoff` that sees all the data.
    fn end_of_data(&mut self, end: &End) -> Result<String> {
        let pick = |function: &str, parts: Vec<String>| match &parts[..] {
            [only] => only.clone(),
            _ => format!(
                "SELECT {function}(cutoff) AS cutoff FROM (\n{}\n) ends",
                parts.join("\nUNION ALL\n")
            ),
        };
        let mut groups = Vec::new();
        for tables in &end.groups {
            let ends = tables.iter().map(|table| self.end_of_table(table, end));
            groups.push(pick("MAX", ends.collect::<Result<_>>()?));
        }
        let about = "The cutoff is the end of the data. `relsep sql --as-of TIME` names another.";
        Ok(self
            .statement
            .declare("data_end", about, pick("MIN", groups)))
    }

    fn end_of_table(&mut self, name: &str, end: &End) -> Result<String> {
        let (mut select, row) = self.rows_of(name)?;
        let time = self.table(name)?.time.clone().unwrap_or_default();
        let cutoff = self.first_sight(&mut select, &row, &time)?;
        let topic = crate::statement::plain(name);
        let about = format!("The first cutoff that sees each row of {name}.");
        let times = self.statement.derive(
            &format!("{topic}_times"),
            &about,
            select.sql(&[named(&cutoff, "cutoff")]),
        );
        let Some(gap) = end.gap else {
            return Ok(format!("SELECT MAX(cutoff) AS cutoff FROM {times}"));
        };
        let body = format!(
            "SELECT cutoff, LEAD(cutoff) OVER (ORDER BY cutoff) - cutoff AS gap,
  SUM(COUNT(*)) OVER () AS total, SUM(COUNT(*)) OVER (ORDER BY cutoff) AS so_far
FROM {times}
GROUP BY cutoff"
        );
        let gaps = self.statement.derive(
            &format!("{topic}_gaps"),
            "A few rows after a long gap are strays, such as mistyped years.",
            body,
        );
        Ok(format!(
            "SELECT MIN(cutoff) AS cutoff FROM {gaps}\nWHERE gap IS NULL OR (gap > {gap} AND (total - so_far) * {} < total)",
            End::STRAYS
        ))
    }

    /// A table of the key of each event's entity, with the `cutoff`.
    fn events(&mut self, events: &Events) -> Result<String> {
        let (mut select, mut row) = self.rows_of(&events.column.table)?;
        let cutoff = self.first_sight(&mut select, &row, &events.column.column)?;
        for step in &events.path {
            let Way::Up(child, reference) = self.way(step) else {
                return misfit("an event belongs to many entities");
            };
            let values = self.foreign_key(&row, child, reference)?;
            row = self.join_parent(&mut select, self.table(&reference.table)?, &values)?;
        }
        let body =
            select.distinct(&[as_ids(&self.key(&row)?), vec![named(&cutoff, "cutoff")]].concat());
        Ok(self.statement.derive(
            "events",
            &format!("An entity is scored just after each {}.", events.column),
            body,
        ))
    }
}
