//! Reading a SQLite or PostgreSQL database for a task.

mod fetched;
mod odd;
mod views;

use hashbrown::HashMap;

use crate::error::Result;
use crate::examples_file::ExamplesFile;
use crate::raw::RawTable;
use crate::schema_file::SchemaFile;
use crate::source::engine::{self, Engine};
use fetched::Fetched;

/// The tables with all their rows.
pub(crate) fn fetch(
    engine: &mut dyn Engine,
    file: &SchemaFile,
    examples: Option<&ExamplesFile>,
) -> Result<Fetched> {
    each(engine, file, examples, |engine, table| {
        engine::fill(engine, std::slice::from_mut(table))
    })
}

/// The tables with no rows, and by their names the number that they have.
pub(crate) fn counted(
    engine: &mut dyn Engine,
    file: &SchemaFile,
    examples: Option<&ExamplesFile>,
) -> Result<(Fetched, HashMap<String, usize>)> {
    let mut counts = HashMap::new();
    let found = each(engine, file, examples, |engine, table| {
        counts.insert(table.name.clone(), engine.count(table)?);
        Ok(())
    })?;
    Ok((found, counts))
}

/// Does `work` on each table of the catalogue. One that the engine refuses may be left out.
fn each(
    engine: &mut dyn Engine,
    file: &SchemaFile,
    examples: Option<&ExamplesFile>,
    mut work: impl FnMut(&mut dyn Engine, &mut RawTable) -> Result<()>,
) -> Result<Fetched> {
    let (mut found, mut refused) = (views::catalogue(engine, file, examples)?, Vec::new());
    for table in &mut found.tables {
        table.clear();
        match work(engine, table) {
            Err(error) if engine.recover() => refused.push((table.name.clone(), error)),
            done => done?,
        }
    }
    odd::leave_out(&mut found, refused, file, examples)?;
    Ok(found)
}
