//! The records of a delimited file, each with its line, under a limit on their size.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use csv_core::{ReadRecordResult, ReaderBuilder, Terminator};

use crate::error::{Error, Result};
use crate::limits;

/// Makes each line end a line feed, so that lines are counted right and quoted ones read alike.
struct LineFeeds<R> {
    bytes: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let len = self.bytes.read(buffer)?;
            if len == 0 || !(self.after_return || memchr::memchr(b'\r', &buffer[..len]).is_some()) {
                return Ok(len);
            }
            let mut kept = 0;
            for at in 0..len {
                let byte = buffer[at];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.after_return && byte == b'\n'));
                self.after_return = byte == b'\r';
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}

/// The fields of one record, without their quotes.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    /// The fields, end to end.
    pub(super) bytes: &'a [u8],
    pub(super) ends: &'a [usize],
}

impl<'a> Record<'a> {
    pub(super) fn fields(self) -> impl Iterator<Item = &'a [u8]> {
        let starts = std::iter::once(&0).chain(self.ends);
        starts
            .zip(self.ends)
            .map(|(&start, &end)| &self.bytes[start..end])
    }
}

pub(super) struct Records<'a, R> {
    path: &'a Path,
    input: BufReader<LineFeeds<io::Chain<R, &'static [u8]>>>,
    reader: csv_core::Reader,
    /// Room for a record, and how much of it the last one took.
    bytes: (Vec<u8>, usize),
    ends: (Vec<usize>, usize),
    /// The line on which the last record ends.
    pub(super) line: usize,
}

impl<'a, R: Read> Records<'a, R> {
    pub(super) fn new(path: &'a Path, bytes: R, delimiter: u8, quoting: bool) -> Self {
        // After this line feed, only an open quote leaves a record unfinished.
        let bytes = bytes.chain(&b"\n"[..]);
        let lines = LineFeeds {
            bytes,
            after_return: false,
        };
        let mut builder = ReaderBuilder::new();
        Self {
            path,
            input: BufReader::with_capacity(1 << 14, lines),
            reader: builder
                .delimiter(delimiter)
                .quoting(quoting)
                .terminator(Terminator::Any(b'\n'))
                .build(),
            bytes: (vec![0; 256], 0),
            ends: (vec![0; 16], 0),
            line: 0,
        }
    }

    /// The record last read.
    #[inline]
    pub(super) fn record(&self) -> Record<'_> {
        Record {
            bytes: &self.bytes.0[..self.bytes.1],
            ends: &self.ends.0[..self.ends.1],
        }
    }

    /// Reads the next record that is not blank, if there is one.
    #[inline]
    pub(super) fn advance(&mut self) -> Result<bool> {
        loop {
            match self.read() {
                Ok(false) => return Ok(false),
                Ok(true) => self.line = self.reader.line() as usize - 1,
                Err(cause) => return Err(Error::line(self.path, self.line + 1, cause)),
            }
            match self.record().bytes {
                [first, ..] if *first > b' ' => return Ok(true),
                bytes if !matches!(bytes.trim_ascii(), b"" | b"\x1a") => return Ok(true),
                _ => {}
            }
        }
    }

    #[inline]
    fn read(&mut self) -> io::Result<bool> {
        let ((bytes, len), (ends, fields)) = (&mut self.bytes, &mut self.ends);
        (*len, *fields) = (0, 0);
        while *len + *fields <= limits::RECORD_BYTES {
            let input = self.input.fill_buf()?;
            let is_at_end = input.is_empty();
            let (result, taken, written, ended) =
                (self.reader).read_record(input, &mut bytes[*len..], &mut ends[*fields..]);
            self.input.consume(taken);
            (*len, *fields) = (*len + written, *fields + ended);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => bytes.resize(2 * bytes.len(), 0),
                ReadRecordResult::OutputEndsFull => ends.resize(2 * ends.len(), 0),
                ReadRecordResult::Record if is_at_end => {
                    return Err(io::Error::other("a quote is opened and never closed"));
                }
                ReadRecordResult::Record => return Ok(true),
                ReadRecordResult::End => return Ok(false),
            }
        }
        let cause = limits::larger("the row", limits::RECORD_BYTES as u64);
        Err(io::Error::other(cause + "; is a quote left open?"))
    }

    pub(super) fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::line(self.path, self.line, cause)
    }
}
