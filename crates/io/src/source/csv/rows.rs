//! The rows below the header. One thread splits them into fields while the others store those.

use std::io::Read;

use rayon::prelude::*;

use super::records::Records;
use crate::error::Result;
use crate::raw::{CellsBuilder, RawTable};
use crate::source::heading;
use crate::source::stream::{self, Stream};
use crate::{limits, text};

/// Enough work to share out between threads, and little enough to stay in their caches.
const BATCH_BYTES: usize = stream::CELLS / 2;

/// Adds the rows to the builders, of which there is one for each header whose column is wanted.
/// The header is the record last read.
pub(super) fn read(
    records: Records<'_, impl Read + Send>,
    delimiter: u8,
    headers: &[String],
    builders: &mut [Option<CellsBuilder>],
    table: &mut RawTable,
    stream: &mut Stream<'_>,
) -> Result<()> {
    let mut rows = Rows {
        header: records.record().bytes.into(),
        width: headers.len(),
        needed: headers
            .iter()
            .rposition(|h| !h.is_empty())
            .map_or(0, |last| last + 1),
        next_line: records.line + 1,
        records,
        delimiter,
        table,
    };
    rows.table.origin.push_line(0, rows.next_line);
    let (mut ready, mut next) = (Batch::default(), Batch::default());
    rows.fill(&mut ready)?;
    while !ready.bytes.is_empty() {
        if stream.is_due(ready.first_row, headers.len()) {
            let mut front = stream::front(rows.table, std::mem::take(&mut ready.first_row));
            let taken = builders
                .iter_mut()
                .map(|it| it.as_mut().map(std::mem::take));
            heading::finish(&mut front, headers.into(), taken.collect());
            stream.hand(front)?;
        }
        let (filled, stored) = rayon::join(|| rows.fill(&mut next), || ready.store(builders));
        stored.map_err(|field| {
            let (row, column) = (ready.first_row + field / rows.width, field % rows.width);
            rows.table
                .origin
                .cell(row, &headers[column], text::NOT_UTF8)
        })?;
        filled?;
        std::mem::swap(&mut ready, &mut next);
    }
    Ok(())
}

/// The fields of some rows, end to end.
#[derive(Default)]
struct Batch {
    first_row: usize,
    bytes: Vec<u8>,
    /// Zero, and then the end of each field.
    bounds: Vec<u32>,
}

impl Batch {
    /// Fails with the first field that is not UTF-8.
    fn store(&self, builders: &mut [Option<CellsBuilder>]) -> Result<(), usize> {
        let ends = &self.bounds[1..];
        let text = str::from_utf8(&self.bytes)
            .map_err(|error| ends.partition_point(|&end| end as usize <= error.valid_up_to()))?;
        let splits_a_letter = |&end: &u32| !text.is_char_boundary(end as usize);
        if !text.is_ascii()
            && let Some(field) = ends.iter().position(splits_a_letter)
        {
            return Err(field);
        }
        let width = builders.len();
        builders
            .par_iter_mut()
            .enumerate()
            .for_each(|(column, builder)| {
                let Some(builder) = builder else { return };
                for field in self.bounds[column..].windows(2).step_by(width) {
                    builder.push_text(&text[field[0] as usize..field[1] as usize]);
                }
            });
        Ok(())
    }
}

struct Rows<'a, R> {
    records: Records<'a, R>,
    delimiter: u8,
    /// The line after the last record.
    next_line: usize,
    /// The fields of the header, end to end.
    header: Vec<u8>,
    width: usize,
    /// The fields up to the last one with a name.
    needed: usize,
    table: &'a mut RawTable,
}

impl<R: Read> Rows<'_, R> {
    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        let Batch {
            first_row,
            bytes,
            bounds,
        } = batch;
        *first_row = self.table.len;
        bytes.clear();
        bounds.clear();
        bounds.push(0);
        while bytes.len() + bounds.len() < BATCH_BYTES && self.records.advance()? {
            if self.records.line != self.next_line {
                self.check_quotes()?;
                (self.table.origin).push_line(self.table.len, self.records.line);
            }
            self.next_line = self.records.line + 1;
            let (record, start) = (self.records.record(), bytes.len());
            // Files that were joined end to end repeat their header.
            if record.bytes == self.header && self.width > 1 {
                (self.table.origin).push_line(self.table.len, self.next_line);
                continue;
            }
            if record.ends.len() == self.width {
                bounds.extend(record.ends.iter().map(|end| (start + end) as u32));
                bytes.extend_from_slice(record.bytes);
            } else {
                self.check_width()?;
                for field in record
                    .fields()
                    .chain(std::iter::repeat(&[][..]))
                    .take(self.width)
                {
                    bytes.extend_from_slice(field);
                    bounds.push(bytes.len() as u32);
                }
            }
            self.count_row()?;
        }
        Ok(())
    }

    /// Refuses a quoted field that holds rows: two stray quotes have swallowed them.
    #[cold]
    fn check_quotes(&self) -> Result<()> {
        let fields: Vec<_> = self.records.record().fields().collect();
        let text = fields.join(&self.delimiter);
        let lines = text.split(|&byte| byte == b'\n').filter(|l| !l.is_empty());
        let is_row =
            |line: &&[u8]| memchr::memchr_iter(self.delimiter, line).count() + 1 == self.width;
        let (rows, lines) = (lines.clone().filter(is_row).count(), lines.count());
        // Prose has commas too, but seldom in many lines just as many as a row has.
        let is_prose = matches!(self.delimiter, b',' | b';') && (rows < 5 || self.width < 3);
        if is_prose || rows < 2 || 5 * rows < 4 * lines {
            return Ok(());
        }
        Err(self.records.fault(format_args!(
            "a quote that opens after line {} closes here, and has rows inside; put a value that \
             starts with a quote in quotes, and double its own",
            self.next_line - 1
        )))
    }

    /// A row may lack fields that have no name, and may have empty ones to spare.
    fn check_width(&self) -> Result<()> {
        let (record, width) = (self.records.record(), self.width);
        let advice = if record.ends.len() < self.needed {
            "is the file cut short, or is this line a note?"
        } else if record
            .fields()
            .skip(width)
            .any(|f| !f.trim_ascii().is_empty())
        {
            "put quotes around a value that holds the delimiter"
        } else {
            return Ok(());
        };
        Err(self.records.fault(format_args!(
            "the header has {width} fields and this row has {}; {advice}",
            record.ends.len()
        )))
    }

    #[inline]
    fn count_row(&mut self) -> Result<()> {
        self.table.len += 1;
        match self.table.len <= limits::ROWS {
            true => Ok(()),
            false => Err(self.records.fault(limits::passed(limits::ROWS, "rows"))),
        }
    }
}
