//! The top of a table that a person may have laid out: titles, and then the header.

use crate::limits;
use crate::raw::{CellsBuilder, RawTable};
use crate::value::time;

/// The rows that show how a table is laid out.
pub(super) const ROWS: usize = 60;

/// The shape of one row.
pub(super) struct Shape {
    pub(super) fields: usize,
    pub(super) filled: usize,
    pub(super) starts_empty: bool,
    pub(super) is_comment: bool,
}

/// The number of rows above the header, where most rows have that many fields.
///
/// A title fills few of the fields that the rows have, though a spreadsheet may pad it to as many.
pub(super) fn titles(shapes: &[Shape], fields: usize) -> usize {
    let widest = shapes.iter().map(|s| s.filled).max();
    let widest = widest.unwrap_or(0).min(fields);
    let is_title = |shape: &&Shape| {
        // An index column has no name.
        let named = shape.filled + usize::from(shape.starts_empty && widest == 2);
        2 * named <= widest || (shape.fields < fields && (shape.is_comment || shape.filled <= 2))
    };
    shapes.iter().take_while(is_title).count()
}

/// Refuses a header that is too wide, or that is a row of values.
pub(super) fn check(headers: &[String], titles: usize) -> Result<(), String> {
    // Whole numbers are names that people do use, unless the real header was taken for a title.
    let is_value = |header: &&String| {
        let is_number = header.parse::<f64>().is_ok_and(f64::is_finite);
        (is_number && (titles > 0 || header.contains('.'))) || time::parse(header, true).is_some()
    };
    let starts_with_digit = |first: &String| first.starts_with(|c: char| c.is_ascii_digit());
    if headers.len() > limits::COLUMNS {
        Err(limits::passed(limits::COLUMNS, "columns"))
    } else if headers.first().is_some_and(starts_with_digit)
        && 2 * headers.iter().filter(is_value).count() >= headers.len()
    {
        Err("the table needs a header with a name for each column".into())
    } else {
        Ok(())
    }
}

/// Gives the table the columns that have a builder, and either a name or a value.
pub(super) fn finish(
    table: &mut RawTable,
    headers: Vec<String>,
    builders: Vec<Option<CellsBuilder>>,
) {
    for (position, (header, builder)) in headers.into_iter().zip(builders).enumerate() {
        let Some(cells) = builder.map(CellsBuilder::finish) else {
            continue;
        };
        if !header.is_empty() {
            table.headers.push(header);
        } else if cells.filled() > 0 {
            table.headers.push(format!("Unnamed: {position}"));
        } else {
            continue;
        }
        table.columns.push(cells);
    }
}
