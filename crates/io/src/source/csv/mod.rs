//! Tables in delimited text.

mod dialect;
mod records;
mod rows;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use self::records::Records;
use super::stream::Stream;
use super::{Wanted, heading};
use crate::error::{Error, Result};
use crate::raw::{CellsBuilder, RawTable};
use crate::text::{self, Encoding};

/// The bytes that show how a file is laid out.
pub(super) const START: u64 = 1 << 17;

/// Reads a table whose columns have different names.
pub(crate) fn read(path: &Path, name: &str, encoding: Option<Encoding>) -> Result<RawTable> {
    let table = read_any(path, name, encoding)?;
    table.check_headers().map(|()| table)
}

/// Reads a table, even if its header repeats a name. An empty file has no columns.
pub(crate) fn read_any(path: &Path, name: &str, encoding: Option<Encoding>) -> Result<RawTable> {
    let file = File::open(path).map_err(|error| Error::file(path, error))?;
    read_file(
        path,
        &file,
        name,
        Wanted::All,
        encoding,
        &mut Stream::default(),
    )
}

/// Whether text that starts so is laid out as a table.
pub(super) fn is_table(start: &[u8]) -> bool {
    let is_regular = |quoting| dialect::sniff(start, quoting).is_regular;
    is_regular(true) || is_regular(false)
}

pub(super) fn read_file(
    path: &Path,
    mut file: &File,
    name: &str,
    wanted: Wanted<'_>,
    encoding: Option<Encoding>,
    stream: &mut Stream<'_>,
) -> Result<RawTable> {
    let mut attempt = |text: text::Decoded<'_>, quoting| {
        stream.attempt(path, |stream| {
            parse(path, text, name, wanted, quoting, stream)
        })
    };
    text::read_with(path, file, encoding, |text| attempt(text, true)).or_else(|error| {
        // Some programs that write tabs quote their values, and to others a quote is just a letter.
        let is_text = !error.to_string().contains(text::NOT_UTF8);
        if !is_text || file.rewind().is_err() {
            return Err(error);
        }
        text::read_with(path, file, encoding, |text| attempt(text, false)).or(Err(error))
    })
}

fn parse(
    path: &Path,
    mut text: impl Read + Send,
    name: &str,
    wanted: Wanted<'_>,
    quoting: bool,
    stream: &mut Stream<'_>,
) -> Result<RawTable> {
    let mut start = Vec::new();
    let read = text.by_ref().take(START).read_to_end(&mut start);
    read.map_err(|error| Error::file(path, error))?;
    let dialect = dialect::sniff(&start, quoting);
    let mut table = RawTable::empty(name, path.display());
    table.origin.is_blank = start.trim_ascii().is_empty();
    table.origin.semicolons = dialect.delimiter == b';';
    let mut records = Records::new(path, start.chain(text), dialect.delimiter, quoting);
    for _ in 0..=dialect.titles {
        if !records.advance()? {
            return Ok(table);
        }
    }
    let header = |field| match str::from_utf8(field) {
        Ok(header) if !header.contains('\0') => Ok(header.trim().to_owned()),
        _ => Err(records.fault(text::NOT_UTF8)),
    };
    let fields = records.record().fields().take(crate::limits::COLUMNS + 1);
    let headers: Vec<String> = fields.map(header).collect::<Result<_>>()?;
    heading::check(&headers, dialect.titles).map_err(|cause| records.fault(cause))?;
    let may_be_unquoted = matches!(dialect.delimiter, b'\t' | b'|')
        && !headers.iter().any(|header| header.starts_with('"'));
    if !quoting && !may_be_unquoted {
        return Err(records.fault("the values may be in quotes"));
    }
    let keeps = |header: &String| wanted.column(name, header).then(CellsBuilder::default);
    let mut builders: Vec<_> = headers.iter().map(keeps).collect();
    rows::read(
        records,
        dialect.delimiter,
        &headers,
        &mut builders,
        &mut table,
        stream,
    )?;
    heading::finish(&mut table, headers, builders);
    Ok(table)
}
