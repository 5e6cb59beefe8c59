//! The values of one Arrow array, as the cells that a text file of them would give.

use std::fmt::Write;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int64Type};
use arrow_buffer::NullBuffer;
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{DataType, Field, TimeUnit};

use crate::limits;
use crate::raw::CellsBuilder;
use crate::value::time::DAY;

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// What a column of this type holds, if that is not one value in each row.
pub(super) fn unreadable(kind: &DataType) -> Option<&'static str> {
    match kind {
        DataType::Dictionary(_, values) => unreadable(values),
        DataType::RunEndEncoded(_, values) => unreadable(values.data_type()),
        DataType::Interval(_) => Some("intervals"),
        DataType::Union(..) => Some("values of several types"),
        _ => kind.is_nested().then_some("lists"),
    }
}

/// Adds the rows of the array. On an error, `cells` ends before the row at fault.
pub(super) fn push(
    cells: &mut CellsBuilder,
    field: &Field,
    array: &dyn Array,
    nulls: Option<&NullBuffer>,
) -> Outcome {
    let rows = Rows {
        cells,
        len: array.len(),
        nulls,
    };
    let mut text = String::new();
    match array.data_type() {
        DataType::Dictionary(_, values) => {
            push(rows.cells, field, &unpacked(array, values)?, nulls)
        }
        DataType::RunEndEncoded(_, values) => {
            let array = unpacked(array, values.data_type())?;
            push(rows.cells, field, &array, nulls)
        }
        DataType::Date32 => rows.integers(array, |cells, days| cells.push_time(days * DAY)),
        DataType::Date64 => rows.integers(array, CellsBuilder::push_time),
        DataType::Timestamp(unit, _) => rows.integers(array, |cells, count| {
            cells.push_time(match unit {
                TimeUnit::Second => count.saturating_mul(1000),
                TimeUnit::Millisecond => count,
                TimeUnit::Microsecond => count.div_euclid(1000),
                TimeUnit::Nanosecond => count.div_euclid(1_000_000),
            });
        }),
        // SQL engines see a duration in Parquet as the count of its units too.
        DataType::Duration(_) => rows.integers(array, CellsBuilder::push_whole),
        kind if kind.is_integer() && *kind != DataType::UInt64 => {
            rows.integers(array, CellsBuilder::push_whole)
        }
        DataType::Float64 => {
            let reals = array.as_primitive::<Float64Type>();
            rows.each(|cells, row| cells.push_real(reals.value(row)))
        }
        DataType::Float16 | DataType::Float32 => {
            let array = cast(array, &DataType::Float32)?;
            let singles = array.as_primitive::<Float32Type>();
            // By way of its digits, so that 0.1 is the number that a text file would give.
            rows.try_each(|cells, row| {
                text.clear();
                write!(text, "{}", singles.value(row))?;
                cells.push_real(text.parse()?);
                Ok(())
            })
        }
        kind if kind.is_string() => {
            let array = cast(array, &DataType::Utf8View)?;
            let words = array.as_string_view();
            rows.try_each(|cells, row| push_text(cells, words.value(row)))
        }
        kind if kind.is_binary() => {
            let is_uuid = field.extension_type_name() == Some("arrow.uuid");
            let array = cast(array, &DataType::BinaryView)?;
            let values = array.as_binary_view();
            rows.try_each(|cells, row| push_bytes(cells, values.value(row), is_uuid))
        }
        kind => {
            let values = ArrayFormatter::try_new(array, &FormatOptions::default())?;
            rows.try_each(|cells, row| {
                text.clear();
                values.value(row).write(&mut text)?;
                match kind.is_decimal() && text.contains('.') {
                    true => cells.push_real(text.parse()?),
                    false => cells.push_text(&text),
                }
                Ok(())
            })
        }
    }
}

/// A value for each row. Views spare a copy of a long word for each of its rows.
fn unpacked(array: &dyn Array, values: &DataType) -> Result<arrow_array::ArrayRef, String> {
    let kind = match values {
        kind if kind.is_string() => &DataType::Utf8View,
        kind if kind.is_binary() => &DataType::BinaryView,
        kind => kind,
    };
    cast(array, kind).map_err(|error| error.to_string())
}

struct Rows<'a> {
    cells: &'a mut CellsBuilder,
    len: usize,
    nulls: Option<&'a NullBuffer>,
}

impl Rows<'_> {
    /// Has `push` add each row that is not null.
    fn try_each(self, mut push: impl FnMut(&mut CellsBuilder, usize) -> Outcome) -> Outcome {
        for row in 0..self.len {
            match self.nulls.is_some_and(|nulls| nulls.is_null(row)) {
                true => self.cells.push_null(),
                false => push(self.cells, row)?,
            }
        }
        Ok(())
    }

    fn each(self, mut push: impl FnMut(&mut CellsBuilder, usize)) -> Outcome {
        self.try_each(|cells, row| {
            push(cells, row);
            Ok(())
        })
    }

    fn integers(self, array: &dyn Array, push: impl Fn(&mut CellsBuilder, i64)) -> Outcome {
        let array = cast(array, &DataType::Int64)?;
        let integers = array.as_primitive::<Int64Type>();
        self.each(|cells, row| push(cells, integers.value(row)))
    }
}

fn push_text(cells: &mut CellsBuilder, text: &str) -> Outcome {
    if text.len() > limits::RECORD_BYTES {
        return Err(limits::larger("the cell", limits::RECORD_BYTES as u64).into());
    }
    cells.push_text(text);
    Ok(())
}

/// Hive, Impala and older programs store text as bytes, without saying so.
fn push_bytes(cells: &mut CellsBuilder, bytes: &[u8], is_uuid: bool) -> Outcome {
    let is_binary = |c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r');
    match (<[u8; 16]>::try_from(bytes), str::from_utf8(bytes)) {
        (Ok(uuid), _) if is_uuid => {
            let mut digits = format!("{:032x}", u128::from_be_bytes(uuid));
            for at in [20, 16, 12, 8] {
                digits.insert(at, '-');
            }
            cells.push_text(&digits);
        }
        (_, Ok(text)) if !text.contains(is_binary) && !text.trim().is_empty() => {
            return push_text(cells, text);
        }
        _ => cells.push_bytes(bytes),
    }
    Ok(())
}
