//! A matrix of zeros and ones as a Parquet file.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int8Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use relsep_core::BitSet;

use crate::{Error, write_atomically};

const BATCH: usize = 1 << 16;

/// Writes a Parquet file [atomically](write_atomically): the text column `id`, and for each named
/// set a column with 1 in the rows that are in it and 0 in the others. Any `cutoffs` come last.
pub fn write_parquet(
    path: impl AsRef<Path>,
    ids: &[String],
    columns: &[(&str, &BitSet)],
    cutoffs: Option<&[String]>,
) -> Result<(), Error> {
    write_atomically(path, |out| {
        write(out, ids, columns, cutoffs).map_err(io::Error::other)
    })
}

fn write(
    out: impl Write + Send,
    ids: &[String],
    columns: &[(&str, &BitSet)],
    cutoffs: Option<&[String]>,
) -> Result<()> {
    let batch = |first: usize, ids: &[String]| {
        let bits = columns.iter().map(|&(name, set)| {
            let bits = (first..first + ids.len()).map(|row| set.contains(row).into());
            (
                name,
                Arc::new(Int8Array::from_iter_values(bits)) as ArrayRef,
            )
        });
        let text = |cells: &[String]| Arc::new(StringArray::from_iter_values(cells)) as ArrayRef;
        let cutoffs = cutoffs.map(|all| ("cutoff", text(&all[first..][..ids.len()])));
        RecordBatch::try_from_iter([("id", text(ids))].into_iter().chain(bits).chain(cutoffs))
    };
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    let mut writer = ArrowWriter::try_new(out, batch(0, &[])?.schema(), Some(properties.build()))?;
    for (first, ids) in (0..).step_by(BATCH).zip(ids.chunks(BATCH)) {
        writer.write(&batch(first, ids)?)?;
    }
    writer.close().map(drop)
}
