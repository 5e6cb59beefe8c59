//! Parquet files.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Fields, Schema, TimeUnit};
use hashbrown::HashSet;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::ColumnDescriptor;

use crate::error::{Error, Result};
use crate::limits;
use crate::raw::RawTable;
use crate::source::Wanted;
use crate::source::fault::guarded;
use crate::source::stream::{CELLS, Stream};

/// The number of rows, which the footer tells without a row being read.
pub(in crate::source) fn rows(path: &Path, file: &File) -> Result<usize> {
    guarded(path, || footer(path, file)).map(|footer| rows_in(&footer))
}

pub(in crate::source) fn read(
    path: &Path,
    file: File,
    name: &str,
    wanted: Wanted<'_>,
    stream: &mut Stream<'_>,
) -> Result<RawTable> {
    let footer = footer(path, &file)?;
    let (rows, schema) = (rows_in(&footer), footer.file_metadata().schema_descr_ptr());
    let is_read = |&c: &usize| {
        let column = &schema.columns()[c];
        column.max_rep_level() == 0 && wanted.column(name, &name_of(column))
    };
    let read: Vec<_> = (0..schema.num_columns()).filter(is_read).collect();
    let bytes = file.len();
    let chunks = footer.row_groups().iter();
    let chunks = chunks.flat_map(|group| read.iter().map(|&c| group.column(c)));
    let unpacked = chunks.fold(0u64, |sum, chunk| {
        sum.saturating_add(chunk.uncompressed_size() as u64)
    });
    limits::check_cells(rows, read.len(), bytes)
        .and_then(|()| limits::check_unpacked(unpacked, bytes))
        .map_err(|cause| Error::file(path, cause))?;

    let fault = |error| Error::file(path, error);
    let metadata = in_arrow(footer).map_err(fault)?;
    let fields = metadata.schema().fields().clone();
    let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata)
        .with_batch_size((CELLS / read.len().max(1)).clamp(256, 1 << 15))
        .with_projection(ProjectionMask::leaves(&schema, read));
    let table = RawTable::empty(name, path.display());
    let mut found = 0;
    let batches = batches.build().map_err(fault)?;
    let batches = batches.inspect(|batch| found += batch.as_ref().map_or(0, |it| it.num_rows()));
    let table = super::read(table, &fields, batches, wanted, stream)?;
    match found == rows {
        true => Ok(table),
        false => Err(table.fault(format_args!("it has {found} of its {rows} rows"))),
    }
}

/// The library follows nested fields by recursion, so it gets a stack that holds them all.
fn footer(path: &Path, file: &File) -> Result<ParquetMetaData> {
    const FRAME: usize = 8 << 10;
    let fields = count_fields(file).unwrap_or(0);
    // A column of lists takes three.
    if fields > 3 * limits::COLUMNS + 1 {
        let cause = limits::passed(limits::COLUMNS, "columns and levels of fields");
        return Err(Error::file(path, cause));
    }
    let stack = (fields + 64) * FRAME;
    stacker::maybe_grow(stack, stack, || parse_footer(path, file))
}

/// A footer starts with its version, and the length of its list of fields if that has 15 or more.
fn count_fields(file: &File) -> Option<usize> {
    let end = file.len().checked_sub(8)?;
    let len = u32::from_le_bytes(*file.get_bytes(end, 4).ok()?.first_chunk()?);
    let start = file.get_bytes(end.checked_sub(len.into())?, 9).ok()?;
    let [0x15, _, 0x19, 0xfc, digits @ ..] = &start[..] else {
        return None;
    };
    let last = digits.iter().position(|digit| digit & 0x80 == 0)?;
    let digits = digits[..=last].iter().rev();
    Some(digits.fold(0, |count, digit| count << 7 | usize::from(digit & 0x7f)))
}

fn parse_footer(path: &Path, file: &File) -> Result<ParquetMetaData> {
    let footer = ParquetMetaDataReader::new().parse_and_finish(file);
    let footer = footer.map_err(|error| {
        let cause = format_args!("the file is cut short, or is not Parquet ({error})");
        Error::file(path, cause)
    })?;
    let columns = footer.file_metadata().schema_descr().columns();
    match (columns.iter()).all(|column| column.path().parts().len() <= limits::NESTING) {
        true => Ok(footer),
        false => Err(Error::file(
            path,
            limits::passed(limits::NESTING, "levels of fields"),
        )),
    }
}

fn rows_in(footer: &ParquetMetaData) -> usize {
    let groups = footer.row_groups().iter();
    groups.fold(0, |rows, group| {
        rows.saturating_add(group.num_rows() as usize)
    })
}

fn name_of(column: &ColumnDescriptor) -> String {
    let parts: Vec<_> = column.path().parts().iter().map(|p| p.trim()).collect();
    parts.join(".")
}

/// The footer, with the Arrow types to read its columns as.
fn in_arrow(footer: ParquetMetaData) -> Result<ArrowReaderMetadata, ParquetError> {
    // Some programs write an offset of zero for none, and the library would take it literally.
    let mut footer = footer.into_builder();
    let mut groups = footer.take_row_groups();
    for chunk in groups.iter_mut().flat_map(|group| group.columns_mut()) {
        if chunk.dictionary_page_offset() == Some(0) {
            let builder = chunk.clone().into_builder();
            *chunk = builder.set_dictionary_page_offset(None).build()?;
        }
    }
    let footer = Arc::new(footer.set_row_groups(groups).build());

    let columns = footer.file_metadata().schema_descr().columns().iter();
    let int96 = columns.filter(|column| column.physical_type() == Type::INT96);
    let int96 = int96.map(|column| name_of(column)).collect();
    let usual = ArrowReaderMetadata::try_new(footer.clone(), ArrowReaderOptions::new())?;
    let schema = Schema::new(retyped(usual.schema().fields(), "", &int96));
    ArrowReaderMetadata::try_new(footer, ArrowReaderOptions::new().with_schema(schema.into()))
}

fn retyped(fields: &Fields, outer: &str, int96: &HashSet<String>) -> Fields {
    let retype = |field: &FieldRef| {
        let name = format!("{outer}{}", field.name().trim());
        let kind = match field.data_type() {
            DataType::Struct(inner) => DataType::Struct(retyped(inner, &(name + "."), int96)),
            // In nanoseconds, a date such as 9999-12-31 would wrap around.
            DataType::Timestamp(..) if int96.contains(&name) => {
                DataType::Timestamp(TimeUnit::Millisecond, None)
            }
            // Views spare a copy of each word of a dictionary for each of its rows.
            DataType::Utf8 | DataType::LargeUtf8 => DataType::Utf8View,
            DataType::Binary | DataType::LargeBinary => DataType::BinaryView,
            kind => kind.clone(),
        };
        field.as_ref().clone().with_data_type(kind)
    };
    fields.iter().map(retype).collect()
}
