//! A database has tables for many purposes. One that cannot be used matters only if the task
//! reaches it.

use hashbrown::HashSet;

use super::fetched::Fetched;
use crate::error::{Error, Result};
use crate::examples_file::ExamplesFile;
use crate::raw::RawTable;
use crate::schema_file::SchemaFile;
use crate::source::Wanted;
use crate::tables::{self, Layout};
use crate::{facts, infer};

/// Takes out the tables that were `refused` or that do not load, unless the task reaches them.
pub(super) fn leave_out(
    found: &mut Fetched,
    mut refused: Vec<(String, Error)>,
    file: &SchemaFile,
    examples: Option<&ExamplesFile>,
) -> Result<()> {
    let apart = match file.target.is_none() && facts::are_relations(&found.tables) {
        true => HashSet::new(),
        false => apart(&found.tables, file, examples, &refused),
    };
    let is_all = refused.len() == found.tables.len();
    if let Some((name, error)) = refused.iter().find(|it| is_all || !apart.contains(&it.0)) {
        return Err(Error::new(format_args!(
            "{error}; connect as a user who can read all of it, or list {name} under `ignore` in a \
             schema file"
        )));
    }
    if file.target.is_some() || examples.is_some() {
        let is_tried = |table: &&RawTable| table.len > 0 && apart.contains(&table.name);
        refused.extend(failing(
            Vec::from_iter(found.tables.iter().filter(is_tried)),
            file,
        ));
    }
    found
        .tables
        .retain(|table| refused.iter().all(|it| it.0 != table.name));
    let warning = |(name, error)| format!("the table {name} is left out: {error}");
    found.warnings.extend(refused.into_iter().map(warning));
    Ok(())
}

/// Those of the `tables` that do not load, with the cause.
fn failing(mut tables: Vec<&RawTable>, file: &SchemaFile) -> Vec<(String, Error)> {
    let mut reading = SchemaFile::default();
    (reading.dates, reading.decimal) = (file.dates, file.decimal);
    let fault = |tables: &[&RawTable]| {
        let copies = Vec::from_iter(tables.iter().copied().cloned());
        tables::settle(copies, &reading, None, None).err()
    };
    let mut failed = Vec::new();
    if fault(&tables).is_some() {
        tables.retain(|&table| {
            let error = fault(&[table]);
            failed.extend(error.clone().map(|error| (table.name.clone(), error)));
            error.is_none()
        });
        // What is left is a fault in a join, which is no one table's.
        if let Some(error) = fault(&tables) {
            failed.extend(
                tables
                    .iter()
                    .map(|table| (table.name.clone(), error.clone())),
            );
        }
    }
    failed
}

/// The names of the tables that no chain of keys links to one that the user named.
fn apart(
    tables: &[RawTable],
    file: &SchemaFile,
    examples: Option<&ExamplesFile>,
    refused: &[(String, Error)],
) -> HashSet<String> {
    // A fault in what is declared is reported later, and may be due to a table that was refused.
    let Ok(mut layouts) = tables::declared(tables, file, examples, &mut Vec::new()) else {
        return HashSet::new();
    };
    let is_named = |t: usize| layouts[t].is_entity || Wanted::Declared(file).names(&tables[t].name);
    let mut reached = Vec::from_iter((0..tables.len()).map(is_named));
    spread(&mut reached, &layouts);
    let may_matter = !refused.is_empty() || tables.iter().any(|table| table.len > 0);
    if may_matter && reached.contains(&true) && reached.contains(&false) {
        infer::keys(tables, &mut layouts, &mut Vec::new());
        spread(&mut reached, &layouts);
    }
    let apart = tables
        .iter()
        .zip(reached)
        .filter(|(_, is_reached)| !is_reached);
    apart.map(|(table, _)| table.name.clone()).collect()
}

fn spread(reached: &mut [bool], layouts: &[Layout]) {
    let mut is_growing = true;
    while std::mem::take(&mut is_growing) {
        for (t, layout) in layouts.iter().enumerate() {
            for parent in layout.joins.iter().map(|join| join.parent) {
                if reached[t] != reached[parent] {
                    (reached[t], reached[parent], is_growing) = (true, true, true);
                }
            }
        }
    }
}
