//! Tables in delimited text.

mod dialect;
mod records;
mod rows;

use std::io::Read;
use std::path::Path;

use self::records::Records;
use super::Wanted;
use crate::error::{Error, Result};
use crate::raw::{Cells, CellsBuilder, Origin, RawTable};
use crate::value::time;
use crate::{limits, names, text};

/// Reads a table whose columns have different names.
pub(crate) fn read(path: &Path, name: &str, wanted: Wanted<'_>) -> Result<RawTable> {
    let table = read_any(path, name, wanted)?;
    table.check_headers().map(|()| table)
}

/// Reads a table, even if its header repeats a name. An empty file has no columns.
pub(crate) fn read_any(path: &Path, name: &str, wanted: Wanted<'_>) -> Result<RawTable> {
    read_in(path, name, wanted, None)
}

pub(super) fn read_in(
    path: &Path,
    name: &str,
    wanted: Wanted<'_>,
    encoding: Option<text::Encoding>,
) -> Result<RawTable> {
    let mut file = text::open(path, encoding)?;
    let mut start = Vec::new();
    let read = file.by_ref().take(1 << 17).read_to_end(&mut start);
    read.map_err(|error| Error::file(path, error))?;
    let dialect = dialect::sniff(&start);
    let mut table = RawTable {
        name: name.into(),
        origin: Origin::new(path.display()),
        ..RawTable::default()
    };
    table.origin.is_blank = start.trim_ascii().is_empty();
    table.origin.semicolons = dialect.delimiter == b';';
    let mut records = Records::new(path, start.chain(file), dialect.delimiter);
    for _ in 0..=dialect.titles {
        if !records.advance()? {
            return Ok(table);
        }
    }
    let headers = headers(&records, dialect.titles)?;
    let keeps = |header: &String| wanted.column(name, header).then(CellsBuilder::default);
    let mut builders: Vec<_> = headers.iter().map(keeps).collect();
    rows::read(records, &headers, &mut builders, &mut table)?;

    for (position, (header, builder)) in headers.into_iter().zip(builders).enumerate() {
        let Some(cells) = builder.map(CellsBuilder::finish) else {
            continue;
        };
        if !header.is_empty() {
            table.headers.push(header);
        } else if cells.filled() > 0 {
            table.headers.push(format!("Unnamed: {position}"));
        } else {
            continue;
        }
        table.columns.push(cells);
    }
    table.warnings.extend(totals(&table));
    Ok(table)
}

/// A warning if the last row looks like a spreadsheet's totals.
fn totals(table: &RawTable) -> Option<String> {
    let (Cells::Text(first), last) = (table.columns.first()?, table.len.checked_sub(1)?) else {
        return None;
    };
    let word = names::folded(first.get(last)?.trim_end_matches(':'));
    let is_totals = ["total", "totals", "grandtotal", "sum"].contains(&&*word)
        && first.first_row(first.codes[last] as usize) == last;
    let (place, line) = (&table.origin.place, table.origin.row(last));
    is_totals.then(|| format!("{place}, {line} looks like a row of totals, but is read as data"))
}

fn headers(records: &Records<'_, impl Read>, titles: usize) -> Result<Vec<String>> {
    if records.record().ends.len() > limits::COLUMNS {
        return Err(records.fault(limits::passed(limits::COLUMNS, "columns")));
    }
    let header = |field| match str::from_utf8(field) {
        Ok(header) if !header.contains('\0') => Ok(header.trim().to_owned()),
        _ => Err(records.fault(text::NOT_UTF8)),
    };
    let headers: Vec<String> = records
        .record()
        .fields()
        .map(header)
        .collect::<Result<_>>()?;
    // Whole numbers are names that people do use, unless the real header was taken for a title.
    let is_value = |header: &&String| {
        let is_number = header.parse::<f64>().is_ok_and(f64::is_finite);
        (is_number && (titles > 0 || header.contains('.'))) || time::parse(header, true).is_some()
    };
    if headers
        .first()
        .is_some_and(|first| first.starts_with(|c: char| c.is_ascii_digit()))
        && 2 * headers.iter().filter(is_value).count() >= headers.len()
    {
        return Err(records.fault("the table needs a header with a name for each column"));
    }
    Ok(headers)
}
