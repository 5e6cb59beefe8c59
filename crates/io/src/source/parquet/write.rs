//! A matrix of zeros and ones as a Parquet file.

use std::io::{self, Write};
use std::path::Path;

use parquet::basic::{Compression, ConvertedType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, Int32Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::Type;
use relsep_core::BitSet;

use crate::{Error, write_atomically};

const GROUP: usize = 1 << 17;

/// Writes a Parquet file [atomically](write_atomically): the text column `id`, and for each named
/// set a column with 1 in the rows that are in it and 0 in the others.
#[doc(hidden)]
pub fn write_parquet(
    path: impl AsRef<Path>,
    ids: &[String],
    columns: &[(&str, &BitSet)],
) -> Result<(), Error> {
    write_atomically(path, |out| {
        write(out, ids, columns).map_err(io::Error::other)
    })
}

fn write(out: impl Write + Send, ids: &[String], columns: &[(&str, &BitSet)]) -> Result<()> {
    let field = |name, physical, meaning| {
        let field = Type::primitive_type_builder(name, physical).with_converted_type(meaning);
        Ok(field.with_repetition(Repetition::REQUIRED).build()?.into())
    };
    let id = field("id", Physical::BYTE_ARRAY, ConvertedType::UTF8);
    let others = columns
        .iter()
        .map(|(name, _)| field(name, Physical::INT32, ConvertedType::INT_8));
    let fields = [id].into_iter().chain(others).collect::<Result<_>>()?;
    let schema = Type::group_type_builder("features")
        .with_fields(fields)
        .build()?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    let mut writer = SerializedFileWriter::new(out, schema.into(), properties.build().into())?;
    for (first, ids) in (0..).step_by(GROUP).zip(ids.chunks(GROUP)) {
        let mut group = writer.next_row_group()?;
        column::<ByteArrayType, _>(&mut group, ids.iter().map(|id| ByteArray::from(&**id)))?;
        for (_, set) in columns {
            let bits = (first..first + ids.len()).map(|row| set.contains(row).into());
            column::<Int32Type, _>(&mut group, bits)?;
        }
        group.close()?;
    }
    writer.close().map(drop)
}

fn column<T: DataType, W: Write + Send>(
    group: &mut SerializedRowGroupWriter<'_, W>,
    values: impl Iterator<Item = T::T>,
) -> Result<()> {
    let column = group.next_column()?;
    let mut column = column.ok_or_else(|| ParquetError::General("too many columns".into()))?;
    column
        .typed::<T>()
        .write_batch(&values.collect::<Vec<_>>(), None, None)?;
    column.close()
}
