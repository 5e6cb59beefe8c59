//! Putting rows in a canonical order, so that nothing depends on their order in the source.

use rayon::prelude::*;
use relsep_core::{Coding, Column, Database, NULL, Names, Rows, Schema, Tuples, Values};

use super::joins::Keyed;
use crate::Dataset;
use crate::error::Result;
use crate::labels::Labels;
use crate::order::{self, inverse};

/// The content of one table, in the order of the source.
pub(super) struct Content {
    pub(super) len: usize,
    pub(super) keyed: Option<Keyed>,
    pub(super) values: Vec<Values>,
    /// For each foreign key, the parent table and its rows.
    pub(super) parents: Vec<(usize, Vec<u32>)>,
}

/// The data with these contents for the tables of `schema`, and labels for its one entity table.
pub(super) fn assemble(
    schema: Schema,
    contents: Vec<Content>,
    labels: Option<Labels>,
) -> Result<Dataset> {
    let ranks: Vec<Option<Vec<u32>>> = (contents.par_iter())
        .map(|content| content.keyed.as_ref()?.1.as_deref().map(inverse))
        .collect();
    let entity = match &schema.entities[..] {
        [only] => schema.tables.iter().position(|table| table.name == *only),
        _ => None,
    };
    let arrange = |(t, mut content): (usize, Content)| {
        for (parent, rows) in &mut content.parents {
            if let Some(ranks) = &ranks[*parent] {
                rows.iter_mut()
                    .filter(|row| **row != NULL)
                    .for_each(|row| *row = ranks[*row as usize]);
            }
        }
        let (ids, order) = match content.keyed.take() {
            // Its relation is sorted anyway.
            _ if schema.tables[t].link => (Names::numbered(content.len as u32), None),
            Some(keyed) => keyed,
            None => {
                let labels = labels.as_ref().filter(|_| entity == Some(t));
                let order = by_content(&content, &schema.tables[t].columns, labels);
                (
                    order.iter().map(|&row| i64::from(row) + 1).collect(),
                    Some(order),
                )
            }
        };
        let mut parents: Vec<_> = content.parents.into_iter().map(|(_, rows)| rows).collect();
        if let Some(order) = &order {
            content
                .values
                .par_iter_mut()
                .for_each(|values| permute_values(values, order));
            parents.par_iter_mut().for_each(|rows| permute(rows, order));
        }
        (
            Rows::new(ids, content.values, parents),
            order.filter(|_| entity == Some(t)),
        )
    };
    let (rows, orders): (Vec<_>, Vec<_>) =
        contents.into_par_iter().enumerate().map(arrange).unzip();

    let mut data = Dataset::new(Database::from_tables(schema, rows)?);
    let db = &data.database;
    if let Some((t, sort)) = entity.and_then(|t| Some((t, db.sort(&db.schema().tables[t].name)?))) {
        let elements = match &orders[t] {
            Some(order) => inverse(order)
                .iter()
                .map(|row| sort.elements().start + row)
                .collect(),
            None => sort.elements().collect(),
        };
        let entities = Tuples::new(1, elements);
        if let Some(labels) = labels {
            data.examples = Ok(labels
                .examples(&entities)
                .expect("no two rows are one entity")
                .0);
        }
        data.entities = Ok(entities);
    }
    Ok(data)
}

fn permute<T: Copy>(cells: &mut Vec<T>, order: &[u32]) {
    *cells = order.iter().map(|&row| cells[row as usize]).collect();
}

fn permute_values(values: &mut Values, order: &[u32]) {
    match values {
        Values::Number(numbers) => permute(numbers, order),
        Values::Category { codes, .. } => permute(codes, order),
        Values::Time(times) => permute(times, order),
        _ => unreachable!("the readers make no other kind of values"),
    }
}

/// Rows by their first parent, which keeps siblings together, then by a hash of all that they hold.
/// Sorting by a hash reads each column once, in order, where comparing rows would jump about.
fn by_content(content: &Content, columns: &[Column], labels: Option<&Labels>) -> Vec<u32> {
    let first = content.parents.first().map(|(_, rows)| rows);
    let all = content.values.iter().zip(columns);
    let (texts, others): (Vec<_>, Vec<_>) = all.partition(|it| it.1.coding == Coding::Text);
    let key = |row: usize| {
        let parents = content.parents.iter().map(|(_, rows)| u64::from(rows[row]));
        let cell = |&(values, _): &(&Values, _)| match values {
            _ if values.is_null(row) => u64::MAX,
            Values::Category { codes, .. } => u64::from(codes[row]),
            _ => values.number(row).to_bits(),
        };
        let values = others.iter().map(cell);
        let label = labels.into_iter().flat_map(|labels| labels.bits(row));
        let hash = parents.chain(values).chain(label).fold(0, crate::hash::mix);
        // Free text only breaks ties, as a certificate depends on this order and on no text.
        let hash = hash ^ (texts.iter().map(cell).fold(0, crate::hash::mix) >> 40);
        let parent = first.map_or(0, |rows| rows[row]);
        u128::from(parent) << 96 | u128::from(hash) << 32 | row as u128
    };
    let mut keys: Vec<_> = (0..content.len).into_par_iter().map(key).collect();
    // Siblings often come together and in order, and then only they need sorting.
    let parent = |key: &u128| key >> 96;
    match first.is_some() && keys.is_sorted_by_key(parent) {
        true => keys
            .chunk_by_mut(|a, b| parent(a) == parent(b))
            .for_each(order::sort),
        false => order::sort(&mut keys),
    }
    keys.iter().map(|&key| key as u32).collect()
}
