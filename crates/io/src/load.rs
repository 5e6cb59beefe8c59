//! The ways in: with a schema to settle, or with one that training has settled.

use std::path::Path;

use relsep_core::{Coding, Column, Kind, NULL, Schema, Values};
use relsep_forecast::{Cutoff, Scope};

use crate::error::{Error, Result};
use crate::examples_file::ExamplesFile;
use crate::facts::Derivation;
use crate::fetch::fetch;
use crate::forecast::{self, Hints};
use crate::raw::RawTable;
use crate::schema_file::SchemaFile;
use crate::source::{Opened, Source, Wanted};
use crate::{Dataset, Options, facts, sample, snapshot, tables};

/// Reads tables or facts, and infers whatever `options` and the source do not declare.
///
/// `source` is a folder or zip archive of tables (CSV, Parquet, Arrow, JSON Lines or workbooks), one
/// such file, a SQLite file, a PostgreSQL URL, a fact file, a task of Popper's or Aleph's, a
/// snapshot, or a [`Source`] in memory. It is opened read-only.
pub fn load(source: impl Into<Source>, options: &Options) -> Result<Dataset> {
    load_any(source.into(), None, options, None).map(checked)
}

/// Reads data with the keys and types of `schema`, such as a model's, and infers nothing.
///
/// Other tables and columns are not read. The target may be missing.
pub fn load_as(source: impl Into<Source>, schema: &Schema, options: &Options) -> Result<Dataset> {
    let schema = forecast::as_of(schema, options)?;
    load_any(source.into(), Some(&schema), options, None).map(checked)
}

/// Does as [`load_as`], and has only the entities in the `scope`, with their cutoffs.
/// Examples that are given stay as they are, and only get a cutoff if they have none.
pub fn load_to_score(
    source: impl Into<Source>,
    schema: &Schema,
    scope: &Scope,
    options: &Options,
) -> Result<Dataset> {
    let (source, mut scope) = (source.into(), scope.clone());
    let is_given = options.examples.is_some() || source.has_examples();
    let mut data = load_any(
        source,
        Some(&forecast::as_of(schema, options)?),
        options,
        None,
    )?;
    scope.test.take_if(|_| is_given);
    let entities = data.entities()?;
    if entities.cutoffs().is_none() && !(is_given && matches!(scope.cutoff, Cutoff::Events(_))) {
        let (db, entities) = scope.select(&data.database, entities)?;
        (data.database, data.entities) = (db, Ok(entities));
    }
    Ok(checked(data))
}

/// Does as [`load_as`], and makes examples as [`load`] does: from the question in `options`, its file
/// of examples or the schema's target, with their weights, groups and times.
pub fn load_labelled(
    source: impl Into<Source>,
    schema: &Schema,
    options: &Options,
) -> Result<Dataset> {
    let mut wider = schema.clone();
    for (name, kind) in [
        (&options.weight, Kind::Number),
        (&options.group, Kind::Category),
    ] {
        for table in &mut wider.tables {
            let column = name
                .as_ref()
                .and_then(|name| name.strip_prefix(&table.name)?.strip_prefix('.'));
            let mut keys = table
                .key
                .iter()
                .chain(table.references.iter().flat_map(|key| &key.columns));
            let column =
                column.filter(|&name| table.column(name).is_none() && !keys.any(|key| key == name));
            table
                .columns
                .extend(column.map(|name| Column::new(name, kind)));
        }
    }
    // A snapshot's own examples may be of another task, so its tables are asked for.
    let mut data = load_any(source.into(), Some(&wider), options, Some(&mut Vec::new()))?;
    forecast::label(&mut data)?;
    if !schema.is_facts() {
        data.database = data.database.with_schema(with_categories(schema, &data))?;
    }
    if let Some(size) = options.sample {
        sample::keep(&mut data, size, options.seed);
    }
    Ok(checked(data))
}

/// A model lists no categories of the columns that it does not read. Those get the ones of `data`.
fn with_categories(schema: &Schema, data: &Dataset) -> Schema {
    let mut schema = schema.clone();
    for table in &mut schema.tables {
        let unlisted = table
            .columns
            .iter_mut()
            .filter(|it| it.categories.is_empty() && it.coding != Coding::Text);
        for column in unlisted {
            if let Some(Values::Category { codes, names }) = data
                .database
                .sort(&table.name)
                .and_then(|sort| sort.values(&column.name))
            {
                let mut rows = vec![0; names.len()];
                codes
                    .iter()
                    .filter(|&&code| code != NULL)
                    .for_each(|&code| rows[code as usize] += 1);
                column.categories = names.iter().cloned().zip(rows).collect();
            }
        }
    }
    schema
}

/// Does as [`load`], and saves the result as a snapshot, [atomically](crate::write_atomically).
///
/// The snapshot is a source like any other. It remembers the task, and loads fastest with that one.
pub fn pack(
    source: impl Into<Source>,
    options: &Options,
    snapshot: impl AsRef<Path>,
) -> Result<Dataset> {
    let mut tables = Vec::new();
    let data = load_any(source.into(), None, options, Some(&mut tables))?;
    snapshot::write(snapshot.as_ref(), &data, &tables)?;
    Ok(checked(data))
}

fn checked(mut data: Dataset) -> Dataset {
    forecast::check_cutoffs(&mut data);
    data
}

/// What is asked of a source.
struct Request<'a> {
    schema: Option<&'a Schema>,
    declared: &'a SchemaFile,
    examples: Option<&'a ExamplesFile>,
    derivation: Derivation<'a>,
}

/// `copy` gets the tables as the source holds them, if they are read whole.
fn load_any(
    source: Source,
    schema: Option<&Schema>,
    options: &Options,
    copy: Option<&mut Vec<RawTable>>,
) -> Result<Dataset> {
    let _step = tracing::debug_span!("load").entered();
    #[cfg(feature = "arrow")]
    let given = source.examples.clone().map(|batches| {
        ExamplesFile::new(crate::source::arrow::memory::table(
            "examples",
            batches,
            Wanted::All,
        )?)
    });
    #[cfg(not(feature = "arrow"))]
    let given = None;
    let mut source = Opened::new(source)?;
    let mut declared = match &source {
        Opened::Snapshot(snapshot) => snapshot.declared().clone(),
        _ => SchemaFile::default(),
    };
    if schema.is_some() {
        declared.forget_task();
    }
    let mut declared = declared.with(options)?;
    let examples = options.examples.as_deref();
    examples.inspect(|file| source.exclude(file));
    if let Some(trained) = schema.and_then(|schema| schema.encoding.clone()) {
        declared.encoding.get_or_insert(trained.try_into()?);
    }
    let read = || examples.map(|file| ExamplesFile::read(file, declared.encoding));
    let examples = given.or_else(read).transpose()?;
    let has_own_cutoffs = examples
        .as_ref()
        .is_some_and(|file| file.cutoffs().is_some());
    if has_own_cutoffs && (options.cutoff.is_some() || options.as_of.is_some()) {
        return Err(Error::new(
            "the examples have a column `cutoff`, so they take no --cutoff or --as-of",
        ));
    }
    declared.cutoff.take_if(|_| has_own_cutoffs);
    if examples.is_some() && options.predict.is_none() {
        declared.forget_question();
    }
    declared.check_question(examples.is_some())?;
    let request = Request {
        schema: schema.filter(|schema| !schema.is_facts()),
        declared: &declared,
        examples: examples.as_ref(),
        derivation: Derivation {
            rules: schema.map_or(&[], |schema| &schema.background.rules),
            budget: &options.budget,
        },
    };
    let label = |data: &mut Dataset, hints: Option<&[Hints]>, examples: Option<&ExamplesFile>| {
        check_kind(data, schema, &declared)?;
        data.declared = declared.clone();
        let labels = examples.map(|file| file.apply(data)).transpose()?;
        let Some(hints) = hints else {
            return Ok(());
        };
        let _step = tracing::debug_span!("visibility").entered();
        forecast::settle(data, hints, &labels.unwrap_or_default())
    };
    let (mut drawn, mut warnings) = (None, Vec::new());
    if let Some(size) = options.sample.filter(|_| schema.is_none()) {
        let (examples, sample) = (request.examples, (size, options.seed));
        drawn = sample::draw(
            &mut source,
            &declared,
            examples,
            sample,
            &label,
            &mut warnings,
        )?;
    }
    let mut data = match drawn {
        Some(data) => data,
        None => {
            let (mut data, hints) = request.read(source, copy)?;
            label(&mut data, hints.as_deref(), request.examples)?;
            if let Some(cause) = hints.and_then(|_| sample::hub_in_question(&data)) {
                return Err(Error::new(format_args!(
                    "{cause}; give data that has them, and take out `hub = true`"
                )));
            }
            data.warnings.append(&mut warnings);
            data
        }
    };
    if data.database.schema().is_facts() {
        if declared.closed_world {
            facts::close_world(&mut data)?;
        }
        facts::default_entities(&mut data);
        if examples.is_none() {
            facts::choose_positive(&mut data, declared.positive.as_deref())?;
        }
    }
    if let Some(size) = options.sample {
        sample::keep(&mut data, size, options.seed);
    }
    let typed = schema.map(|schema| &schema.background.arguments[..]);
    let typed = typed.filter(|arguments| !arguments.is_empty());
    if data.database.schema().is_facts() && (options.typed || typed.is_some()) {
        facts::keep_apart(&mut data, typed)?;
    }
    Ok(data)
}

impl Request<'_> {
    /// The data, with hints if what it shows is yet to be settled.
    fn read(
        &self,
        mut source: Opened,
        copy: Option<&mut Vec<RawTable>>,
    ) -> Result<(Dataset, Option<Vec<Hints>>)> {
        let (schema, declared) = (self.schema, self.declared);
        let wanted = schema.map_or(Wanted::Declared(declared), Wanted::Only);
        let (mut views, mut warnings) = (Vec::new(), Vec::new());
        // A file of examples may be about another table than the snapshot's task is.
        let wants_tables = copy.is_some() || (self.examples.is_some() && schema.is_none());
        let reading = tracing::debug_span!("read").entered();
        let mut raw = match &mut source {
            Opened::Facts(files) => return Ok((facts::read(files, self.derivation)?, None)),
            Opened::Text(text) => return Ok((facts::from_text(text, self.derivation)?, None)),
            Opened::Snapshot(snapshot)
                if snapshot.serves(schema, declared)
                    && !(wants_tables && snapshot.has_tables()) =>
            {
                return snapshot.served(schema);
            }
            Opened::Database(engine) if schema.is_none() => {
                let found = fetch(&mut **engine, declared, self.examples)?;
                drop(source);
                (views, warnings) = (found.views, found.warnings);
                found.tables
            }
            _ => source.tables(wanted, declared.encoding)?,
        };
        reading.exit();
        let _step = tracing::debug_span!("columns").entered();
        if let Some(schema) = schema {
            return Ok((tables::conform(raw, schema, declared)?, None));
        } else if declared.target.is_none()
            && declared.entity.is_none()
            && facts::are_relations(&raw)
        {
            return Ok((
                Dataset {
                    views,
                    ..facts::from_tables(&raw, self.derivation)?
                },
                None,
            ));
        }
        if let Some(copy) = copy {
            copy.clone_from(&raw);
        }
        tables::add_entities(&mut raw, declared)?;
        let (mut data, hints) = tables::settle(raw, declared, self.examples, None)?;
        data.warnings.append(&mut warnings);
        Ok((Dataset { views, ..data }, Some(hints)))
    }
}

fn check_kind(data: &Dataset, schema: Option<&Schema>, declared: &SchemaFile) -> Result<()> {
    let has_task =
        declared.target.is_some() || declared.cutoff.is_some() || declared.predict.is_some();
    let (db, rules) = (
        &data.database,
        schema.iter().flat_map(|it| &it.background.rules),
    );
    let mut heads = rules.map(|rule| rule.head.predicate());
    let is_lacking = |&(name, arity): &(&str, usize)| {
        !db.schema().background.derives((name, arity)) && db.relation(name, arity).is_none()
    };
    if let Some((name, arity)) = heads.find(is_lacking).filter(|_| db.schema().is_facts()) {
        return Err(Error::new(format_args!(
            "{name}/{arity} was derived by rules, and the snapshot lacks them; pack them with the facts"
        )));
    }
    Err(Error::new(
        match (
            data.database.schema().is_facts(),
            schema.map(Schema::is_facts),
        ) {
            (true, Some(false)) => "the model was trained on tables, but the data is facts",
            (false, Some(true)) => "the model was trained on facts, but the data is tables",
            (true, _) if has_task => "facts carry their own labels, and take no target or cutoff",
            (false, _) if declared.closed_world => {
                "--closed-world is for facts, and the data is tables"
            }
            _ => return Ok(()),
        },
    ))
}
