//! The two ways in: with a schema to settle, or with one that training has settled.

use std::path::Path;

use relsep_core::Schema;

use crate::error::{Error, Result};
use crate::examples_file::ExamplesFile;
use crate::schema_file::SchemaFile;
use crate::source::{Source, Wanted};
use crate::{Dataset, Options, facts, tables};

/// Reads tables or facts, and infers whatever `options` and the source do not declare.
///
/// `source` is a folder of CSV, TSV or Parquet tables, a SQLite file, a PostgreSQL URL, a fact
/// file, a folder with `bk.pl` and `exs.pl`, or a snapshot. It is opened read-only.
pub fn load(source: impl AsRef<Path>, options: &Options) -> Result<Dataset> {
    load_any(source.as_ref(), None, options)
}

/// Reads data with the keys and types of `schema`, such as a model's, and infers nothing.
///
/// Other tables and columns are not read. The target may be missing.
pub fn load_as(source: impl AsRef<Path>, schema: &Schema, options: &Options) -> Result<Dataset> {
    load_any(source.as_ref(), Some(schema), options)
}

fn load_any(path: &Path, schema: Option<&Schema>, options: &Options) -> Result<Dataset> {
    let start = std::time::Instant::now();
    let declared = SchemaFile::of(options)?;
    let examples = options
        .examples
        .as_deref()
        .map(ExamplesFile::read)
        .transpose()?;
    let mut source = Source::at(path)?;
    options
        .examples
        .iter()
        .for_each(|file| source.exclude(file));
    let mut data = match &source {
        Source::Facts(files) => facts::read(files)?,
        _ => {
            let raw = source.tables(match schema {
                Some(schema) if !schema.is_facts() => Wanted::Only(schema),
                _ => Wanted::Except(&declared.ignore.0),
            })?;
            tracing::debug!(elapsed = ?start.elapsed(), "read the source");
            match schema {
                Some(schema) if !schema.is_facts() => tables::conform(raw, schema, &declared)?,
                _ if declared.target.is_none() && facts::are_relations(&raw) => {
                    facts::from_tables(&raw)?
                }
                _ => tables::settle(raw, &declared, examples.as_ref())?,
            }
        }
    };
    check_kind(&data, schema, &declared)?;
    if let Some(examples) = &examples {
        examples.apply(&mut data, declared.positive.as_deref())?;
    }
    if data.database.schema().is_facts() {
        facts::default_entities(&mut data);
    }
    data.declared = declared;
    tracing::debug!(elapsed = ?start.elapsed(), "loaded the data");
    Ok(data)
}

fn check_kind(data: &Dataset, schema: Option<&Schema>, declared: &SchemaFile) -> Result<()> {
    let has_task = declared.target.is_some() || declared.cutoff.is_some();
    Err(Error::new(
        match (
            data.database.schema().is_facts(),
            schema.map(Schema::is_facts),
        ) {
            (true, Some(false)) => "the model was trained on tables, but the data is facts",
            (false, Some(true)) => "the model was trained on facts, but the data is tables",
            (true, _) if has_task => "facts carry their own labels, and take no target or cutoff",
            _ => return Ok(()),
        },
    ))
}
