//! Telling what kind of source a name stands for, and opening it.

pub(crate) mod csv;
pub(crate) mod engine;
mod folder;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "sqlite")]
pub(crate) mod sqlite;
mod wanted;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use self::engine::Engine;
pub use self::folder::TABLE_EXTENSIONS;
use self::folder::{extension, is_table};
pub(crate) use self::wanted::Wanted;
use crate::error::{Error, Result};
use crate::raw::RawTable;
use crate::snapshot::{self, Snapshot};
use crate::text::Encoding;

/// Where data is.
pub(crate) enum Source {
    /// A table in each.
    Files(Vec<PathBuf>),
    Facts(Vec<PathBuf>),
    #[cfg_attr(not(any(feature = "sqlite", feature = "postgres")), allow(dead_code))]
    Database(Box<dyn Engine>),
    Snapshot(Box<Snapshot>),
}

#[cfg(not(all(feature = "sqlite", feature = "parquet", feature = "postgres")))]
fn not_built(feature: &str) -> Error {
    Error::new(format_args!(
        "this source needs a build of relsep with the cargo feature `{feature}`"
    ))
}

/// The files that loading `source` may read: itself, or the tables and their parts in a folder.
///
/// A URL has none, nor has a path that cannot be read.
pub fn files_of(source: impl AsRef<Path>) -> Vec<PathBuf> {
    let source = source.as_ref();
    if source.is_file() {
        return vec![source.into()];
    }
    let tables = match Source::folder(source) {
        Ok(Source::Files(files) | Source::Facts(files)) => files,
        _ => Vec::new(),
    };
    let parts = tables.iter().flat_map(|table| folder::parts(table));
    parts.flatten().collect()
}

impl Source {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        if let Some(url) = path.to_str().filter(|name| name.contains("://")) {
            return Self::url(url);
        }
        let fault = |error| Error::file(path, error);
        let metadata = path.metadata().map_err(fault)?;
        if metadata.is_dir() && extension(path) != "parquet" {
            return Self::folder(path);
        }
        let mut start = Vec::new();
        // Looking into a pipe would use it up.
        if metadata.is_file() {
            let read = File::open(path).and_then(|file| file.take(16).read_to_end(&mut start));
            read.map_err(fault)?;
        }
        let refuse = |cause| Err(Error::file(path, cause));
        match &*extension(path) {
            _ if start.starts_with(b"SQLite format 3\0") => Self::sqlite(path),
            _ if start.starts_with(snapshot::MAGIC) => {
                Ok(Self::Snapshot(Snapshot::open(path)?.into()))
            }
            _ if is_table(path) => Ok(Self::Files(vec![path.into()])),
            "sqlite" | "sqlite3" | "db" => refuse("this is not a SQLite database"),
            "xlsx" | "xls" | "ods" => {
                refuse("save each sheet as a CSV file in one folder, and name the folder")
            }
            "zip" | "gz" | "zst" | "tar" => refuse("unpack the archive first"),
            "json" | "toml" => refuse("this is not data; are the arguments in the right order?"),
            _ if start.windows(2).any(|pair| pair == [0, 0]) => {
                refuse("this is no snapshot, SQLite database or text")
            }
            _ => Ok(Self::Facts(vec![path.into()])),
        }
    }

    fn url(url: &str) -> Result<Self> {
        // The URL may hold a password, so the message does not repeat it.
        if !url.starts_with("postgresql://") && !url.starts_with("postgres://") {
            return Err(Error::new(
                "the only URLs that relsep reads start with postgresql://",
            ));
        }
        #[cfg(feature = "postgres")]
        return Ok(Self::Database(Box::new(postgres::Postgres::open(url)?)));
        #[cfg(not(feature = "postgres"))]
        Err(not_built("postgres"))
    }

    fn sqlite(path: &Path) -> Result<Self> {
        #[cfg(feature = "sqlite")]
        return Ok(Self::Database(Box::new(sqlite::Sqlite::open(path)?)));
        #[cfg(not(feature = "sqlite"))]
        Err(Error::file(path, not_built("sqlite")))
    }

    fn folder(path: &Path) -> Result<Self> {
        let mut files = folder::entries(path)?;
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
        files.retain(|file| is_table(file));
        match files.is_empty() {
            true => Err(Error::file(
                path,
                "the folder has no .csv, .tsv or .parquet tables, and no bk.pl",
            )),
            false => Ok(Self::Files(files)),
        }
    }

    /// Drops a file that lies among the tables but is not one.
    pub(crate) fn exclude(&mut self, other: &Path) {
        if let (Self::Files(files), Ok(other)) = (self, other.canonicalize()) {
            files.retain(|file| file.canonicalize().is_ok_and(|file| file != other));
        }
    }

    /// The wanted tables with all their rows, sorted by name.
    pub(crate) fn tables(
        self,
        wanted: Wanted<'_>,
        encoding: Option<Encoding>,
    ) -> Result<Vec<RawTable>> {
        match self {
            Self::Files(files) => folder::read(&files, wanted, encoding),
            Self::Facts(_) => Ok(Vec::new()),
            Self::Snapshot(snapshot) => snapshot.tables(wanted),
            Self::Database(mut engine) => {
                let mut tables = engine.catalogue(wanted)?;
                engine::fill(&mut *engine, &mut tables)?;
                Ok(tables)
            }
        }
    }
}
