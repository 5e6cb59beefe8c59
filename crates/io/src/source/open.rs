//! Telling what kind of source a name stands for, and opening it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Wanted;
use super::engine::{self, Engine};
use super::files::Files;
use super::given::{Data, Source};
use crate::error::{Error, Result};
use crate::facts;
use crate::raw::RawTable;
use crate::snapshot::{self, Snapshot};
use crate::text::Encoding;

/// A source whose kind is known.
pub(crate) enum Opened {
    Files(Files),
    Facts(Vec<PathBuf>),
    Text(Arc<str>),
    #[cfg(feature = "arrow")]
    Batches(Vec<(String, Vec<arrow_array::RecordBatch>)>),
    #[cfg_attr(not(any(feature = "sqlite", feature = "postgres")), allow(dead_code))]
    Database(Box<dyn Engine>),
    Snapshot(Box<Snapshot>),
}

/// The files that loading `source` may read: itself, or the tables and their parts in a folder.
///
/// A URL has none, nor has a path that cannot be read.
pub(crate) fn files_of(source: impl AsRef<Path>) -> Vec<PathBuf> {
    let source = source.as_ref();
    if source.is_file() {
        return vec![source.into()];
    }
    match Opened::folder(source) {
        Ok(Opened::Files(files)) => files.paths(),
        Ok(Opened::Facts(files)) => files,
        _ => Vec::new(),
    }
}

impl Opened {
    pub(crate) fn new(source: Source) -> Result<Self> {
        match source.data {
            Data::Path(path) => Self::open(&path),
            Data::Facts(text) => Ok(Self::Text(text)),
            #[cfg(feature = "arrow")]
            Data::Tables(tables) => Ok(Self::Batches(tables)),
        }
    }

    pub(crate) fn open(path: &Path) -> Result<Self> {
        if let Some(url) = path.to_str().filter(|name| name.contains("://")) {
            return Self::url(url);
        }
        let fault = |error| Error::file(path, error);
        let metadata = path.metadata().map_err(fault)?;
        if metadata.is_dir() {
            return Self::folder(path);
        }
        let mut start = Vec::new();
        // Looking into a pipe would use it up.
        if metadata.is_file() {
            let read = File::open(path).and_then(|file| file.take(16).read_to_end(&mut start));
            read.map_err(fault)?;
        }
        let refuse = |cause| Err(Error::file(path, cause));
        let has_extension = |known| {
            path.extension()
                .is_some_and(|e| e.eq_ignore_ascii_case(known))
        };
        if start.starts_with(b"SQLite format 3\0") {
            Self::sqlite(path)
        } else if start.starts_with(snapshot::MAGIC) {
            Ok(Self::Snapshot(Snapshot::open(path)?.into()))
        } else if let Some(files) = Files::file(path)? {
            Ok(Self::Files(files))
        } else if has_extension("json") || has_extension("toml") {
            refuse("this is not data; are the arguments in the right order?")
        } else if start.windows(2).any(|pair| pair == [0, 0]) {
            refuse("this is no snapshot, database, table or text")
        } else {
            Ok(Self::Facts(facts::with_companions(path)))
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
        return Ok(Self::Database(Box::new(super::postgres::Postgres::open(
            url,
        )?)));
        #[cfg(not(feature = "postgres"))]
        Err(super::fault::not_built("postgres"))
    }

    fn sqlite(path: &Path) -> Result<Self> {
        #[cfg(feature = "sqlite")]
        return Ok(Self::Database(Box::new(super::sqlite::Sqlite::open(path)?)));
        #[cfg(not(feature = "sqlite"))]
        Err(Error::file(path, super::fault::not_built("sqlite")))
    }

    fn folder(path: &Path) -> Result<Self> {
        Ok(match facts::in_folder(path)? {
            Some(files) => Self::Facts(files),
            None => Self::Files(Files::folder(path)?),
        })
    }

    /// Drops a file that lies among the tables but is not one.
    pub(crate) fn exclude(&mut self, other: &Path) {
        if let Self::Files(files) = self {
            files.exclude(other);
        }
    }

    /// The wanted tables with all their rows, sorted by name.
    pub(crate) fn tables(
        self,
        wanted: Wanted<'_>,
        encoding: Option<Encoding>,
    ) -> Result<Vec<RawTable>> {
        let tables = match self {
            Self::Files(files) => files.read(wanted, encoding)?,
            Self::Facts(_) | Self::Text(_) => Vec::new(),
            #[cfg(feature = "arrow")]
            Self::Batches(tables) => super::arrow::memory::tables(tables, wanted)?,
            Self::Snapshot(snapshot) => snapshot.tables(wanted)?,
            Self::Database(mut engine) => engine::tables(&mut *engine, wanted)?,
        };
        // Taken as no rows, the file of an export that failed would change scores in silence.
        match tables.iter().find(|table| table.origin.is_blank) {
            Some(table) if matches!(wanted, Wanted::Only(_)) => Err(table.fault(
                "there is nothing in it, and the model uses it; if the table has no rows, give it \
                 a header, or in JSON write []",
            )),
            _ => Ok(tables),
        }
    }
}
