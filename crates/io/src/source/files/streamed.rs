//! Files that are read again and again, a few rows at a time, as if they were a database.

use std::ops::ControlFlow;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::folder::Item;
use super::format::Reading;
use super::{Files, read_item};
use crate::error::{Result, in_order};
use crate::raw::RawTable;
use crate::source::Wanted;
use crate::source::engine::{Among, Filling, Scan, Test, Visitor};
use crate::source::sieve::Sieve;
use crate::source::stream::{Failures, Sink, Stream};
use crate::text::Encoding;

/// Where the rows of each table are.
pub(crate) struct Streamed {
    tables: HashMap<String, Rows>,
    encoding: Option<Encoding>,
}

enum Rows {
    InFiles(Item, Failures),
    /// Those of a file that has several tables, such as a workbook.
    InMemory(RawTable),
}

/// The tables with no rows, sorted by name, each with the sink that has had its rows.
type Seen<S> = Vec<(RawTable, S)>;

impl Streamed {
    /// Makes the first pass, unless one of the files is a pipe, which can be read only once.
    pub(crate) fn open<S: Sink + Default + Send>(
        files: &Files,
        wanted: Wanted<'_>,
        encoding: Option<Encoding>,
    ) -> Result<Option<(Self, Seen<S>)>> {
        let mut kinds = files.entries.iter().flat_map(|it| it.path.metadata());
        if kinds.any(|kind| !kind.is_file() && !kind.is_dir()) {
            return Ok(None);
        }
        let reading = |defers| Reading {
            wanted,
            encoding,
            defers,
        };
        let mut all = files.find(reading(true))?;
        let first_pass = |(item, is_named): (Item, bool)| {
            let mut sink = S::default();
            let mut stream = Stream::new(&mut sink, Failures::new());
            let found = read_item(&item, is_named, reading(false), &mut stream)?;
            let rows = Rows::InFiles(item, stream.failures);
            Ok((found, (rows, sink)))
        };
        let deferred = std::mem::take(&mut all.deferred).into_par_iter();
        let mut streamed = HashMap::new();
        for (found, passed) in in_order(deferred.with_max_len(1).map(first_pass))? {
            if let [only] = &found.tables[..] {
                streamed.insert(only.name.clone(), passed);
            }
            all.tables.extend(found.tables);
            all.warnings.extend(found.warnings);
        }
        let (mut tables, mut seen) = (HashMap::new(), Vec::new());
        for mut table in files.sorted(all, wanted)? {
            let (rows, sink) = streamed.remove(&table.name).unwrap_or_else(|| {
                let mut sink = S::default();
                let _ = sink.take(&table);
                sink.confirm();
                (Rows::InMemory(table.clone()), sink)
            });
            table.clear();
            tables.insert(table.name.clone(), rows);
            seen.push((table, sink));
        }
        Ok(Some((Self { tables, encoding }, seen)))
    }

    fn pass(&self, table: &RawTable, mut sieve: Sieve<'_, '_>) -> Result<()> {
        let _step = tracing::debug_span!("pass", table = table.name).entered();
        match &self.tables[&table.name] {
            Rows::InMemory(rows) => _ = sieve.take(rows),
            Rows::InFiles(item, failures) => {
                let headers = sieve.headers();
                let reading = Reading {
                    wanted: Wanted::Columns(&headers),
                    encoding: self.encoding,
                    defers: false,
                };
                let mut stream = Stream::new(&mut sieve, failures.clone());
                let read = read_item(item, true, reading, &mut stream);
                if !stream.is_halted {
                    read?;
                }
            }
        }
        Ok(())
    }
}

impl Scan for Streamed {
    fn scan(
        &mut self,
        table: &RawTable,
        columns: &[usize],
        filters: &[Among<'_>],
        visit: &mut Visitor<'_>,
    ) -> Result<()> {
        self.pass(
            table,
            Sieve::new(table, columns, filters, &mut |row, _, _| visit(row)),
        )
    }

    fn gather(
        &mut self,
        table: &RawTable,
        filters: &[Among<'_>],
        keeps: &mut Test<'_>,
        filling: &mut Filling,
    ) -> Result<()> {
        let columns = Vec::from_iter(0..table.headers.len());
        self.pass(
            table,
            Sieve::new(
                table,
                &columns,
                filters,
                &mut |row, file, at| match keeps(row) {
                    true => filling.push_from(row, file, at),
                    false => ControlFlow::Continue(()),
                },
            ),
        )
    }
}
