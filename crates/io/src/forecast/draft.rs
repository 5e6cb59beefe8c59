//! The decisions so far, which each step reads and adds to.

use relsep_core::{Database, Schema, Table, Time, Values};

use super::hints::Hints;
use crate::finding::Reason;
use crate::{Finding, Role};

/// The decisions so far. Tables go by their position.
pub(super) struct Draft<'a> {
    /// All that was read, under the schema as it was when the tables were last dated.
    pub(super) db: Database,
    pub(super) schema: Schema,
    pub(super) hints: &'a [Hints],
    pub(super) findings: Vec<Finding>,
    /// The columns that were [withheld](Self::withhold), in that order.
    pub(super) withheld: Vec<(usize, String)>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(db: &Database, hints: &'a [Hints], findings: Vec<Finding>) -> Self {
        let (db, schema) = (db.clone(), db.schema().clone());
        Self {
            db,
            schema,
            hints,
            findings,
            withheld: Vec::new(),
        }
    }

    pub(super) fn table(&self, t: usize) -> &Table {
        &self.schema.tables[t]
    }

    pub(super) fn position(&self, table: &str) -> Option<usize> {
        self.schema.tables.iter().position(|own| own.name == table)
    }

    pub(super) fn is_entity(&self, t: usize) -> bool {
        self.schema.entities.contains(&self.table(t).name)
    }

    pub(super) fn len(&self, t: usize) -> usize {
        self.db
            .sort(&self.table(t).name)
            .map_or(0, |sort| sort.elements().len())
    }

    /// For each row, the instant before which no example sees it, unless all do.
    pub(super) fn clock(&self, t: usize) -> Option<&[Time]> {
        self.db.earliest(self.db.sort(&self.table(t).name)?)
    }

    pub(super) fn values(&self, t: usize, column: &str) -> Option<&Values> {
        self.db.sort(&self.table(t).name)?.values(column)
    }

    pub(super) fn times(&self, t: usize, column: &str) -> &[Time] {
        self.values(t, column)
            .and_then(Values::times)
            .unwrap_or_default()
    }

    /// The tables that refer to table `t`, each with the position of its foreign key.
    pub(super) fn children(&self, t: usize) -> Vec<(usize, usize)> {
        let (name, mut found) = (&self.table(t).name, Vec::new());
        for (child, table) in self.schema.tables.iter().enumerate() {
            let keys = table.references.iter().enumerate();
            found.extend(
                keys.filter(|it| it.1.table == *name)
                    .map(|it| (child, it.0)),
            );
        }
        found
    }

    /// The attributes of table `t` that are still in use and that no declaration or role settles.
    pub(super) fn open_columns(&self, t: usize) -> Vec<String> {
        let (table, hints) = (self.table(t), &self.hints[t]);
        let is_cutoff = |name: &String| {
            (self.schema.cutoff.as_ref())
                .is_some_and(|c| c.table == table.name && c.column == *name)
        };
        let is_declared = |name: &String| {
            hints.known.contains(name)
                || hints.ids.contains(name)
                || hints
                    .known_at
                    .iter()
                    .any(|(column, time)| name == column || name == time)
        };
        let names = table.columns.iter().map(|column| &column.name);
        names
            .filter(|&name| {
                table.time.as_ref() != Some(name) && !is_cutoff(name) && !is_declared(name)
            })
            .cloned()
            .collect()
    }

    pub(super) fn column_mut(&mut self, t: usize, name: &str) -> Option<&mut relsep_core::Column> {
        self.schema.tables[t]
            .columns
            .iter_mut()
            .find(|column| column.name == name)
    }

    /// Says what is now made of an attribute, in place of what was.
    pub(super) fn note(
        &mut self,
        t: usize,
        column: &str,
        role: Role,
        reason: &Reason,
    ) -> &mut Finding {
        let table = &self.schema.tables[t].name;
        let is_structure = |role| matches!(role, Role::Key | Role::Reference | Role::Inherited);
        let old = |f: &Finding| f.table == *table && f.columns == [column] && !is_structure(f.role);
        let at = self
            .findings
            .iter()
            .position(old)
            .unwrap_or(self.findings.len());
        let finding = reason.finding(table, vec![column.into()], role);
        self.findings
            .splice(at..self.findings.len().min(at + 1), [finding]);
        &mut self.findings[at]
    }

    /// Leaves an attribute out, as it may tell the future.
    pub(super) fn withhold(&mut self, t: usize, column: &str, why: &str) {
        self.withheld.push((t, column.into()));
        let columns = &mut self.schema.tables[t].columns;
        match columns
            .iter()
            .any(|other| other.name != column && other.known_at.as_deref() == Some(column))
        {
            true => self
                .column_mut(t, column)
                .into_iter()
                .for_each(|own| own.hidden = true),
            false => columns.retain(|own| own.name != column),
        }
        let advice = Some(format!("known = {:?}", [column]));
        self.note(t, column, Role::LeftOut, &Reason::inferred(why))
            .overrule = advice;
    }
}
