//! A matrix with a row for each entity, as a Parquet file.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, Float64Array, Int8Array, RecordBatch, StringArray, TimestampMillisecondArray,
};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use relsep_core::{BitSet, Values};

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
    let bits = |set: &BitSet, rows: Range<usize>| {
        Arc::new(Int8Array::from_iter_values(
            rows.map(|row| set.contains(row).into()),
        )) as ArrayRef
    };
    write_atomically(path, |out| {
        write(out, ids, columns, cutoffs, (bits, false)).map_err(io::Error::other)
    })
}

/// The same with columns of numbers, categories or times, which may have nulls.
pub fn write_parquet_values(
    path: impl AsRef<Path>,
    ids: &[String],
    columns: &[(&str, &Values)],
    cutoffs: Option<&[String]>,
) -> Result<(), Error> {
    let array = |values: &Values, rows: Range<usize>| -> ArrayRef {
        let rows = rows.map(|row| (!values.is_null(row)).then_some(row));
        match values {
            Values::Category { codes, names } => Arc::new(StringArray::from_iter(
                rows.map(|row| Some(&names[codes[row?] as usize])),
            )),
            Values::Time(times) => Arc::new(TimestampMillisecondArray::from_iter(
                rows.map(|row| Some(times[row?])),
            )),
            _ => Arc::new(Float64Array::from_iter(
                rows.map(|row| Some(values.number(row?))),
            )),
        }
    };
    write_atomically(path, |out| {
        write(out, ids, columns, cutoffs, (array, true)).map_err(io::Error::other)
    })
}

fn write<C>(
    out: impl Write + Send,
    ids: &[String],
    columns: &[(&str, &C)],
    cutoffs: Option<&[String]>,
    (array, has_nulls): (impl Fn(&C, Range<usize>) -> ArrayRef, bool),
) -> Result<()> {
    let batch = |rows: Range<usize>| {
        let own = columns
            .iter()
            .map(|&(name, column)| (name, array(column, rows.clone()), has_nulls));
        let text = |name, cells: &[String]| {
            (
                name,
                Arc::new(StringArray::from_iter_values(&cells[rows.clone()])) as ArrayRef,
                false,
            )
        };
        RecordBatch::try_from_iter_with_nullable(
            [text("id", ids)]
                .into_iter()
                .chain(own)
                .chain(cutoffs.map(|all| text("cutoff", all))),
        )
    };
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    let mut writer = ArrowWriter::try_new(out, batch(0..0)?.schema(), Some(properties.build()))?;
    for first in (0..ids.len()).step_by(BATCH) {
        writer.write(&batch(first..ids.len().min(first + BATCH))?)?;
    }
    writer.close().map(drop)
}
