//! Checking the primary keys and following the foreign keys.

use rayon::prelude::*;
use relsep_core::{NULL, Names};

use super::{ForeignKey, Layout, is_parent};
use crate::error::{Result, in_order, quoted};
use crate::finding::Reason;
use crate::key::{Index, Key};
use crate::raw::{RawTable, Words};

/// The ids of a table with a key, in canonical order, and that order unless it is the source's.
pub(super) type Keyed = (Names, Option<Vec<u32>>);

/// Fills in the rows of each foreign key, and orders the tables that have a key.
pub(super) fn resolve(
    tables: &[RawTable],
    layouts: &mut [Layout],
    warnings: &mut Vec<String>,
) -> Result<Vec<Option<Keyed>>> {
    let indexes = (0..tables.len()).into_par_iter();
    let indexes = in_order(indexes.map(|t| index(tables, layouts, t)))?;
    let keys: Vec<Vec<usize>> = layouts.iter().map(|layout| layout.key().to_vec()).collect();
    let mut joins = Vec::new();
    for (table, layout) in tables.iter().zip(layouts) {
        joins.extend(layout.joins.iter_mut().map(|join| (table, join)));
    }
    let follow = |(table, join): (&RawTable, &mut ForeignKey)| {
        let (parent, key) = (&tables[join.parent], &keys[join.parent]);
        match &indexes[join.parent] {
            Some(index) if key.len() == join.columns.len() => {
                follow(table, join, index, &parent.label(key))
            }
            _ => Err(table.fault(format_args!(
                "{} refers to {}, which has no key of {} column(s); declare its `key` in a \
                 schema file",
                table.label(&join.columns),
                parent.name,
                join.columns.len()
            ))),
        }
    };
    warnings.extend(
        in_order(joins.into_par_iter().map(follow))?
            .into_iter()
            .flatten(),
    );
    Ok(indexes
        .into_par_iter()
        .map(|index| index.map(|index| keyed(&index)))
        .collect())
}

fn index<'a>(tables: &'a [RawTable], layouts: &[Layout], t: usize) -> Result<Option<Index<'a>>> {
    let Some((key, reason)) = layouts[t].key.as_ref().filter(|(key, _)| !key.is_empty()) else {
        return Ok(None);
    };
    match (Index::new(Key::of(&tables[t], key)), reason) {
        (Ok(index), _) => Ok(Some(index)),
        // Columns that were unique in training by chance need not stay so.
        (Err(_), Reason::Model) if !layouts[t].is_entity && !is_parent(layouts, t) => Ok(None),
        (Err(flaw), Reason::Inferred(_)) => {
            let advice = "; if this is not the key, declare `key` for the table in a schema file";
            Err(flaw.error(&tables[t], key, advice))
        }
        (Err(flaw), _) => Err(flaw.error(&tables[t], key, "")),
    }
}

/// Resolves one foreign key, and gives a warning if some of its values dangle.
fn follow(
    table: &RawTable,
    join: &mut ForeignKey,
    index: &Index<'_>,
    parent: &str,
) -> Result<Option<String>> {
    let foreign = Key::of(table, &join.columns);
    join.rows = index.resolve(&foreign);
    let mut dangling = (0..table.len).filter(|&row| join.rows[row] == NULL && foreign.is_set(row));
    let Some(first) = dangling.next() else {
        return Ok(None);
    };
    let (child, count) = (table.label(&join.columns), 1 + dangling.count());
    let example = format!(
        "such as {} on {}",
        quoted(&foreign.id(first)),
        table.origin.row(first)
    );
    if join.reason != Reason::Model
        && index.key.len() > 0
        && join.rows.iter().all(|&row| row == NULL)
    {
        return Err(table.fault(format_args!(
            "the join matches nothing: no value of {child}, {example}, is among those of \
             {parent}, such as {}",
            quoted(&index.key.id(0))
        )));
    }
    let are = if count == 1 { "value is" } else { "values are" };
    Ok(Some(format!(
        "{child}: {count} dangling {are} not in {parent} and will join nothing, {example}"
    )))
}

fn keyed(index: &Index<'_>) -> Keyed {
    let (key, order) = (&index.key, index.order());
    let rows = (0..key.len()).map(|row| order.as_ref().map_or(row, |order| order[row] as usize));
    let ids = match key {
        Key::Whole(wholes) if rows.clone().zip(1..).all(|(row, n)| wholes[row] == n) => {
            Names::numbered(wholes.len() as u32)
        }
        Key::Whole(wholes) => rows.map(|row| wholes[row]).collect(),
        Key::Text(_) => {
            let ids: Words = rows.map(|row| key.id(row)).collect();
            ids.iter().collect()
        }
    };
    (ids, order)
}
