//! Feeding the decoder line by line, so that each row has a line and a limit.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_json::ReaderBuilder;
use arrow_json::reader::Decoder;

use crate::error::{Error, Result};
use crate::limits;
use crate::raw::Origin;
use crate::text::{self, Decoded};

/// The text at which a batch ends, and the most of a line that is read at once.
const BATCH_BYTES: usize = 1 << 19;

pub(super) struct Feed<'a> {
    path: &'a Path,
    text: BufReader<Decoded<'a>>,
    decoder: Decoder,
    /// A piece of the line, and how much of it is decoded.
    piece: (Vec<u8>, usize),
    line: usize,
    /// The first and last bytes that are not white space.
    ends: Option<(u8, u8)>,
    rows: usize,
    /// The lines of the rows so far.
    pub(super) origin: Origin,
}

impl<'a> Feed<'a> {
    pub(super) fn new(path: &'a Path, text: Decoded<'a>, reader: ReaderBuilder) -> Result<Self> {
        // Python writes NaN and Infinity, though JSON has neither.
        let reader = reader.with_flatten(true).with_allow_non_finite_floats(true);
        Ok(Self {
            path,
            text: BufReader::with_capacity(1 << 16, text),
            decoder: (reader.build_decoder()).map_err(|error| Error::file(path, error))?,
            piece: (Vec::new(), 0),
            line: 1,
            ends: None,
            rows: 0,
            origin: Origin::new(path.display()),
        })
    }

    pub(super) fn batch(&mut self) -> Result<Option<RecordBatch>> {
        let (mut bytes, mut row_bytes) = (0, 0);
        while bytes < BATCH_BYTES || self.decoder.has_partial_record() {
            if self.piece.1 == self.piece.0.len() && !self.read_piece()? {
                self.finish()?;
                break;
            }
            let (rest, before) = (&self.piece.0[self.piece.1..], self.decoder.len());
            let taken = self
                .decoder
                .decode(rest)
                .map_err(|error| self.fault(format_args!("this is not JSON ({error})")))?;
            let is_full = taken < rest.len();
            self.piece.1 += taken;
            for _ in before..self.decoder.len() {
                self.origin.push_line(self.rows, self.line);
                (self.rows, row_bytes) = (self.rows + 1, 0);
            }
            if !self.decoder.is_empty() {
                (bytes, row_bytes) = (bytes + taken, row_bytes + taken);
            }
            if row_bytes > limits::RECORD_BYTES {
                return Err(self.fault(limits::larger("the row", limits::RECORD_BYTES as u64)));
            } else if is_full {
                break;
            }
        }
        self.decoder.flush().map_err(|error| self.fault(error))
    }

    fn read_piece(&mut self) -> Result<bool> {
        let (piece, decoded) = &mut self.piece;
        self.line += usize::from(piece.ends_with(b"\n"));
        piece.clear();
        *decoded = 0;
        let mut text = self.text.by_ref().take(BATCH_BYTES as u64);
        let mut read = text.read_until(b'\n', piece);
        // No piece may end within a letter.
        while read.is_ok() && str::from_utf8(piece).is_err_and(|e| e.error_len().is_none()) {
            read = self.text.by_ref().take(1).read_to_end(piece);
            if matches!(read, Ok(0)) {
                break;
            }
        }
        read.map_err(|error| Error::file(self.path, error))?;
        if str::from_utf8(piece).is_err() {
            return Err(self.fault(text::NOT_UTF8));
        }
        if let trimmed @ [.., last] = piece.trim_ascii() {
            self.ends = Some((self.ends.map_or(trimmed[0], |ends| ends.0), *last));
        }
        Ok(!piece.is_empty())
    }

    fn finish(&mut self) -> Result<()> {
        self.origin.is_blank = self.ends.is_none();
        let is_open = self
            .ends
            .is_some_and(|(first, last)| first == b'[' && last != b']');
        match is_open || self.decoder.has_partial_record() {
            true => Err(self.fault("a bracket is never closed; is the file cut short?")),
            false => Ok(()),
        }
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::line(self.path, self.line, cause)
    }
}
