//! Reading tables with the keys and types that training settled.

use rayon::prelude::*;
use relsep_core::{Schema, Table};

use super::assemble::{Content, assemble};
use super::layout::{ForeignKey, Layout, is_parent};
use super::{joins, listed};
use crate::amounts::Target;
use crate::error::{Error, Result, in_order};
use crate::finding::Reason;
use crate::raw::{Cells, RawTable};
use crate::schema_file::SchemaFile;
use crate::value::{ColumnReader, Conventions, special};
use crate::{Dataset, names};

pub(crate) fn conform(found: Vec<RawTable>, schema: &Schema, file: &SchemaFile) -> Result<Dataset> {
    let tables = of_schema(found, schema)?;
    let mut layouts = (schema.tables.iter().zip(&tables))
        .map(|(table, raw)| layout(table, raw, schema))
        .collect::<Result<Vec<_>>>()?;
    for (t, (table, raw)) in schema.tables.iter().zip(&tables).enumerate() {
        let key = table.key.iter().map(|name| needed(raw, name)).collect();
        match key {
            Ok(key) => layouts[t].key = Some((key, Reason::Model)),
            Err(error) if layouts[t].is_entity || is_parent(&layouts, t) => return Err(error),
            Err(_) => {}
        }
    }
    let mut warnings = Vec::new();
    let keyed = joins::resolve(&tables, &mut layouts, &mut warnings)?;
    let labels = schema.target.as_ref().map(|target| {
        let raw = &tables[crate::raw::table(&tables, &target.table)?];
        let weight = file
            .weight
            .as_ref()
            .and_then(|name| crate::raw::qualified(std::slice::from_ref(raw), name).ok());
        let (label, name) = (raw.column(&target.column)?, &target.to_string());
        Target {
            table: raw,
            label,
            name,
            is_categorical: true,
            weight: weight.map(|it| it.1),
        }
        .read(file)
    });

    let conventions = Conventions::of(&tables, file.dates, file.decimal);
    let entity = layouts.iter().position(|layout| layout.is_entity);
    let entity_file = entity.map(|t| tables[t].origin.clone());
    let day_first = entity.and_then(|t| conventions[t].day_first);
    let parts: Vec<_> = tables.into_iter().zip(layouts).zip(keyed).collect();
    let contents = parts
        .into_par_iter()
        .enumerate()
        .map(|(t, ((mut raw, layout), keyed))| {
            let take = |column: &'_ relsep_core::Column| {
                let position = needed(&raw, &column.name)?;
                Ok(std::mem::take(&mut raw.columns[position]))
            };
            let columns = &schema.tables[t].columns;
            let cells = columns.iter().map(take).collect::<Result<Vec<Cells>>>()?;
            let values = columns.par_iter().zip(cells).map(|(column, cells)| {
                let reader = ColumnReader {
                    origin: &raw.origin,
                    name: &column.name,
                    conventions: Conventions {
                        is_settled: true,
                        ..conventions[t]
                    },
                };
                // What the user says now overrules how training was spelt.
                let mut column = column.clone();
                column.spelling.day_first.take_if(|_| file.dates.is_some());
                column.spelling.comma.take_if(|_| file.decimal.is_some());
                reader.values(special::blanked(cells, &column.blanks), &mut column)
            });
            Ok(Content {
                len: raw.len,
                keyed,
                values: in_order(values)?,
                parents: layout
                    .joins
                    .into_iter()
                    .map(|join| (join.parent, join.rows))
                    .collect(),
            })
        });
    let contents = in_order(contents)?;
    let (labels, unlabelled) = labels
        .transpose()
        .map_or_else(|error| (None, Some(error)), |labels| (labels, None));
    let mut data = assemble(schema.clone(), contents, labels)?;
    if let Some(error) = unlabelled {
        data.examples = Err(error);
    }
    (data.warnings, data.day_first) = (warnings, day_first);
    data.note_cutoff_cells(entity_file);
    Ok(data)
}

/// The table of the data for each of the schema.
fn of_schema(mut found: Vec<RawTable>, schema: &Schema) -> Result<Vec<RawTable>> {
    for table in &schema.tables {
        let source = table
            .values_of
            .as_ref()
            .and_then(|name| Some((crate::raw::table(&found, &name.table).ok()?, &name.column)));
        if let Some((t, column)) = source {
            let made = listed::of(&table.name, &found[t], needed(&found[t], column)?);
            found.retain(|raw| raw.name != made.name);
            found.push(made);
        }
    }
    let take = |table: &Table| {
        let position = names::find(found.iter().map(|raw| &*raw.name), &table.name);
        let missing = || {
            Error::new(format_args!(
                "the data has no table {}, which the model uses",
                table
                    .values_of
                    .as_ref()
                    .map_or(&table.name, |source| &source.table)
            ))
        };
        let mut raw = found.swap_remove(position.ok_or_else(missing)?);
        // An export of no rows may not even have a header.
        if raw.len == 0 && raw.headers.is_empty() {
            let references = table.references.iter().flat_map(|r| &r.columns);
            let attributes = table.columns.iter().map(|column| &column.name);
            raw.headers = table
                .key
                .iter()
                .chain(references)
                .chain(attributes)
                .cloned()
                .collect();
            raw.columns = vec![Cells::default(); raw.headers.len()];
        }
        Ok(raw)
    };
    schema.tables.iter().map(take).collect()
}

fn needed(raw: &RawTable, column: &str) -> Result<usize> {
    let missing = || {
        raw.fault(format_args!(
            "the column {}.{column} is missing, and the model uses it",
            raw.name
        ))
    };
    raw.position(column).ok_or_else(missing)
}

fn layout(table: &Table, raw: &RawTable, schema: &Schema) -> Result<Layout> {
    let join = |reference: &relsep_core::Reference| {
        let columns = reference.columns.iter().map(|name| needed(raw, name));
        let parent = schema
            .tables
            .iter()
            .position(|other| other.name == reference.table);
        let unknown = || {
            Error::new(format_args!(
                "the model's schema lacks the table {}",
                reference.table
            ))
        };
        let (columns, parent) = (columns.collect::<Result<_>>()?, parent.ok_or_else(unknown)?);
        Ok(ForeignKey {
            matched: reference.matched,
            ..ForeignKey::new(columns, parent, Reason::Model)
        })
    };
    Ok(Layout {
        joins: table.references.iter().map(join).collect::<Result<_>>()?,
        is_entity: schema.entities.contains(&table.name),
        ..Layout::default()
    })
}
