//! Tables in delimited text.

mod dialect;
mod records;

use std::io::Read;
use std::path::Path;

use rayon::prelude::*;

use self::records::Records;
use super::Wanted;
use crate::error::{Error, Result};
use crate::raw::{CellsBuilder, Origin, RawTable};
use crate::value::time;
use crate::{limits, text};

/// Enough work to share out between threads, and little enough to stay in their caches.
const BATCH_BYTES: usize = 1 << 18;

/// Reads a table whose columns have different names.
pub(crate) fn read(path: &Path, name: &str, wanted: Wanted<'_>) -> Result<RawTable> {
    let table = read_any(path, name, wanted)?;
    table.check_headers().map(|()| table)
}

/// Reads a table, even if its header repeats a name. An empty file has no columns.
pub(crate) fn read_any(path: &Path, name: &str, wanted: Wanted<'_>) -> Result<RawTable> {
    let mut file = text::open(path)?;
    let mut start = Vec::new();
    let read = file.by_ref().take(1 << 17).read_to_end(&mut start);
    read.map_err(|error| Error::file(path, error))?;
    let dialect = dialect::sniff(&start);
    let mut table = RawTable {
        name: name.into(),
        origin: Origin::new(path.display()),
        ..RawTable::default()
    };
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
    let mut rows = Rows {
        header: records.record.clone(),
        needed: headers
            .iter()
            .rposition(|h| !h.is_empty())
            .map_or(0, |last| last + 1),
        records,
        table: &mut table,
    };

    // One thread splits the next batch into fields while the others store the last.
    let (mut ready, mut next) = (Batch::default(), Batch::default());
    rows.fill(&mut ready)?;
    while !ready.ends.is_empty() {
        let (filled, ()) = rayon::join(|| rows.fill(&mut next), || ready.store(&mut builders));
        filled?;
        std::mem::swap(&mut ready, &mut next);
    }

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
    Ok(table)
}

fn headers(records: &Records<'_, impl Read>, titles: usize) -> Result<Vec<String>> {
    if records.record.len() > limits::COLUMNS {
        return Err(records.fault(limits::passed(limits::COLUMNS, "columns")));
    }
    let header = |field| match str::from_utf8(field) {
        Ok(header) if !header.contains('\0') => Ok(header.trim().to_owned()),
        _ => Err(records.fault(text::NOT_UTF8)),
    };
    let headers: Vec<String> = records.record.iter().map(header).collect::<Result<_>>()?;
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

/// The fields of some rows, end to end.
#[derive(Default)]
struct Batch {
    text: String,
    ends: Vec<u32>,
}

impl Batch {
    fn store(&self, builders: &mut [Option<CellsBuilder>]) {
        let width = builders.len();
        builders
            .par_iter_mut()
            .enumerate()
            .for_each(|(column, builder)| {
                let Some(builder) = builder else { return };
                for field in (column..self.ends.len()).step_by(width) {
                    let start = field.checked_sub(1).map_or(0, |before| self.ends[before]);
                    builder.push_text(&self.text[start as usize..self.ends[field] as usize]);
                }
            });
    }
}

/// The records below the header.
struct Rows<'a, R> {
    records: Records<'a, R>,
    header: csv::ByteRecord,
    /// The fields up to the last one with a name.
    needed: usize,
    table: &'a mut RawTable,
}

impl<R: Read> Rows<'_, R> {
    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        let mut bytes = std::mem::take(&mut batch.text).into_bytes();
        bytes.clear();
        batch.ends.clear();
        let (first_row, width) = (self.table.len, self.header.len());
        while bytes.len() + batch.ends.len() < BATCH_BYTES && self.records.advance()? {
            let record = &self.records.record;
            // Files that were joined end to end repeat their header.
            if record.as_slice() == self.header.as_slice() && width > 1 {
                continue;
            }
            if record.len() != width {
                self.check_width()?;
            }
            let start = bytes.len();
            let mut end = start;
            batch.ends.extend((0..width).map(|field| {
                end = record.range(field).map_or(end, |range| start + range.end);
                end as u32
            }));
            bytes.extend_from_slice(&record.as_slice()[..end - start]);
            self.count_row()?;
        }
        let invalid = match String::from_utf8(bytes) {
            Ok(text) => {
                batch.text = text;
                let split = |&end: &u32| !batch.text.is_char_boundary(end as usize);
                batch.ends.iter().position(split)
            }
            Err(error) => {
                let valid = error.utf8_error().valid_up_to();
                Some(batch.ends.partition_point(|&end| end as usize <= valid))
            }
        };
        invalid.map_or(Ok(()), |field| {
            let column = String::from_utf8_lossy(&self.header[field % width]);
            Err((self.table.origin).cell(first_row + field / width, &column, text::NOT_UTF8))
        })
    }

    fn check_width(&self) -> Result<()> {
        let (record, width) = (&self.records.record, self.header.len());
        let advice = if record.len() < self.needed {
            "is the file cut short, or is this line a note?"
        } else if record
            .iter()
            .skip(width)
            .any(|f| !f.trim_ascii().is_empty())
        {
            "put quotes around a value that holds the delimiter"
        } else {
            return Ok(());
        };
        Err(self.records.fault(format_args!(
            "the header has {width} fields and this row has {}; {advice}",
            record.len()
        )))
    }

    fn count_row(&mut self) -> Result<()> {
        let (row, line) = (self.table.len, self.records.line);
        let lines = &mut self.table.origin.lines;
        if lines
            .last()
            .is_none_or(|&(first, at)| at + row - first != line)
        {
            lines.push((row, line));
        }
        self.table.len += 1;
        match row < limits::ROWS {
            true => Ok(()),
            false => Err(self.records.fault(limits::passed(limits::ROWS, "rows"))),
        }
    }
}
