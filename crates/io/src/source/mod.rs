//! Telling what kind of source a name stands for, and reading it.

pub(crate) mod csv;
#[cfg(feature = "sqlite")]
mod sqlite;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use relsep_core::Schema;

use crate::error::{Error, Result};
use crate::names::folded;
use crate::raw::RawTable;

/// The tables and columns that are worth reading.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Wanted<'a> {
    All,
    /// All but these tables.
    Except(&'a [String]),
    /// What this schema names.
    Only(&'a Schema),
}

impl Wanted<'_> {
    pub(crate) fn table(self, table: &str) -> bool {
        let is_it = |name: &String| folded(name) == folded(table);
        match self {
            Self::All => true,
            Self::Except(ignored) => !ignored.iter().any(is_it),
            Self::Only(schema) => schema.tables.iter().any(|table| is_it(&table.name)),
        }
    }

    pub(crate) fn column(self, table: &str, column: &str) -> bool {
        let Self::Only(schema) = self else {
            return true;
        };
        let (table, column) = (folded(table), folded(column));
        let tables = schema.tables.iter().filter(|t| folded(&t.name) == table);
        let named = tables.flat_map(|table| {
            let references = table.references.iter().flat_map(|r| &r.columns);
            let attributes = table.columns.iter().map(|column| &column.name);
            table.key.iter().chain(references).chain(attributes)
        });
        let target = schema.target.iter().map(|target| &target.column);
        named.chain(target).any(|name| folded(name) == column)
    }
}

/// Where data is.
pub(crate) enum Source {
    /// A table in each.
    Files(Vec<PathBuf>),
    Facts(Vec<PathBuf>),
    Sqlite(PathBuf),
}

fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

fn is_table(path: &Path) -> bool {
    ["csv", "tsv", "parquet"].contains(&&*extension(path))
}

impl Source {
    pub(crate) fn at(path: &Path) -> Result<Self> {
        let fault = |error| Error::file(path, error);
        let metadata = path.metadata().map_err(fault)?;
        if metadata.is_dir() {
            return Self::folder(path);
        }
        let mut start = Vec::new();
        // Looking into a pipe would use it up.
        if metadata.is_file() {
            File::open(path)
                .and_then(|file| file.take(16).read_to_end(&mut start))
                .map_err(fault)?;
        }
        if start.starts_with(b"SQLite format 3\0") {
            return Ok(Self::Sqlite(path.into()));
        }
        match &*extension(path) {
            _ if is_table(path) => Ok(Self::Files(vec![path.into()])),
            "sqlite" | "sqlite3" | "db" => Err(Error::file(path, "this is not a SQLite database")),
            "xlsx" | "xls" | "ods" => Err(Error::file(
                path,
                "save each sheet as a CSV file in one folder, and name the folder",
            )),
            "zip" | "gz" | "zst" | "tar" => Err(Error::file(path, "unpack the archive first")),
            _ => Ok(Self::Facts(vec![path.into()])),
        }
    }

    fn folder(path: &Path) -> Result<Self> {
        let files = entries(path)?;
        let named = |name: &str| {
            let has_name = |file: &&PathBuf| {
                file.file_name()
                    .is_some_and(|n| n.eq_ignore_ascii_case(name))
            };
            files.iter().find(has_name).cloned()
        };
        if let Some(background) = named("bk.pl") {
            return Ok(Self::Facts(
                [background].into_iter().chain(named("exs.pl")).collect(),
            ));
        }
        let tables: Vec<_> = files
            .iter()
            .filter(|file| is_table(file))
            .cloned()
            .collect();
        match tables.is_empty() {
            true => Err(Error::file(
                path,
                "the folder has no .csv, .tsv or .parquet tables, and no bk.pl",
            )),
            false => Ok(Self::Files(tables)),
        }
    }

    /// Drops a file that lies among the tables but is not one.
    pub(crate) fn exclude(&mut self, other: &Path) {
        if let (Self::Files(files), Ok(other)) = (self, other.canonicalize()) {
            files.retain(|file| file.canonicalize().is_ok_and(|file| file != other));
        }
    }

    /// The wanted tables, sorted by name.
    pub(crate) fn tables(&self, wanted: Wanted<'_>) -> Result<Vec<RawTable>> {
        let mut tables = match self {
            Self::Files(files) => {
                let read = |path: &PathBuf| {
                    let name = path.file_stem().unwrap_or_default().to_string_lossy();
                    wanted
                        .table(&name)
                        .then(|| csv::read(path, name.trim(), wanted))
                };
                // Collected in order, so that the same fault is always the first.
                let read: Vec<_> = files.par_iter().with_max_len(1).filter_map(read).collect();
                read.into_iter().collect::<Result<_>>()?
            }
            Self::Facts(_) => Vec::new(),
            #[cfg(feature = "sqlite")]
            Self::Sqlite(path) => sqlite::read(path, wanted)?,
            #[cfg(not(feature = "sqlite"))]
            Self::Sqlite(path) => {
                return Err(Error::file(path, "this build has no `sqlite` feature"));
            }
        };
        tables.sort_by(|a: &RawTable, b| a.name.cmp(&b.name));
        match tables.windows(2).find(|pair| pair[0].name == pair[1].name) {
            Some([a, b]) => Err(a.fault(format_args!(
                "{} is the table {} too; remove one",
                b.origin.place, a.name
            ))),
            _ => Ok(tables),
        }
    }
}

/// What a folder holds, sorted, without hidden files and those that programs keep beside their own.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| Error::file(folder, error))? {
        let entry = entry.map_err(|error| Error::file(folder, error))?;
        let name = entry.file_name();
        if !matches!(name.as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..]) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}
