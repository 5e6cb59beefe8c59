//! The records of a delimited file, each with its line, under a limit on their size.

use std::io::{self, Read};
use std::path::Path;

use csv::{ByteRecord, ReaderBuilder, Terminator};

use crate::error::{Error, Result};
use crate::limits;

/// Read after the file. If it does not come back as a record, an open quote swallowed it.
const END: &str = "\u{4}end of file\u{4}";

/// Makes each line end a line feed, and fails when one record takes too many bytes.
struct Lines<R> {
    bytes: R,
    since_record: usize,
    after_return: bool,
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.since_record > limits::RECORD_BYTES {
            return Err(io::Error::other(format!(
                "the row is longer than {} MiB, which is the limit; is a quote left open?",
                limits::RECORD_BYTES >> 20
            )));
        }
        loop {
            let len = self.bytes.read(buffer)?;
            self.since_record += len;
            if len == 0 || !(self.after_return || buffer[..len].contains(&b'\r')) {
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

pub(super) struct Records<'a, R> {
    path: &'a Path,
    reader: csv::Reader<Lines<io::Chain<R, io::Cursor<String>>>>,
    /// The record last read.
    pub(super) record: ByteRecord,
    /// The line on which it ends.
    pub(super) line: usize,
    ended: bool,
}

impl<'a, R: Read> Records<'a, R> {
    pub(super) fn new(path: &'a Path, bytes: R, delimiter: u8) -> Self {
        let lines = Lines {
            bytes: bytes.chain(io::Cursor::new(format!("\n{END}\n"))),
            since_record: 0,
            after_return: false,
        };
        let reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .terminator(Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16)
            .from_reader(lines);
        Self {
            path,
            reader,
            record: ByteRecord::new(),
            line: 0,
            ended: false,
        }
    }

    /// Reads the next record that is not blank, if there is one.
    #[inline]
    pub(super) fn advance(&mut self) -> Result<bool> {
        while !self.ended {
            let start = self.line + 1;
            self.reader.get_mut().since_record = 0;
            let read = self.reader.read_byte_record(&mut self.record);
            self.ended = !read.map_err(|error| Error::line(self.path, start, error))?;
            self.line = self.reader.position().line() as usize - 1;
            let bytes = self.record.as_slice();
            if bytes == END.as_bytes() {
                self.ended = true;
            } else if bytes
                .strip_suffix(b"\n")
                .is_some_and(|b| b.ends_with(END.as_bytes()))
            {
                return Err(Error::line(
                    self.path,
                    start,
                    "a quote is opened and never closed",
                ));
            } else if !matches!(bytes.trim_ascii(), b"" | b"\x1a") {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::line(self.path, self.line, cause)
    }
}
