//! Checking the primary keys and following the foreign keys.

use hashbrown::HashMap;
use rayon::prelude::*;
use relsep_core::{NULL, Names};

use super::layout::{ForeignKey, Layout, is_parent};
use crate::error::{Result, in_order, quoted};
use crate::finding::Reason;
use crate::key::{Index, Key};
use crate::raw::{Cells, RawTable, Words};
use crate::value::{is_missing, time};

/// With this many values on each side, a join that mostly matched in training must match some.
const ENOUGH_KEYS: usize = 20;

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
    let dangles = |&row: &usize| join.rows[row] == NULL && foreign.is_set(row);
    let dangling: Vec<usize> = (0..table.len).filter(dangles).collect();
    let (child, count) = (table.label(&join.columns), dangling.len());
    let joined = join.rows.iter().filter(|&&row| row != NULL).count();
    let matched = (100 * joined).checked_div(joined + count).map(|m| m as u8);
    let trained = std::mem::replace(&mut join.matched, matched);
    let Some(&first) = dangling.first() else {
        return Ok(None);
    };
    let example = format!(
        "such as {} on {}",
        quoted(&foreign.id(first)),
        table.origin.row(first)
    );
    let trained = trained.filter(|_| join.reason == Reason::Model);
    if let Some(trained) = trained {
        let (lost, example) = respelt(&foreign, &dangling, &index.key);
        if let Some((row, key)) = example
            && 100 * lost > (100 - usize::from(trained.min(100))) * (joined + count)
        {
            return Err(table.fault(format_args!(
                "{child} no longer joins: {lost} of its values differ from those of {parent} only \
                 in leading zeros, such as {} on {} from {}; write both alike, as in training",
                quoted(&foreign.id(row)),
                table.origin.row(row),
                quoted(&index.key.id(key))
            )));
        }
    }
    // A few entities that are scored may well have no children.
    let is_due = trained.is_some_and(|t| t >= 50) && count.min(index.key.len()) >= ENOUGH_KEYS;
    if joined == 0 && index.key.len() > 0 && (join.reason != Reason::Model || is_due) {
        return Err(table.fault(format_args!(
            "the join matches nothing: no value of {child}, {example}, is among those of \
             {parent}, such as {}",
            quoted(&index.key.id(0))
        )));
    }
    let are = if count == 1 { "value is" } else { "values are" };
    let fall = trained.zip(matched).filter(|(then, now)| now < then);
    let fall = fall.map_or(String::new(), |(then, now)| {
        format!("; {now}% of its values join, where {then}% did in training")
    });
    Ok(Some(format!(
        "{child}: {count} dangling {are} not in {parent} and will join nothing, {example}{fall}"
    )))
}

/// The number of `dangling` rows that would join but for leading zeros, and the first with its parent.
fn respelt(
    foreign: &Key<'_>,
    dangling: &[usize],
    key: &Key<'_>,
) -> (usize, Option<(usize, usize)>) {
    if matches!((foreign, key), (Key::Whole(_), Key::Whole(_))) {
        return (0, None);
    }
    let unpadded = |key: &Key<'_>, row| {
        let id = key.id(row);
        let parts = id.split('|').map(|part| part.trim_start_matches('0'));
        parts.collect::<Vec<_>>().join("|")
    };
    let rows: HashMap<_, _> = (0..key.len())
        .map(|row| (unpadded(key, row), row))
        .collect();
    let parent = |&row: &usize| Some((row, *rows.get(&unpadded(foreign, row))?));
    let mut found = dangling.iter().filter_map(parent);
    let first = found.next();
    (first.map_or(0, |_| 1 + found.count()), first)
}

/// The key columns that hold words, where an engine's collation could decide what is equal.
pub(super) fn text_keys((table, layout): (&RawTable, &Layout)) -> Vec<String> {
    // UUIDs, bytes and times have types of their own.
    let is_letter = |c: char| c.is_alphabetic() && !c.is_ascii_hexdigit();
    let is_word = |word: &str| {
        word.contains(is_letter) && !is_missing(word) && time::parse(word, false).is_none()
    };
    let is_text = |&c: &usize| {
        (layout.key().contains(&c) || layout.refers_with(c))
            && matches!(&table.columns[c], Cells::Text(text) if text.words.iter().any(is_word))
    };
    let mut names = table.names(&Vec::from_iter((0..table.headers.len()).filter(is_text)));
    names.sort();
    names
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
