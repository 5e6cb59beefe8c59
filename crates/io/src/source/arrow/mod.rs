//! Arrow record batches as a table. Parquet, Arrow files, JSON Lines and tables in memory all come this way.

mod column;
pub(super) mod ipc;
pub(super) mod json;
pub(crate) mod memory;
#[cfg(feature = "parquet")]
pub(super) mod parquet;
#[cfg(all(test, feature = "parquet"))]
mod tests;
#[cfg(feature = "parquet")]
mod write;

use std::fmt::Display;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, FieldRef, Fields};
use hashbrown::HashMap;
use rayon::prelude::*;

#[cfg(feature = "parquet")]
pub use self::write::{write_parquet, write_parquet_values};
use super::Wanted;
use super::stream::{self, Stream};
use crate::error::{Result, in_order};
use crate::limits;
use crate::raw::{CellsBuilder, RawTable};

/// A column that is not a struct. The fields of a struct are columns named `outer.inner`.
struct Leaf<'a> {
    name: String,
    field: &'a FieldRef,
}

/// Fills an empty table from batches that have at least the wanted ones of these fields.
fn read<E: Display + Send>(
    mut table: RawTable,
    fields: &Fields,
    mut batches: impl Iterator<Item = Result<RecordBatch, E>> + Send,
    wanted: Wanted<'_>,
    stream: &mut Stream<'_>,
) -> Result<RawTable> {
    let mut leaves = Vec::new();
    flatten(fields, "", 0, &mut leaves).map_err(|cause| table.fault(cause))?;
    // pandas stores an index that has no name under this one.
    leaves.retain(|leaf| {
        !leaf.name.starts_with("__index_level_") && wanted.column(&table.name, &leaf.name)
    });
    leaves.retain(|leaf| {
        let kind = column::unreadable(leaf.field.data_type());
        let warning = |kind| format!("{}.{} holds {kind}, and is left out", table.name, leaf.name);
        table.warnings.extend(kind.map(warning));
        kind.is_none()
    });
    if leaves.len() > limits::COLUMNS {
        return Err(table.fault(limits::passed(limits::COLUMNS, "columns")));
    }
    table.headers = leaves.iter().map(|leaf| leaf.name.clone()).collect();
    table.check_headers()?;

    let mut builders: Vec<_> = leaves.iter().map(|_| CellsBuilder::default()).collect();
    let mut next = batches.next();
    while let Some(batch) = next {
        let batch = batch.map_err(|cause| table.fault(cause))?;
        if batch.num_rows() > 0 && stream.is_due(table.len, leaves.len()) {
            let (len, taken) = (table.len, builders.iter_mut().map(std::mem::take));
            let mut front = stream::front(&mut table, len);
            front.columns = taken.map(CellsBuilder::finish).collect();
            stream.hand(front)?;
        }
        if table.len.saturating_add(batch.num_rows()) > limits::ROWS {
            return Err(table.fault(limits::passed(limits::ROWS, "rows")));
        }
        let store = || store(&batch, &leaves, &mut builders, &table);
        let stored;
        (next, stored) = rayon::join(|| batches.next(), store);
        stored?;
        table.len += batch.num_rows();
    }
    table.columns = builders.into_iter().map(CellsBuilder::finish).collect();
    Ok(table)
}

fn flatten<'a>(
    fields: &'a Fields,
    outer: &str,
    depth: usize,
    leaves: &mut Vec<Leaf<'a>>,
) -> Result<(), String> {
    if depth >= limits::NESTING {
        return Err(limits::passed(limits::NESTING, "levels of fields"));
    }
    for field in fields {
        let name = format!("{outer}{}", field.name().trim());
        match field.data_type() {
            DataType::Struct(inner) => flatten(inner, &(name + "."), depth + 1, leaves)?,
            _ => leaves.push(Leaf { name, field }),
        }
    }
    Ok(())
}

/// The array of each leaf, with the rows in which it or a struct around it is null.
type Arrays<'a> = HashMap<String, (&'a dyn Array, Option<NullBuffer>)>;

fn gather<'a>(
    array: &'a dyn Array,
    name: String,
    outer: Option<&NullBuffer>,
    all: &mut Arrays<'a>,
) {
    let nulls = NullBuffer::union(outer, array.logical_nulls().as_ref());
    let Some(inner) = array.as_struct_opt() else {
        all.insert(name, (array, nulls));
        return;
    };
    for (field, array) in inner.fields().iter().zip(inner.columns()) {
        let name = format!("{name}.{}", field.name().trim());
        gather(array, name, nulls.as_ref(), all);
    }
}

fn store(
    batch: &RecordBatch,
    leaves: &[Leaf<'_>],
    builders: &mut [CellsBuilder],
    table: &RawTable,
) -> Result<()> {
    let mut arrays = Arrays::new();
    for (field, array) in batch.schema_ref().fields().iter().zip(batch.columns()) {
        gather(array, field.name().trim().into(), None, &mut arrays);
    }
    let stored = builders.par_iter_mut().zip(leaves).map(|(cells, leaf)| {
        let missing = || table.fault(format_args!("some rows lack the column {}", leaf.name));
        let (array, nulls) = arrays.get(&leaf.name).ok_or_else(missing)?;
        column::push(cells, leaf.field, *array, nulls.as_ref())
            .map_err(|cause| table.origin.cell(cells.len(), &leaf.name, cause))
    });
    in_order(stored).map(drop)
}
