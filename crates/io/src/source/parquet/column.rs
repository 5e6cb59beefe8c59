//! One column of one row group.

use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::ColumnDescriptor;

use crate::raw::CellsBuilder;
use crate::text;
use crate::value::time::DAY;

const BATCH: usize = 8192;

/// What the stored integers or bytes stand for.
#[derive(Clone, Copy)]
enum Meaning {
    Plain,
    Unsigned,
    Text,
    Uuid,
    Half,
    Date,
    /// With this many units in a millisecond.
    Timestamp(i64),
    /// With this many digits after the point.
    Decimal(i32),
}

fn meaning(column: &ColumnDescriptor) -> Meaning {
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(stamp)), _) => Meaning::Timestamp(match stamp.unit {
            TimeUnit::MILLIS => 1,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1_000_000,
        }),
        (Some(LogicalType::Uuid), _) => Meaning::Uuid,
        (Some(LogicalType::Float16), _) => Meaning::Half,
        (_, ConvertedType::TIMESTAMP_MILLIS) => Meaning::Timestamp(1),
        (_, ConvertedType::TIMESTAMP_MICROS) => Meaning::Timestamp(1000),
        (_, ConvertedType::DATE) => Meaning::Date,
        (_, ConvertedType::DECIMAL) => Meaning::Decimal(column.type_scale()),
        (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Meaning::Unsigned,
        (_, ConvertedType::UTF8 | ConvertedType::ENUM | ConvertedType::JSON) => Meaning::Text,
        _ => Meaning::Plain,
    }
}

/// Adds the cells to `cells`, and gives their number.
pub(super) fn read(
    reader: ColumnReader,
    column: &ColumnDescriptor,
    cells: &mut CellsBuilder,
) -> Result<usize> {
    let (meaning, depth) = (meaning(column), column.max_def_level());
    let mut is_text = true;
    let mut bytes =
        |cells: &mut CellsBuilder, bytes: &[u8]| is_text &= push_bytes(cells, bytes, meaning);
    let rows = match reader {
        ColumnReader::BoolColumnReader(r) => each(r, depth, cells, |cells, &truth| {
            cells.push_text(if truth { "true" } else { "false" });
        }),
        ColumnReader::Int32ColumnReader(r) => each(r, depth, cells, |cells, &n| match meaning {
            Meaning::Unsigned => cells.push_whole((n as u32).into()),
            _ => push_integer(cells, n.into(), meaning),
        }),
        ColumnReader::Int64ColumnReader(r) => {
            each(r, depth, cells, |cells, &n| push_integer(cells, n, meaning))
        }
        ColumnReader::Int96ColumnReader(r) => each(r, depth, cells, |cells, stamp| {
            cells.push_time(stamp.to_millis())
        }),
        ColumnReader::FloatColumnReader(r) => {
            each(r, depth, cells, |cells, &n| push_single(cells, n))
        }
        ColumnReader::DoubleColumnReader(r) => {
            each(r, depth, cells, |cells, &n| cells.push_real(n))
        }
        ColumnReader::ByteArrayColumnReader(r) => {
            each(r, depth, cells, |cells, b| bytes(cells, b.data()))
        }
        ColumnReader::FixedLenByteArrayColumnReader(r) => {
            each(r, depth, cells, |cells, b| bytes(cells, b.data()))
        }
    };
    match is_text {
        true => rows,
        false => Err(ParquetError::General(text::NOT_UTF8.into())),
    }
}

/// Pushes each value, and a null for each row that is not defined down to `depth`.
fn each<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    depth: i16,
    cells: &mut CellsBuilder,
    mut push: impl FnMut(&mut CellsBuilder, &T::T),
) -> Result<usize> {
    let (mut levels, mut values, mut all) = (Vec::new(), Vec::new(), 0);
    loop {
        let (rows, ..) = reader.read_records(BATCH, Some(&mut levels), None, &mut values)?;
        if rows == 0 {
            return Ok(all);
        }
        let mut defined = values.iter();
        for row in 0..rows {
            let is_defined = levels.get(row).is_none_or(|&level| level == depth);
            match is_defined.then(|| defined.next()).flatten() {
                Some(value) => push(cells, value),
                None => cells.push_null(),
            }
        }
        all += rows;
        levels.clear();
        values.clear();
    }
}

fn push_integer(cells: &mut CellsBuilder, number: i64, meaning: Meaning) {
    match meaning {
        Meaning::Date => cells.push_time(number.saturating_mul(DAY)),
        Meaning::Timestamp(units) => cells.push_time(number.div_euclid(units)),
        Meaning::Decimal(scale) => push_decimal(cells, number.into(), scale),
        Meaning::Unsigned if number < 0 => cells.push_text(&(number as u64).to_string()),
        _ => cells.push_whole(number),
    }
}

/// By way of its digits, so that 0.1 is the number that a CSV file would give.
fn push_single(cells: &mut CellsBuilder, number: f32) {
    cells.push_real(number.to_string().parse().unwrap_or(f64::NAN));
}

fn push_decimal(cells: &mut CellsBuilder, digits: i128, scale: i32) {
    match (scale, i64::try_from(digits)) {
        (0, Ok(whole)) => cells.push_whole(whole),
        (0, Err(_)) => cells.push_text(&digits.to_string()),
        // Both are exact as doubles, so the quotient is rounded once.
        (1..=15, Ok(digits)) if digits.unsigned_abs() < 1 << 53 => {
            cells.push_real(digits as f64 / 10i64.pow(scale as u32) as f64);
        }
        _ => cells.push_real(format!("{digits}e-{scale}").parse().unwrap_or(f64::NAN)),
    }
}

/// False if the bytes should be text and are not.
fn push_bytes(cells: &mut CellsBuilder, bytes: &[u8], meaning: Meaning) -> bool {
    match (meaning, bytes) {
        (Meaning::Decimal(scale), [first, ..]) => {
            let sign = -i128::from(first >> 7);
            let next = |sum: i128, &byte: &u8| sum.checked_mul(256)?.checked_add(byte.into());
            match bytes.iter().try_fold(sign, next) {
                Some(digits) => push_decimal(cells, digits, scale),
                None => {
                    let digits = bytes
                        .iter()
                        .fold(sign as f64, |sum, &byte| sum * 256.0 + f64::from(byte));
                    cells.push_real(digits / 10f64.powi(scale));
                }
            }
        }
        (Meaning::Half, &[low, high]) => {
            push_single(cells, half::f16::from_le_bytes([low, high]).into())
        }
        (Meaning::Uuid, _) => {
            let dash = |at| {
                if matches!(at, 4 | 6 | 8 | 10) {
                    "-"
                } else {
                    ""
                }
            };
            let digits = bytes
                .iter()
                .enumerate()
                .map(|(at, byte)| format!("{}{byte:02x}", dash(at)));
            cells.push_text(&digits.collect::<String>());
        }
        (Meaning::Text, _) => match str::from_utf8(bytes) {
            Ok(text) => cells.push_text(text),
            Err(_) => return false,
        },
        _ => cells.push_bytes(bytes),
    }
    true
}
