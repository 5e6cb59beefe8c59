//! A table of entities that no source holds: a row for each value of a column, as in a lone file of orders.

use hashbrown::HashSet;
use relsep_core::ColumnName;

use crate::error::{Error, Result};
use crate::key::Key;
use crate::names::{self, folded};
use crate::raw::{self, CellsBuilder, RawTable};
use crate::schema_file::SchemaFile;

/// The table of the entities that `--for` names, unless it is yet to be [made](add).
pub(super) fn find(tables: &[RawTable], file: &SchemaFile, entity: &str) -> Result<Option<usize>> {
    match raw::table(tables, entity) {
        Ok(t) => return Ok(Some(t)),
        Err(error) if !entity.contains('.') => return Err(hint(tables, entity, error)),
        Err(_) => {}
    }
    let (t, c) = raw::qualified(tables, entity)?;
    let (own, column) = (&tables[t], &tables[t].headers[c]);
    let is_it = |columns: &[String]| matches!(columns, [only] if folded(only) == folded(column));
    let entries = file
        .tables
        .iter()
        .filter(|(name, _)| folded(name) == folded(&own.name));
    let declared = entries
        .flat_map(|(_, entry)| entry.references.iter().flatten())
        .map(|key| (&key.columns.0, &key.table));
    let mut parents = declared.chain(own.references.iter().map(|key| (&key.columns, &key.table)));
    let parent = parents
        .find(|key| is_it(key.0))
        .and_then(|key| raw::table(tables, key.1).ok());
    let lists = |&other: &usize| match &tables[other].values_of {
        Some(name) => (&name.table, &name.column) == (&own.name, column),
        None if other == t => {
            (folded(column) == "id" || names::is_key_of(column, &own.name))
                && values(own, c).len() == own.len
        }
        None => names::is_key_of(column, &tables[other].name),
    };
    Ok(parent.or_else(|| (0..tables.len()).find(lists)))
}

/// If no table has the name but a column is its key, that column is meant.
fn hint(tables: &[RawTable], entity: &str, error: Error) -> Error {
    let is_key =
        |header: &String| names::is_key_of(header, entity) || folded(header) == folded(entity);
    let column = tables
        .iter()
        .find_map(|table| Some(table.label(&[table.headers.iter().position(is_key)?])));
    match column {
        Some(column) => Error::new(format_args!(
            "{error}. For an entity for each value of a column, write --for {column}"
        )),
        None => error,
    }
}

/// Adds the table of the entities, if `--for` names a column whose values no table lists.
pub(crate) fn add(tables: &mut Vec<RawTable>, file: &SchemaFile) -> Result<()> {
    let Some(entity) = &file.entity else {
        return Ok(());
    };
    if find(tables, file, entity)?.is_none() {
        let (t, c) = raw::qualified(tables, entity)?;
        let column = &tables[t].headers[c];
        let stem = ["_id", " id", "Id", "ID", " ID", "_ID"]
            .iter()
            .filter_map(|end| column.strip_suffix(end))
            .min_by_key(|it| it.len());
        let names = [
            stem.unwrap_or(column).trim().into(),
            column.clone(),
            format!("{column}_value"),
        ];
        let name = names
            .into_iter()
            .find(|name| !name.is_empty() && raw::table(tables, name).is_err());
        let table = of(
            &name.ok_or_else(|| {
                tables[t].fault(format_args!("no name is free for a table of {column}"))
            })?,
            &tables[t],
            c,
        );
        tables.insert(
            tables.partition_point(|other| other.name < table.name),
            table,
        );
    }
    Ok(())
}

/// The table of that `name` with the values of column `c` of `source`.
pub(crate) fn of(name: &str, source: &RawTable, c: usize) -> RawTable {
    let (mut cells, all, column) = (
        CellsBuilder::default(),
        values(source, c),
        source.headers[c].clone(),
    );
    all.iter().for_each(|value| cells.push_text(value));
    RawTable {
        len: all.len(),
        headers: vec![column.clone()],
        columns: vec![cells.finish()],
        values_of: Some(ColumnName {
            table: source.name.clone(),
            column,
        }),
        ..RawTable::empty(name, &source.origin.place)
    }
}

/// The different ids in a column, as they first appear.
fn values(table: &RawTable, c: usize) -> Vec<String> {
    let (key, mut seen) = (Key::of(table, &[c]), HashSet::new());
    let code = |row: usize| match &key {
        Key::Whole(wholes) => wholes[row],
        Key::Text(text) => text.codes[row].into(),
    };
    let firsts = (0..table.len).filter(|&row| seen.insert(code(row)) && key.is_set(row));
    // Two cells may differ only in the spaces round them.
    let mut spelt = HashSet::new();
    firsts
        .map(|row| key.id(row).into_owned())
        .filter(|id| spelt.insert(id.clone()))
        .collect()
}
