//! Telling a file's format, by its first bytes where it has such a mark, and calling its reader.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use serde::de::IgnoredAny;

use super::entry::{Entry, Opened};
use super::name::{Kind, Name};
use crate::error::{Error, Result};
use crate::raw::RawTable;
#[cfg(feature = "arrow")]
use crate::source::arrow;
use crate::source::fault::guarded;
use crate::source::stream::Stream;
use crate::source::{Wanted, csv};
use crate::text::{self, Encoding};

#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub(super) wanted: Wanted<'a>,
    pub(super) encoding: Option<Encoding>,
    /// Whether files of one table are only listed, to be streamed.
    pub(super) defers: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Delimited,
    Json,
    Parquet,
    Arrow,
    Workbook,
    Sqlite,
    DuckDb,
}

/// A file whose format is known.
pub(super) struct Data<'a> {
    pub(super) path: &'a Path,
    pub(super) file: File,
    pub(super) format: Format,
}

impl<'a> Data<'a> {
    pub(super) fn open(entry: &'a Entry) -> Result<Self> {
        let (path, name) = (&*entry.path, Name::of(&entry.path));
        let refuse = |cause| Err(Error::file(path, cause));
        if let Kind::Refused(cause) = name.kind {
            return refuse(cause);
        }
        let Opened { file, start } = entry.open()?;
        let is = |mark: &[u8]| start.starts_with(mark);
        let text = start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&start);
        let format = match (&*name.extension, text.trim_ascii_start()) {
            _ if is(b"PAR1\x15") => Format::Parquet,
            _ if is(b"ARROW1\0\0") || is(b"\xff\xff\xff\xff") => Format::Arrow,
            _ if is(b"PK\x03\x04") || is(b"\xd0\xcf\x11\xe0") => Format::Workbook,
            _ if is(b"SQLite format 3\0") && entry.is_on_disk() => Format::Sqlite,
            _ if is(b"SQLite format 3\0") => return refuse("unpack the database first"),
            _ if is(b"FEA1\0") => return refuse("this is Feather 1; save it again as version 2"),
            _ if start.get(8..13) == Some(b"DUCK@") || name.extension == "duckdb" => Format::DuckDb,
            _ if name.kind == Kind::Database => return refuse("this is not a SQLite database"),
            ("parquet" | "parq" | "pq", _) => Format::Parquet,
            ("arrow" | "arrows" | "feather" | "ipc", _) => Format::Arrow,
            ("jsonl" | "ndjson" | "json", _) | ("" | "txt", [b'{', b'"', ..]) => Format::Json,
            // Web applications give this name to text with tabs, and to web pages.
            ("xls", [first, ..]) if *first != b'<' => Format::Delimited,
            _ if name.kind == Kind::Workbook => Format::Workbook,
            _ => Format::Delimited,
        };
        Ok(Self { path, file, format })
    }

    /// The first of its text.
    fn start(&self) -> Vec<u8> {
        let mut start = Vec::new();
        // What cannot be read shows no table. Looking into a pipe would use it up.
        if self.file.metadata().is_ok_and(|about| about.is_file()) {
            let mut text = text::decode(&self.file, None).take(csv::START);
            let _ = text.read_to_end(&mut start).and((&self.file).rewind());
        }
        start
    }

    /// Whether this is a model or certificate.
    pub(super) fn is_document(&self) -> bool {
        memchr::memmem::find(&self.start(), b"\"relsep-").is_some()
    }

    /// Whether this has rows, and is not prose, Prolog or a JSON document such as a model.
    pub(super) fn looks_like_table(&self) -> bool {
        let start = self.start();
        let start = start.trim_ascii();
        match self.format {
            Format::Json => {
                let mut values = serde_json::Deserializer::from_slice(start).into_iter();
                let is_array = matches!(start, [b'[', rest @ ..]
                    if rest.trim_ascii_start().starts_with(b"{"));
                let second_starts = start.windows(2).any(|pair| pair == b"\n{");
                is_array || second_starts || matches!(values.nth(1), Some(Ok(IgnoredAny)))
            }
            Format::Delimited => !is_prolog(start) && csv::is_table(start),
            _ => true,
        }
    }

    /// Its tables. Where it holds just one, that gets this name.
    pub(super) fn read(
        self,
        name: &str,
        reading: Reading<'_>,
        stream: &mut Stream<'_>,
    ) -> Result<Vec<RawTable>> {
        let (
            Self { path, file, format },
            Reading {
                wanted, encoding, ..
            },
        ) = (self, reading);
        let mut tables = guarded(path, || match format {
            Format::Delimited => Ok(vec![csv::read_file(
                path, &file, name, wanted, encoding, stream,
            )?]),
            #[cfg(feature = "arrow")]
            Format::Json => Ok(vec![arrow::json::read(
                path, &file, name, wanted, encoding, stream,
            )?]),
            #[cfg(feature = "arrow")]
            Format::Arrow => Ok(vec![arrow::ipc::read(path, file, name, wanted, stream)?]),
            #[cfg(feature = "parquet")]
            Format::Parquet => Ok(vec![arrow::parquet::read(
                path, file, name, wanted, stream,
            )?]),
            #[cfg(feature = "workbooks")]
            Format::Workbook => crate::source::workbook::read(path, &file, name, wanted),
            #[cfg(feature = "sqlite")]
            Format::Sqlite => {
                use crate::source::{engine, sqlite::Sqlite};
                engine::tables(&mut Sqlite::open(path)?, wanted)
            }
            Format::DuckDb => Err(Error::file(
                path,
                format_args!(
                    "this is a DuckDB database; export it, and name the folder `tables`: duckdb \
                     {:?} \"EXPORT DATABASE 'tables' (FORMAT parquet)\"",
                    path.display()
                ),
            )),
            #[cfg(not(all(feature = "parquet", feature = "sqlite", feature = "workbooks")))]
            other => Err(Error::file(
                path,
                crate::source::fault::not_built(match other {
                    Format::Parquet => "parquet",
                    Format::Sqlite => "sqlite",
                    Format::Workbook => "workbooks",
                    _ => "arrow",
                }),
            )),
        })?;
        for table in tables.iter_mut().filter(|_| format != Format::Sqlite) {
            table.check_headers()?;
            table.drop_totals();
        }
        if let [only] = &mut tables[..] {
            stream.end(only)?;
        }
        Ok(tables)
    }
}

/// Whether text starts with a clause, or with what may come before one. Facts have commas too.
fn is_prolog(start: &[u8]) -> bool {
    let text = String::from_utf8_lossy(start);
    let closes = |code: &str| {
        let term = code.trim_end().strip_suffix('.');
        term.is_some_and(|term| term.trim_end().ends_with(')'))
    };
    let ends_clause = |line: &str| closes(line) || line.split('%').any(closes);
    let first = text.lines().next().unwrap_or_default();
    let is_aside = ["%", "/*", ":-"].iter().any(|mark| first.starts_with(mark));
    (is_aside || first.contains('(') || first.ends_with('.')) && text.lines().any(ends_clause)
}
