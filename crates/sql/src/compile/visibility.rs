//! Keeps rows and values only under the cutoffs that see them, as the schema has it.

use relsep_core::{Arrival, Guard, Kind, Schema, Table};

use super::compiler::{Compiler, Place, Row};
use crate::error::{Result, misfit};
use crate::select::{END, START, Select};
use crate::times;

impl<'a> Compiler<'a> {
    /// Keeps `row` only under the cutoffs that see it, and that have it in their `window` if there is one.
    pub(super) fn see(
        &mut self,
        select: &mut Select,
        row: &Row,
        arrival: Arrival,
        window: Option<relsep_core::Time>,
    ) -> Result<()> {
        if window.is_some() && !self.has_cutoff() {
            return misfit("a window needs a cutoff");
        }
        let table = row
            .table()
            .map(|table| self.table(&table.name))
            .transpose()?;
        let mut guards = table.map_or(Vec::new(), |table| self.schema.guards(table, arrival));
        if guards.len() > Schema::MAX_GUARDS {
            return misfit("a table has too many paths to the dated tables above it");
        }
        if let (Arrival::FromParent(by), None) = (arrival, window) {
            // The parent that the join came from has been seen.
            guards.retain(|guard| guard.first().is_none_or(|(_, key)| *key != by));
        }
        let times = guards.iter().map(|guard| self.guard(select, row, guard));
        let times = times.collect::<Result<Vec<_>>>()?;
        times.iter().for_each(|time| select.since(time.clone()));
        match (window, self.dialect.greatest(&times)) {
            (Some(window), Some(latest)) => select.until(times::later(&latest, window)),
            (Some(_), None) => select.filter("1 = 0".into()),
            (None, _) => {}
        }
        Ok(())
    }

    /// The times that must have passed for `row` to be seen. Its own may be null.
    pub(super) fn guards(
        &mut self,
        select: &mut Select,
        row: &Row<'a>,
        arrival: Arrival,
    ) -> Result<Vec<String>> {
        let guards = row
            .table()
            .map_or(Vec::new(), |table| self.schema.guards(table, arrival));
        guards
            .iter()
            .map(|guard| self.guard(select, row, guard))
            .collect()
    }

    /// The time of one guard of `row`, which is not null.
    fn guard(&mut self, select: &mut Select, row: &Row, guard: &Guard<'a>) -> Result<String> {
        let mut end = row.clone();
        for (table, reference) in guard {
            let parent = self.table(&reference.table)?;
            let (key, values) = (
                self.primary_key(parent)?,
                self.foreign_key(&end, table, reference)?,
            );
            let alias = select.left_join(&self.statement.source(&parent.name), &key, &values);
            select.mark_parent();
            end = Row::new(Place::Table {
                table: parent,
                alias,
            });
        }
        let column = end.table().and_then(|table| table.time.clone());
        let time = self.passing(&end, &column.unwrap_or_default())?;
        if guard.is_empty() {
            select.needs_time(&time);
            return Ok(time);
        }
        let key = self.key(&end)?.remove(0);
        Ok(format!(
            "CASE WHEN {key} IS NULL THEN {START} ELSE COALESCE({time}, {END}) END"
        ))
    }

    /// The last instant that a time of `row` stands for.
    pub(super) fn passing(&mut self, row: &Row, column: &str) -> Result<String> {
        let time = self.value(row, column, Some(Kind::Time))?;
        match row.table().and_then(|table| table.column(column)?.period) {
            Some(period) => times::last_of(period, &time, self.dialect),
            None => Ok(time),
        }
    }

    /// The time after which a value of `row` is known, if it is delayed.
    pub(super) fn delay(&mut self, row: &Row, column: &str) -> Result<Option<String>> {
        let time = row.table().and_then(|table| self.known_at(table, column));
        time.map(|time| self.passing(row, time)).transpose()
    }

    /// Keeps `row` only under the cutoffs that know its value in `column`.
    pub(super) fn know(&mut self, select: &mut Select, row: &Row, column: &str) -> Result<()> {
        if let Some(time) = self.delay(row, column)? {
            select.needs_time(&time);
            select.since(time);
        }
        Ok(())
    }

    pub(super) fn known_at<'t>(&self, table: &'t Table, column: &str) -> Option<&'t str> {
        (table.column(column)?.known_at.as_deref()).filter(|_| self.has_cutoff())
    }
}
