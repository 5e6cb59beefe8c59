//! Reading a SQLite or PostgreSQL database for a task.

mod fetched;
mod odd;
mod views;

use crate::error::{Error, Result};
use crate::examples_file::ExamplesFile;
use crate::raw::{Cells, RawTable};
use crate::sample;
use crate::schema_file::SchemaFile;
use crate::source::engine::{self, Engine};
use fetched::Fetched;

/// `sample` has a size and a seed.
pub(crate) fn fetch(
    engine: &mut dyn Engine,
    file: &SchemaFile,
    examples: Option<&ExamplesFile>,
    sample: Option<(usize, u64)>,
) -> Result<Fetched> {
    let mut found = views::catalogue(engine, file, examples)?;
    for table in &mut found.tables {
        table.columns = vec![Cells::default(); table.headers.len()];
    }
    if let Some(sample) = sample.filter(|_| examples.is_none()) {
        let mut rows = 0;
        let refused = each(engine, &mut found.tables, |engine, table| {
            engine.count(table).map(|count| rows += count)
        })?;
        odd::leave_out(&mut found, refused, file, examples)?;
        let (tables, warnings) = (&mut found.tables, &mut found.warnings);
        found.cut = sample::cut(engine, tables, rows, file, sample, warnings)?;
    }
    if found.cut.is_none() {
        let refused = each(engine, &mut found.tables, |engine, table| {
            engine::fill(engine, std::slice::from_mut(table))
        })?;
        odd::leave_out(&mut found, refused, file, examples)?;
    }
    Ok(found)
}

/// Does `work` on each table, and gives the names of those that the engine refused, with its cause.
fn each(
    engine: &mut dyn Engine,
    tables: &mut [RawTable],
    mut work: impl FnMut(&mut dyn Engine, &mut RawTable) -> Result<()>,
) -> Result<Vec<(String, Error)>> {
    let mut refused = Vec::new();
    for table in tables {
        match work(engine, table) {
            Err(error) if engine.recover() => refused.push((table.name.clone(), error)),
            done => done?,
        }
    }
    Ok(refused)
}
