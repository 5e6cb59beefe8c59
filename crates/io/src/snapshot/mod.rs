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

use relsep_core::{Clock, Column, Examples, Reference, Schema, Spelling, Table};
use serde::{Deserialize, Serialize};

pub(crate) use self::frames::MAGIC;
use self::frames::{Reader, Writer, damaged};
use crate::error::{Error, Result};
use crate::forecast::Hints;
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
    /// What the examples are grouped by. Their groups then follow their labels.
    #[serde(default)]
    group: Option<String>,
    /// Whether the times at which the labels are known follow those.
    #[serde(default)]
    has_label_times: bool,
    /// The loss, if the labels are amounts.
    #[serde(default)]
    loss: Option<relsep_core::Loss>,
    /// Whether the weights of the examples come last.
    #[serde(default)]
    has_weights: bool,
    /// Whether each list of tuples is followed by its cutoffs.
    #[serde(default)]
    has_own_cutoffs: bool,
    /// Where the examples lie, if a question made them.
    #[serde(default)]
    account: Option<relsep_forecast::Account>,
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
            group: data.group.clone(),
            has_label_times: examples.is_some_and(|examples| examples.known_at().is_some()),
            loss: examples
                .filter(|it| it.amounts().is_some())
                .map(Examples::loss),
            has_weights: examples.is_some_and(|it| it.weights().is_some()),
            has_own_cutoffs: entities.is_some_and(|entities| entities.cutoffs().is_some()),
            account: data.account,
            tables: tables.len(),
        })?;
        indexed::write(&mut out, &data.database)?;
        if let Some(entities) = entities {
            indexed::write_tuples(&mut out, entities)?;
        }
        if let Some(examples) = examples {
            indexed::write_tuples(&mut out, examples.tuples())?;
            match examples.amounts() {
                Some(amounts) => out.list(amounts)?,
                None => out.list(examples.labels())?,
            }
            examples
                .groups()
                .map(|groups| out.list(groups))
                .transpose()?;
            examples
                .known_at()
                .map(|times| out.list(times))
                .transpose()?;
            examples.weights().map(|all| out.list(all)).transpose()?;
        }
        tables
            .iter()
            .try_for_each(|table| source::write(&mut out, table))?;
        out.finish()
    })
}

fn one_each<T: frames::Item>(from: &mut Reader, len: usize) -> io::Result<Vec<T>> {
    let list = from.list()?;
    frames::require(list.len() == len).map(|()| list)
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

    /// Whether the indexed database has the values that reading the tables would give: with the
    /// types of `schema` if there is one, and else as `declared`.
    pub(crate) fn serves(&self, schema: Option<&Schema>, declared: &SchemaFile) -> bool {
        let own = &self.heading.schema;
        let is_read_alike = |a: &Column, b: &Column| {
            (&a.name, a.kind, &a.coding, &a.missing) == (&b.name, b.kind, &b.coding, &b.missing)
                && (&a.blanks, &a.special) == (&b.blanks, &b.special)
                && [b.spelling, Spelling::default()].contains(&a.spelling)
                && (a.unit.is_none() || a.unit == b.unit)
                && (a.categories.keys().eq(b.categories.keys()) || !self.has_tables())
        };
        let is_same = |a: &Reference, b: &Reference| {
            (&a.columns, &a.table, a.hub) == (&b.columns, &b.table, b.hub)
        };
        let has = |table: &Table| {
            own.table(&table.name).is_some_and(|own| {
                (&own.key, own.link) == (&table.key, table.link)
                    && (!table.link || own.references.len() == table.references.len())
                    && (!table.link
                        || own
                            .references
                            .iter()
                            .zip(&table.references)
                            .all(|(a, b)| is_same(a, b)))
                    && table
                        .references
                        .iter()
                        .all(|key| own.references.iter().any(|own| is_same(key, own)))
                    && table
                        .columns
                        .iter()
                        .all(|column| own.columns.iter().any(|own| is_read_alike(column, own)))
            })
        };
        // Format 1 read fewer kinds of time, so its tables are read again.
        let is_current = self.reader.version == frames::VERSION || !self.has_tables();
        own.is_facts()
            || schema.map_or(declared == self.declared() && is_current, |schema| {
                schema.entities == own.entities
                    && schema.tables.iter().all(has)
                    && !self.heading.has_own_cutoffs
            })
    }

    /// The indexed database, under what `schema` lets a cutoff see if there is one. Otherwise it
    /// comes with hints if that is yet to be settled.
    pub(crate) fn served(
        &mut self,
        schema: Option<&Schema>,
    ) -> Result<(Dataset, Option<Vec<Hints>>)> {
        let mut data = self.dataset()?;
        let mut own = data.database.schema().clone();
        if own.is_facts() || (schema.is_none() && self.reader.version == frames::VERSION) {
            return Ok((data, None));
        }
        match schema {
            Some(schema) => {
                for table in &mut own.tables {
                    *table = schema.table(&table.name).unwrap_or(table).clone();
                }
                (own.cutoff, own.clock) = (schema.cutoff.clone(), schema.clock.clone());
            }
            None => own.clock = own.is_timed().then(Clock::default),
        }
        let hints = schema
            .is_none()
            .then(|| vec![Hints::default(); own.tables.len()]);
        data.database = data.database.with_schema(own)?;
        Ok((data, hints))
    }

    fn dataset(&mut self) -> Result<Dataset> {
        let (heading, from) = (&self.heading, &mut self.reader);
        let mut read = || -> io::Result<Dataset> {
            let mut data = Dataset::new(indexed::read(from, heading.schema.clone())?);
            let tuples = |from: &mut Reader| {
                let tuples = indexed::read_tuples(from, &data.database)?;
                match heading.has_own_cutoffs {
                    true => one_each(from, tuples.len()).map(|cutoffs| tuples.at(cutoffs)),
                    false => Ok(tuples),
                }
            };
            if heading.has_entities {
                data.entities = Ok(tuples(from)?);
            }
            if let Some(classes) = &heading.classes {
                let examples = match (tuples(from)?, heading.loss) {
                    (tuples, Some(loss)) => Examples::of_amounts(tuples, from.list()?, loss),
                    (tuples, None) => Examples::new(tuples, from.list()?, classes.clone()),
                };
                let mut examples = examples.map_err(|_| damaged())?;
                let len = examples.len();
                if heading.group.is_some() {
                    examples = examples.in_groups(one_each(from, len)?);
                }
                if heading.has_label_times {
                    examples = examples.labelled_at(one_each(from, len)?);
                }
                if heading.has_weights {
                    examples = examples.weighted(from.list()?).map_err(|_| damaged())?;
                }
                data.examples = Ok(examples);
            }
            data.findings.clone_from(&heading.findings);
            data.warnings.clone_from(&heading.warnings);
            data.group.clone_from(&heading.group);
            (data.is_sample, data.account) = (heading.is_sample, heading.account);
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
