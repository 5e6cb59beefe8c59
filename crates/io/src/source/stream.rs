//! Rows that a reader hands over a few at a time, in place of keeping them.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use crate::error::{Error, Result};
use crate::raw::{CellsBuilder, RawTable};

/// The cells that are held at once: enough to share out between threads. Tests have small tables.
pub(super) const CELLS: usize = if cfg!(test) { 1 << 10 } else { 1 << 18 };

/// What takes the rows of a table.
pub(crate) trait Sink {
    /// Takes the next rows of a file. A column that they lack is null in them.
    fn take(&mut self, rows: &RawTable) -> ControlFlow<()>;

    /// The file has ended, and its rows stand.
    fn confirm(&mut self) {}

    /// The rows of the file so far were misread, and come again. Only a first pass has this.
    fn retract(&mut self) {}
}

/// For each file, the errors of the ways to read it that were tried before the right one.
pub(super) type Failures = HashMap<PathBuf, Vec<Error>>;

/// One pass over the files of a table. By default it has no sink, and the reader keeps the rows.
#[derive(Default)]
pub(super) struct Stream<'a> {
    sink: Option<&'a mut dyn Sink>,
    pub(super) failures: Failures,
    /// The columns that have one value throughout the file, and are not in it.
    pub(super) constants: Vec<(String, String)>,
    /// Whether the sink has had enough, which readers are told by an error.
    pub(super) is_halted: bool,
    attempts: usize,
}

impl<'a> Stream<'a> {
    pub(super) fn new(sink: &'a mut dyn Sink, failures: Failures) -> Self {
        Self {
            sink: Some(sink),
            failures,
            ..Self::default()
        }
    }

    pub(super) fn has_sink(&self) -> bool {
        self.sink.is_some()
    }

    /// Whether a reader that holds so many rows should hand them over before it adds more.
    pub(super) fn is_due(&self, rows: usize, columns: usize) -> bool {
        self.has_sink() && rows * columns.max(1) >= CELLS
    }

    /// Tries one way to read a file, such as an encoding. A way that failed in an earlier pass
    /// fails at once.
    pub(super) fn attempt(
        &mut self,
        path: &Path,
        read: impl FnOnce(&mut Self) -> Result<RawTable>,
    ) -> Result<RawTable> {
        self.check_halt()?;
        self.attempts += 1;
        let failed = self.failures.get(path);
        if let Some(error) = failed.and_then(|errors| errors.get(self.attempts - 1)) {
            return Err(error.clone());
        }
        read(self).inspect_err(|error| {
            if let (Some(sink), false) = (&mut self.sink, self.is_halted) {
                sink.retract();
                let errors = self.failures.entry(path.into()).or_default();
                errors.push(error.clone());
            }
        })
    }

    pub(super) fn hand(&mut self, mut rows: RawTable) -> Result<()> {
        self.pass(&mut rows)
    }

    /// Completes the table that a reader has left. A sink gets its rows, which are the last.
    pub(super) fn end(&mut self, table: &mut RawTable) -> Result<()> {
        self.attempts = 0;
        if table.len > 0 || !table.headers.is_empty() {
            self.pass(table)?;
        }
        if let Some(sink) = &mut self.sink {
            sink.confirm();
            table.clear();
        }
        Ok(())
    }

    fn pass(&mut self, rows: &mut RawTable) -> Result<()> {
        for (name, value) in &self.constants {
            if !rows.headers.contains(name) {
                let mut cells = CellsBuilder::default();
                (0..rows.len).for_each(|_| cells.push_text(value));
                rows.headers.push(name.clone());
                rows.columns.push(cells.finish());
            }
        }
        if let Some(sink) = &mut self.sink {
            self.is_halted = sink.take(rows).is_break();
        }
        self.check_halt()
    }

    fn check_halt(&self) -> Result<()> {
        match self.is_halted {
            true => Err(Error::new("the reading was halted")),
            false => Ok(()),
        }
    }
}

/// Takes the first `len` rows off a table that is being read. Their cells are for the reader to move.
pub(super) fn front(table: &mut RawTable, len: usize) -> RawTable {
    table.len -= len;
    RawTable {
        len,
        origin: table.origin.split_front(len),
        headers: table.headers.clone(),
        ..RawTable::default()
    }
}
