//! Snapshots: a loaded dataset as one binary file.
//!
//! A snapshot has a heading, the indexed database for the task that it was packed with, and then
//! the tables as the source had them. Only another task, or a model with other types, reads those.

mod frames;
mod indexed;
mod source;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use relsep_core::{Examples, Schema, Table};
use serde::{Deserialize, Serialize};

pub(crate) use self::frames::MAGIC;
use self::frames::{Reader, Writer, damaged};
use crate::error::{Error, Result};
use crate::raw::RawTable;
use crate::schema_file::SchemaFile;
use crate::source::Wanted;
use crate::{Dataset, Finding, write_atomically};

#[derive(Serialize, Deserialize)]
struct Heading {
    schema: Schema,
    declared: SchemaFile,
    findings: Vec<Finding>,
    warnings: Vec<String>,
    is_sample: bool,
    #[serde(default)]
    has_default_entities: bool,
    has_entities: bool,
    /// None if there are no labels.
    classes: Option<Vec<String>>,
    /// The number of source tables. Facts have none, nor has a cut, which is good for one task only.
    tables: usize,
}

pub(crate) fn write(path: &Path, data: &Dataset, tables: &[RawTable]) -> Result<()> {
    let (entities, examples) = (data.entities().ok(), data.examples().ok());
    write_atomically(path, |out| {
        let mut out = Writer::start(out)?;
        out.document(&Heading {
            schema: data.database.schema().clone(),
            declared: data.declared.clone(),
            findings: data.findings.clone(),
            warnings: data.warnings.clone(),
            is_sample: data.is_sample,
            has_default_entities: data.has_default_entities,
            has_entities: entities.is_some(),
            classes: examples.map(|examples| examples.classes().into()),
            tables: tables.len(),
        })?;
        indexed::write(&mut out, &data.database)?;
        if let Some(entities) = entities {
            indexed::write_tuples(&mut out, entities)?;
        }
        if let Some(examples) = examples {
            indexed::write_tuples(&mut out, examples.tuples())?;
            out.list(examples.labels())?;
        }
        tables
            .iter()
            .try_for_each(|table| source::write(&mut out, table))?;
        out.finish()
    })
}

/// An open snapshot, of which the heading has been read.
pub(crate) struct Snapshot {
    path: PathBuf,
    heading: Heading,
    reader: Reader,
}

impl Snapshot {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let open = || -> io::Result<Self> {
            let mut reader = Reader::start(File::open(path)?)?;
            let (path, heading) = (path.into(), reader.document()?);
            Ok(Self {
                path,
                heading,
                reader,
            })
        };
        open().map_err(|error| Error::file(path, error))
    }

    /// The task and schema file that it was packed with.
    pub(crate) fn declared(&self) -> &SchemaFile {
        &self.heading.declared
    }

    pub(crate) fn has_tables(&self) -> bool {
        self.heading.tables > 0
    }

    /// Whether the indexed database is what reading the tables would give: with the types of
    /// `schema` if there is one, and else as `declared`.
    pub(crate) fn serves(&self, schema: Option<&Schema>, declared: &SchemaFile) -> bool {
        let own = &self.heading.schema;
        let ignores_time = own.cutoff.is_none();
        let has = |table: &Table| {
            own.table(&table.name).is_some_and(|own| {
                (&own.key, own.link) == (&table.key, table.link)
                    && (ignores_time || own.time == table.time)
                    && (!table.link || own.references == table.references)
                    && table
                        .references
                        .iter()
                        .all(|key| own.references.contains(key))
                    && table
                        .columns
                        .iter()
                        .all(|column| own.columns.contains(column))
            })
        };
        own.is_facts()
            || schema.map_or(declared == self.declared(), |schema| {
                (&schema.entities, &schema.cutoff) == (&own.entities, &own.cutoff)
                    && schema.tables.iter().all(has)
            })
    }

    pub(crate) fn dataset(&mut self) -> Result<Dataset> {
        let (heading, from) = (&self.heading, &mut self.reader);
        let mut read = || -> io::Result<Dataset> {
            let mut data = Dataset::new(indexed::read(from, heading.schema.clone())?);
            if heading.has_entities {
                data.entities = Ok(indexed::read_tuples(from, &data.database)?);
            }
            if let Some(classes) = &heading.classes {
                let (tuples, labels) = (indexed::read_tuples(from, &data.database)?, from.list()?);
                data.examples =
                    Ok(Examples::new(tuples, labels, classes.clone()).map_err(|_| damaged())?);
            }
            data.findings.clone_from(&heading.findings);
            data.warnings.clone_from(&heading.warnings);
            data.is_sample = heading.is_sample;
            data.has_default_entities = heading.has_default_entities;
            Ok(data)
        };
        read().map_err(|error| Error::file(&self.path, error))
    }

    pub(crate) fn tables(mut self, wanted: Wanted<'_>) -> Result<Vec<RawTable>> {
        if !self.has_tables() {
            let cause = "the snapshot is a sample that was cut out for another task or model; \
                         use the whole data";
            return Err(Error::file(&self.path, cause));
        }
        self.dataset()?;
        let place = self.path.display().to_string();
        let tables = (0..self.heading.tables).map(|_| source::read(&mut self.reader, &place));
        let tables = tables.collect::<io::Result<Vec<_>>>();
        let mut tables = tables.map_err(|error| Error::at(place, error))?;
        tables.retain(|table| wanted.table(&table.name));
        Ok(tables)
    }
}
