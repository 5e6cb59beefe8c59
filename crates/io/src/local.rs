//! Local access to a SQLite file of relations, which is queried through its indexes and never loaded.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use hashbrown::{HashMap, HashSet};
use relsep_core::{Element, Examples, Facts, LocalAccess, Symbol, Tuples};
use rusqlite::params_from_iter;
use rusqlite::types::{Value, ValueRef};

use crate::error::{Error, Result};
use crate::examples_file::ExamplesFile;
use crate::raw::RawTable;
use crate::source::engine::{Engine, fill, identifier};
use crate::source::sqlite::Sqlite;
use crate::source::{Source, Wanted};
use crate::{Dataset, Options, facts, ids, limits};

type Answer<T> = Result<T, relsep_core::Error>;

/// A SQLite file whose tables have just the columns `arg1`, `arg2`, ..., each with an index.
///
/// The tables `pos` and `neg` are labels. An element is its spelling, so `7` and `'7'` are one.
pub struct LocalSqlite {
    file: File,
    options: Options,
    symbols: Vec<Symbol>,
    /// The tables that name the examples and entities. They are not read until those are needed.
    listed: Vec<RawTable>,
    /// What the reader left out.
    notes: Vec<String>,
    names: Vec<String>,
    handles: HashMap<String, Element>,
}

struct File {
    sqlite: Sqlite,
    /// The table of each symbol and its columns in order, quoted.
    relations: Vec<(String, Vec<String>)>,
}

impl LocalSqlite {
    /// As [`open`](Self::open), for any source. One with anything in memory gives none.
    pub fn of(source: &Source, options: &Options) -> Result<Option<Self>> {
        #[cfg(feature = "arrow")]
        if source.examples.is_some() {
            return Ok(None);
        }
        (source.path()).map_or(Ok(None), |path| Self::open(path, options))
    }

    /// Opens `path` read-only. None if it is another kind of source, or `options` are about tables.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Option<Self>> {
        let path = path.as_ref();
        let has_task = options.target.is_some()
            || options.schema.is_some()
            || options.cutoff.is_some()
            || options.closed_world;
        if has_task || !path.is_file() {
            return Ok(None);
        }
        // Whatever is wrong with the file, loading it gives the better message.
        let opened =
            Sqlite::open(path).and_then(|mut sqlite| Ok((sqlite.catalogue(Wanted::All)?, sqlite)));
        let Ok((mut tables, sqlite)) = opened else {
            return Ok(None);
        };
        if tables.is_empty()
            || !facts::are_relations(&tables)
            || tables
                .iter()
                .any(|table| table.headers.len() > limits::ARITY)
        {
            return Ok(None);
        }
        let stated = || {
            tables
                .iter()
                .filter(|table| !["pos", "neg"].contains(&&*table.name))
        };
        let columns = |table: &RawTable| {
            let order = facts::arguments(table).unwrap_or_default().into_iter();
            (
                identifier(&table.name),
                order
                    .map(|column| identifier(&table.headers[column]))
                    .collect(),
            )
        };
        let symbols = stated()
            .map(|table| Symbol::Relation(table.name.clone(), table.headers.len()))
            .collect();
        sqlite.connection.set_prepared_statement_cache_capacity(
            stated().map(|table| table.headers.len() + 1).sum(),
        );
        let file = File {
            sqlite,
            relations: stated().map(columns).collect(),
        };
        file.check_indexes()?;
        let notes = tables.iter().flat_map(|t| t.warnings.clone()).collect();
        tables.retain(|table| ["entity", "neg", "pos"].contains(&&*table.name));
        let (names, handles) = Default::default();
        Ok(Some(Self {
            file,
            options: options.clone(),
            symbols,
            listed: tables,
            notes,
            names,
            handles,
        }))
    }

    /// The labelled tuples, from the examples file or else from the tables `pos` and `neg`.
    pub fn examples(&mut self) -> Result<Examples> {
        let data = self.task(false)?;
        let examples = data.examples()?;
        let tuples = self.adopt(&data, examples.tuples());
        Ok(Examples::new(
            tuples,
            examples.labels().into(),
            examples.classes().into(),
        )?)
    }

    /// What a user should know of the file and of its `examples`.
    pub fn warnings(&self, examples: &Examples) -> Result<Vec<String>> {
        let (mut seen, mut lone) = (HashSet::new(), Vec::new());
        for &element in examples.tuples().iter().flatten() {
            let name = self.spelled(element)?;
            if seen.insert(element) && !self.file.has(&name)? {
                lone.push(name);
            }
        }
        let notes = self.notes.iter().cloned();
        Ok(notes.chain(facts::unmentioned(&lone)).collect())
    }

    /// All that there is to predict: the examples file, or the table `entity`, or the labelled tuples.
    pub fn entities(&mut self) -> Result<Tuples> {
        let data = self.task(true)?;
        Ok(self.adopt(&data, data.entities()?))
    }

    /// A data set with no more elements than the task names, so that it is read as any other is.
    fn task(&mut self, with_entities: bool) -> Result<Dataset> {
        let Some(path) = &self.options.examples else {
            let mut tables = self.listed.clone();
            tables.retain(|table| with_entities || table.name != "entity");
            fill(&mut self.file.sqlite, &mut tables)?;
            let (rules, budget) = (&[], &self.options.budget);
            let mut data = facts::from_tables(&tables, facts::Derivation { rules, budget })?;
            facts::choose_positive(&mut data, self.options.positive.as_deref())?;
            return Ok(data);
        };
        let encoding = self
            .options
            .encoding
            .clone()
            .map(TryInto::try_into)
            .transpose()?;
        let (examples, mut known) = (ExamplesFile::read(path, encoding)?, Facts::default());
        for id in examples.ids() {
            for spelling in ids::spellings(&id) {
                if self.file.has(&spelling)? {
                    known.add_constant(&spelling);
                    break;
                }
            }
        }
        let mut data = Dataset::new(known.build());
        data.declared.positive.clone_from(&self.options.positive);
        examples.apply(&mut data)?;
        Ok(data)
    }

    fn adopt(&mut self, data: &Dataset, tuples: &Tuples) -> Tuples {
        let handle = |&element: &Element| {
            intern(
                &mut self.names,
                &mut self.handles,
                &data.database.id(&[element]),
            )
        };
        Tuples::new(
            tuples.arity(),
            tuples.iter().flatten().map(handle).collect(),
        )
    }

    fn spelled(&self, element: Element) -> Answer<String> {
        let missing =
            || relsep_core::Error::Examples(format!("the database has no element {element}"));
        self.names
            .get(element as usize)
            .cloned()
            .ok_or_else(missing)
    }
}

fn intern(names: &mut Vec<String>, handles: &mut HashMap<String, Element>, name: &str) -> Element {
    *handles.entry_ref(name).or_insert_with(|| {
        names.push(name.into());
        names.len() as Element - 1
    })
}

type Visit<'a> = &'a mut dyn FnMut(u32, &[Cow<'_, str>]) -> bool;

impl File {
    fn fault(&self, cause: impl std::fmt::Display) -> relsep_core::Error {
        relsep_core::Error::Source(Error::file(&self.sqlite.path, cause).to_string())
    }

    /// The statement for the rows with given elements at `positions`. Each is bound as text and as a number.
    fn select(&self, symbol: usize, positions: &[usize]) -> String {
        let (table, columns) = &self.relations[symbol];
        let tests: Vec<_> = positions
            .iter()
            .map(|&at| format!("{} IN (?, ?)", columns[at]))
            .collect();
        format!(
            "SELECT {} FROM {table} WHERE {}",
            columns.join(", "),
            tests.join(" AND ")
        )
    }

    /// Asks SQLite how it would answer each probe, so that any index or key that serves is accepted.
    fn check_indexes(&self) -> Result<()> {
        let mut missing = String::new();
        for (symbol, (table, columns)) in self.relations.iter().enumerate() {
            for (position, column) in columns.iter().enumerate() {
                let explain = format!("EXPLAIN QUERY PLAN {}", self.select(symbol, &[position]));
                let plan = self
                    .sqlite
                    .connection
                    .query_row(&explain, ["", ""], |row| row.get::<_, String>(3));
                let plan = plan.map_err(|error| self.fault(error))?;
                if !plan.starts_with("SEARCH") || plan.contains("(ANY(") {
                    let index = format!("{}_arg{}\"", &table[..table.len() - 1], position + 1);
                    missing += &format!("\n  CREATE INDEX {index} ON {table}({column});");
                }
            }
        }
        if missing.is_empty() {
            return Ok(());
        }
        Err(Error::file(
            &self.sqlite.path,
            format_args!(
                "local access needs an index on each column; create those that are missing with:{missing}"
            ),
        ))
    }

    /// Visits the facts of `symbol` with these `names` at these `positions`. False if `visit` was.
    fn rows(
        &self,
        symbol: usize,
        positions: &[usize],
        names: &[&str],
        visit: Visit<'_>,
    ) -> Answer<bool> {
        let number = |name: &str| {
            let whole = name.parse().map(Value::Integer);
            whole
                .or_else(|_| name.parse().map(Value::Real))
                .unwrap_or(Value::Null)
        };
        let values = names
            .iter()
            .flat_map(|&name| [Value::Text(name.into()), number(name)]);
        let fault = |error| self.fault(error);
        let mut statement = self
            .sqlite
            .connection
            .prepare_cached(&self.select(symbol, positions))
            .map_err(fault)?;
        let mut rows = statement.query(params_from_iter(values)).map_err(fault)?;
        let (table, columns) = &self.relations[symbol];
        'rows: while let Some(row) = rows.next().map_err(fault)? {
            let mut args: Vec<Cow<'_, str>> = Vec::with_capacity(columns.len());
            for column in 0..columns.len() {
                args.push(match row.get_ref(column).map_err(fault)? {
                    // A null is equal to nothing, so its row says nothing.
                    ValueRef::Null | ValueRef::Text([]) => continue 'rows,
                    ValueRef::Integer(whole) => whole.to_string().into(),
                    ValueRef::Real(real) => (real + 0.0).to_string().into(),
                    value => match value.as_str() {
                        Ok(text) => text.into(),
                        Err(_) => {
                            return Err(self.fault(format_args!(
                                "{table} has a value that is neither a number nor UTF-8 text"
                            )));
                        }
                    },
                });
            }
            // A column's affinity or collation may let in other spellings.
            let is_match = positions
                .iter()
                .zip(names)
                .all(|(&at, name)| args[at] == *name);
            if is_match && !visit(symbol as u32, &args) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Visits the facts that have `name`. False if `visit` was.
    fn facts(&self, name: &str, visit: Visit<'_>) -> Answer<bool> {
        for (symbol, (_, columns)) in self.relations.iter().enumerate() {
            for position in 0..columns.len() {
                if !self.rows(symbol, &[position], &[name], visit)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn has(&self, name: &str) -> Answer<bool> {
        Ok(!self.facts(name, &mut |_, _| false)?)
    }
}

impl LocalAccess for LocalSqlite {
    fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    fn find(&mut self, table: &str, id: &str) -> Answer<Option<Element>> {
        let exists = table.is_empty() && (self.handles.contains_key(id) || self.file.has(id)?);
        Ok(exists.then(|| intern(&mut self.names, &mut self.handles, id)))
    }

    fn name(&self, element: Element) -> (String, String) {
        (String::new(), self.spelled(element).unwrap_or_default())
    }

    fn facts(
        &mut self,
        element: Element,
        visit: &mut dyn FnMut(u32, &[Element]) -> bool,
    ) -> Answer<()> {
        let (name, mut tuple) = (self.spelled(element)?, Vec::new());
        self.file.facts(&name, &mut |symbol, args| {
            tuple.clear();
            tuple.extend(
                args.iter()
                    .map(|arg| intern(&mut self.names, &mut self.handles, arg)),
            );
            visit(symbol, &tuple)
        })?;
        Ok(())
    }

    fn contains(&mut self, symbol: u32, args: &[Element]) -> Answer<bool> {
        let names = args
            .iter()
            .map(|&element| self.spelled(element))
            .collect::<Answer<Vec<_>>>()?;
        let (positions, names): (Vec<_>, Vec<_>) =
            names.iter().map(String::as_str).enumerate().unzip();
        Ok(!self
            .file
            .rows(symbol as usize, &positions, &names, &mut |_, _| false)?)
    }

    /// Only a hub is asked for this, so its neighbours are counted without being given handles.
    fn degree(&mut self, element: Element) -> Answer<usize> {
        let (name, hasher) = (
            self.spelled(element)?,
            BuildHasherDefault::<DefaultHasher>::new(),
        );
        let mut neighbours = HashSet::<u64>::new();
        self.file.facts(&name, &mut |_, args| {
            neighbours.extend(
                args.iter()
                    .filter(|arg| **arg != name)
                    .map(|arg| hasher.hash_one(arg)),
            );
            true
        })?;
        Ok(neighbours.len())
    }
}
