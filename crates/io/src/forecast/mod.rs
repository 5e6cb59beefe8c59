//! Settles, once, what an example may see and a feature may use, and writes that into the schema.
//!
//! It goes by names and by what the data shows, and never by the labels. Where a value may have
//! come after a cutoff, it is delayed or left out.

mod clock;
mod copies;
mod dating;
mod drift;
mod evidence;
mod groups;
mod later;
mod missing;
mod reach;
mod row_time;
mod totals;

use relsep_core::{Database, Join, NULL, Schema, Table, Time, Values};

pub use clock::as_of;
pub(crate) use clock::{read_cutoff, steps, unit};
pub(crate) use copies::hide_copies;
pub(crate) use missing::{Written, check_cutoffs};

use crate::error::{Error, Result};
use crate::finding::Reason;
use crate::{Dataset, Finding, Role};

/// What the user declared of a table and what its cells showed, beyond its schema.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    /// Its file, for messages.
    pub(crate) place: String,
    /// Whether `time` is declared, if only as none.
    pub(crate) is_settled: bool,
    pub(crate) known: Vec<String>,
    pub(crate) known_at: Vec<(String, String)>,
    pub(crate) ignored: Vec<String>,
    /// The foreign keys whose parents do not date the rows.
    pub(crate) undating: Vec<Vec<String>>,
    /// The columns that may hold times and are not read as such.
    pub(crate) suspects: Vec<Suspect>,
    /// The columns that are only read to put the examples in groups.
    pub(crate) ids: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Suspect {
    pub(crate) column: String,
    /// Whether its name or its cells leave little doubt.
    pub(crate) is_likely: bool,
    /// Names its first cell that is no time.
    pub(crate) error: Error,
}

/// The decisions so far. Tables go by their position.
struct Draft<'a> {
    /// All that was read, under the schema as it was when the tables were last dated.
    db: Database,
    schema: Schema,
    hints: &'a [Hints],
    findings: &'a mut Vec<Finding>,
}

/// Completes the schema of `data`, and gives its examples their groups.
/// `labels` has theirs as a file of examples spells them, if they come from one.
pub(crate) fn settle(data: &mut Dataset, hints: &[Hints], labels: &[String]) -> Result<()> {
    let mut draft = Draft {
        db: data.database.clone(),
        schema: data.database.schema().clone(),
        hints,
        findings: &mut data.findings,
    };
    let asked = data.examples.as_ref().map(|examples| examples.tuples());
    let asked = asked.or(data.entities.as_ref()).ok();
    let cutoffs = asked.map_or(Vec::new(), |asked| draft.db.cutoffs(asked));
    let rows = asked.map_or(Vec::new(), |asked| {
        reach::entity_rows(&draft.db, asked, &cutoffs)
    });

    if let (Ok(examples), [_, ..]) = (&data.examples, labels) {
        draft.hide_spelt_labels(examples, labels);
    }
    draft.date_rows(&cutoffs)?;
    if draft.schema.is_timed() {
        draft.db = draft.db.with_schema(draft.schema.clone())?;
        let horizons = draft.horizons(&rows);
        draft.delay_times(&horizons);
        draft.drop_totals(&horizons);
        draft.drop_drift(&rows);
        draft.offer_calendar(&cutoffs, &data.declared);
    }
    if let Ok(examples) = &mut data.examples
        && let Some((name, groups)) = draft.group(examples, data.declared.group.as_deref())?
    {
        *examples = examples.clone().in_groups(groups);
        data.group = Some(name);
    }
    for (table, hints) in draft.schema.tables.iter_mut().zip(hints) {
        table
            .columns
            .retain(|column| !hints.ids.contains(&column.name));
    }
    data.database = draft.db.with_schema(draft.schema)?;
    clock::label_times(data)
}

impl Draft<'_> {
    fn table(&self, t: usize) -> &Table {
        &self.schema.tables[t]
    }

    fn position(&self, table: &str) -> Option<usize> {
        self.schema.tables.iter().position(|own| own.name == table)
    }

    fn is_entity(&self, t: usize) -> bool {
        self.schema.entities.contains(&self.table(t).name)
    }

    fn len(&self, t: usize) -> usize {
        self.db
            .sort(&self.table(t).name)
            .map_or(0, |sort| sort.elements().len())
    }

    /// For each row, the instant before which no example sees it, unless all do.
    fn clock(&self, t: usize) -> Option<&[Time]> {
        self.db.earliest(self.db.sort(&self.table(t).name)?)
    }

    fn values(&self, t: usize, column: &str) -> Option<&Values> {
        self.db.sort(&self.table(t).name)?.values(column)
    }

    fn times(&self, t: usize, column: &str) -> &[Time] {
        self.values(t, column)
            .and_then(Values::times)
            .unwrap_or_default()
    }

    /// The tables that refer to table `t`, each with the position of its foreign key.
    fn children(&self, t: usize) -> Vec<(usize, usize)> {
        let keys = |(child, table): (usize, &Table)| -> Vec<(usize, usize)> {
            let keys = table.references.iter().enumerate();
            keys.filter(|(_, key)| key.table == self.table(t).name)
                .map(|(k, _)| (child, k))
                .collect()
        };
        self.schema
            .tables
            .iter()
            .enumerate()
            .flat_map(keys)
            .collect()
    }

    /// The parent of each row of table `t` by its foreign key `k`, or [`NULL`]. A link has none.
    fn parents(&self, t: usize, k: usize) -> Vec<u32> {
        let (table, key) = (self.table(t), &self.table(t).references[k]);
        let mut rows = vec![NULL; self.len(t)];
        let relation = self
            .db
            .relation(&Join::ForeignKey(table, key).relation(), 2);
        if let (Some(relation), Some(own), Some(parent)) = (
            relation,
            self.db.sort(&table.name),
            self.db.sort(&key.table),
        ) {
            let (own, parent) = (own.elements().start, parent.elements().start);
            (relation.tuples().iter())
                .for_each(|pair| rows[(pair[0] - own) as usize] = pair[1] - parent);
        }
        rows
    }

    /// The attributes of table `t` that are still in use and that no declaration or role settles.
    fn open_columns(&self, t: usize) -> Vec<String> {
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

    fn column_mut(&mut self, t: usize, name: &str) -> Option<&mut relsep_core::Column> {
        self.schema.tables[t]
            .columns
            .iter_mut()
            .find(|column| column.name == name)
    }

    /// Says what is now made of an attribute, in place of what was.
    fn note(&mut self, t: usize, column: &str, role: Role, reason: &Reason) -> &mut Finding {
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
    fn withhold(&mut self, t: usize, column: &str, why: &str) {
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
