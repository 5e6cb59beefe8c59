//! What the schema file, the task and the source's catalogue declare, by position.

use super::layout::{ForeignKey, Layout, is_parent};
use super::listed;
use crate::error::{Error, Result};
use crate::examples_file::ExamplesFile;
use crate::finding::Reason;
use crate::names::folded;
use crate::raw::{self, RawTable};
use crate::schema_file::{MissingEntry, SchemaFile, TableEntry};

/// Reads only the names in `tables`, and none of their rows.
pub(crate) fn declared(
    tables: &[RawTable],
    file: &SchemaFile,
    examples: Option<&ExamplesFile>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Layout>> {
    let entities = entities(tables, file, examples)?;
    let open = |t: usize| Layout {
        missing: vec![file.missing.clone(); tables[t].headers.len()],
        is_open: true,
        is_entity: entities.contains(&t),
        ..Layout::default()
    };
    let mut layouts: Vec<Layout> = (0..tables.len()).map(open).collect();
    let is_ignored = |name: &str| {
        file.ignore
            .0
            .iter()
            .any(|other| folded(other) == folded(name))
    };
    for (name, entry) in file.tables.iter().filter(|(name, _)| !is_ignored(name)) {
        let t = raw::table(tables, name)?;
        from_entry(&tables[t], entry, &mut layouts[t])?;
        for reference in entry
            .references
            .iter()
            .flatten()
            .filter(|r| !is_ignored(&r.table))
        {
            let columns = tables[t].positions(&reference.columns.0)?;
            let parent = raw::table(tables, &reference.table)?;
            let mut join = ForeignKey::new(columns, parent, Reason::SchemaFile);
            (join.is_hub, join.dates) = (reference.hub, reference.dates != Some(false));
            layouts[t].joins.push(join);
        }
    }
    if let Some(target) = &file.target {
        let (t, column) = raw::qualified(tables, target)?;
        layouts[t].target = Some(column);
    }
    if let Some((t, column)) = file
        .group
        .as_ref()
        .and_then(|name| raw::qualified(tables, name).ok())
    {
        layouts[t].group = Some(column);
    }
    if let Some(weight) = &file.weight {
        let (t, column) = raw::qualified(tables, weight)?;
        if examples.is_some() || layouts[t].target.is_none_or(|target| target == column) {
            return Err(Error::new(format_args!(
                "the weight {weight} must be another column of the target's table; a file of examples has its own column `weight`"
            )));
        }
        // It is there to weigh, and may not be known when predicting.
        layouts[t].weight = Some(column);
        layouts[t].ignored.push(column);
    }
    if let Some(cutoff) = file.cutoff_column() {
        let (t, column) = raw::qualified(tables, cutoff)?;
        if !layouts[t].is_entity {
            return Err(Error::new(format_args!(
                "the cutoff {cutoff} must be a column of the table that holds the entities"
            )));
        }
        layouts[t].cutoff = Some(column);
    }
    from_question(tables, file, &mut layouts)?;
    from_catalogue(tables, &mut layouts, warnings);
    for (table, layout) in tables.iter().zip(&layouts) {
        let time = layout.time.as_ref().and_then(|(column, _)| *column);
        let is_used = |&c: &usize| {
            layout.key().contains(&c)
                || layout.refers_with(c)
                || [layout.cutoff, time].contains(&Some(c))
        };
        if let Some(target) = layout.target.filter(is_used) {
            let target = table.label(&[target]);
            return Err(Error::new(format_args!(
                "the target {target} cannot also be a key, a time or the cutoff"
            )));
        }
    }
    Ok(layouts)
}

fn from_question(tables: &[RawTable], file: &SchemaFile, layouts: &mut [Layout]) -> Result<()> {
    let words = Vec::from_iter(
        file.question()
            .iter()
            .flat_map(|it| it.names())
            .map(|word| folded(&word)),
    );
    let is_asked = |header: &str| {
        [header, header.rsplit('.').next().unwrap_or(header)]
            .iter()
            .any(|it| words.contains(&folded(it)))
    };
    for (t, table) in tables.iter().enumerate() {
        layouts[t].asked = (0..table.headers.len())
            .filter(|&c| is_asked(&table.headers[c]))
            .collect();
        if let Some(name) = &table.values_of {
            let source = raw::table(tables, &name.table)?;
            layouts[t].key = Some((vec![0], Reason::Task));
            layouts[t].is_open = false;
            let key = ForeignKey::new(vec![tables[source].column(&name.column)?], t, Reason::Task);
            layouts[source].joins.push(key);
        }
    }
    if let Some(at) = &file.at {
        let (t, column) = raw::qualified(tables, at)?;
        layouts[t].at = Some(column);
        layouts[t].asked.push(column);
    }
    Ok(())
}

fn from_entry(table: &RawTable, entry: &TableEntry, layout: &mut Layout) -> Result<()> {
    if let Some(key) = &entry.key {
        layout.key = Some((table.positions(&key.0)?, Reason::SchemaFile));
    }
    if let Some(time) = &entry.time {
        let column = (!time.is_empty()).then(|| table.column(time)).transpose()?;
        layout.time = Some((column, Reason::SchemaFile));
    }
    layout.is_open = entry.references.is_none();
    layout.categorical = table.positions(&entry.categorical.0)?;
    layout.numeric = table.positions(&entry.numeric.0)?;
    layout.text = table.positions(&entry.text.0)?;
    layout.ignored = table.positions(&entry.ignore.0)?;
    layout.case_sensitive = table.positions(&entry.case_sensitive.0)?;
    match &entry.missing {
        Some(MissingEntry::All(list)) => layout.missing.fill(Some(list.clone())),
        Some(MissingEntry::ByColumn(lists)) => {
            for (column, list) in lists {
                layout.missing[table.column(column)?] = Some(list.clone());
            }
        }
        None => {}
    }
    layout.name.clone_from(&entry.name);
    for (column, name) in &entry.names {
        layout.names.push((table.column(column)?, name.clone()));
    }
    layout.known = table.positions(&entry.known.0)?;
    for (column, time) in &entry.known_at {
        layout
            .known_at
            .push((table.column(column)?, table.column(time)?));
    }
    layout.unit = entry
        .unit
        .as_deref()
        .map(crate::forecast::unit)
        .transpose()?;
    Ok(())
}

fn from_catalogue(tables: &[RawTable], layouts: &mut [Layout], warnings: &mut Vec<String>) {
    for (table, layout) in tables.iter().zip(&mut *layouts) {
        if let (None, Ok(key @ [_, ..])) = (&layout.key, table.positions(&table.key).as_deref()) {
            layout.key = Some((key.to_vec(), Reason::Catalogue));
        }
    }
    let mut declared: Vec<_> = (tables.iter().enumerate())
        .filter(|(t, _)| layouts[*t].is_open)
        .flat_map(|(t, table)| table.references.iter().map(move |reference| (t, reference)))
        .filter_map(|(t, reference)| {
            let parent = raw::table(tables, &reference.table).ok()?;
            let columns = tables[t].positions(&reference.columns).ok()?;
            let to = if reference.to.is_empty() {
                &tables[parent].key
            } else {
                &reference.to
            };
            Some((t, columns, parent, tables[parent].positions(to).ok()?))
        })
        .filter(|(t, columns, ..)| !columns.iter().any(|&c| layouts[*t].is_barred(c)))
        .collect();
    // References to the primary key go first, as they have the better claim.
    declared.sort_by_key(|(_, _, parent, to)| layouts[*parent].key() != &to[..]);
    for (t, columns, parent, to) in declared {
        let is_free = |layout: &Layout| match &layout.key {
            Some((_, reason)) => *reason == Reason::Catalogue && !layout.is_entity,
            None => true,
        };
        let fits = |key: &[usize]| key.len() == to.len() && key.iter().all(|c| to.contains(c));
        if !fits(layouts[parent].key()) && is_free(&layouts[parent]) && !is_parent(layouts, parent)
        {
            layouts[parent].key = Some((to.clone(), Reason::Catalogue));
        }
        let key = layouts[parent].key();
        let part = |k| {
            to.iter()
                .position(|c| c == k)
                .and_then(|part| columns.get(part).copied())
        };
        let ordered = if to.is_empty() {
            Some(columns.clone())
        } else {
            key.iter().map(part).collect()
        };
        if let Some(columns) = ordered.filter(|_| fits(key)) {
            layouts[t]
                .joins
                .push(ForeignKey::new(columns, parent, Reason::Catalogue));
        } else {
            let (from, to) = (tables[t].label(&columns), tables[parent].label(&to));
            warnings.push(format!(
                "the foreign key {from} is left out, as it refers to {to} and not to the key of \
                 that table"
            ));
        }
    }
    // A composite key that nothing refers to only says that rows differ, and its parts are data.
    for t in 0..layouts.len() {
        let is_composite =
            matches!(&layouts[t].key, Some((key, Reason::Catalogue)) if key.len() > 1);
        if is_composite && !layouts[t].is_entity && !is_parent(layouts, t) {
            layouts[t].key = None;
        }
    }
}

/// The table at each position of an example.
pub(super) fn entities(
    tables: &[RawTable],
    file: &SchemaFile,
    examples: Option<&ExamplesFile>,
) -> Result<Vec<usize>> {
    let target = file
        .target
        .as_ref()
        .map(|name| raw::qualified(tables, name))
        .transpose()?;
    let mut names: Vec<_> = target
        .iter()
        .map(|&(t, _)| tables[t].name.clone())
        .collect();
    let entity = file
        .entity
        .as_ref()
        .map(|name| listed::find(tables, file, name))
        .transpose()?;
    let at = file
        .at
        .as_ref()
        .map(|name| raw::qualified(tables, name))
        .transpose()?;
    names.extend(
        entity
            .unwrap_or(at.map(|(t, _)| t))
            .map(|t| tables[t].name.clone()),
    );
    if let Some(examples) = examples {
        names = examples.tables(tables.iter().map(|table| &*table.name), &names)?;
    } else if let (None, Some(cutoff)) = (target, file.cutoff_column()) {
        return Ok(vec![raw::qualified(tables, cutoff)?.0]);
    }
    names.iter().map(|name| raw::table(tables, name)).collect()
}
