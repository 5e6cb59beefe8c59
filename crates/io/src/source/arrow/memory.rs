//! Tables that are in memory already.

use std::convert::Infallible;

use arrow_array::RecordBatch;
use rayon::prelude::*;

use crate::error::{Error, Result, in_order};
use crate::raw::RawTable;
use crate::source::Wanted;
use crate::source::stream::Stream;

/// The wanted tables, sorted by name.
pub(crate) fn tables(
    mut tables: Vec<(String, Vec<RecordBatch>)>,
    wanted: Wanted<'_>,
) -> Result<Vec<RawTable>> {
    tables.retain(|(name, _)| wanted.table(name));
    tables.sort_by(|a, b| a.0.cmp(&b.0));
    if let Some(pair) = tables.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(Error::new(format_args!(
            "two tables are named {}",
            pair[0].0
        )));
    }
    in_order((tables.into_par_iter()).map(|(name, batches)| table(&name, batches, wanted)))
}

pub(crate) fn table(name: &str, batches: Vec<RecordBatch>, wanted: Wanted<'_>) -> Result<RawTable> {
    let table = RawTable::empty(name, format_args!("the table {name}"));
    let Some(schema) = batches.first().map(RecordBatch::schema) else {
        return Err(table.fault("there is no batch; for no rows, give an empty one"));
    };
    if batches
        .iter()
        .any(|batch| batch.schema_ref().fields() != schema.fields())
    {
        return Err(table.fault("its batches differ in their columns"));
    }
    let batches = batches.into_iter().map(Ok::<_, Infallible>);
    super::read(
        table,
        schema.fields(),
        batches,
        wanted,
        &mut Stream::default(),
    )
}
