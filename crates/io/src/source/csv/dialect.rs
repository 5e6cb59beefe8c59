//! Finding the delimiter and the header from the start of a file.

use std::path::Path;

use super::records::Records;

/// How a file is laid out.
pub(super) struct Dialect {
    pub(super) delimiter: u8,
    /// The records above the header.
    pub(super) titles: usize,
}

/// The shape of one record.
struct Shape {
    fields: usize,
    filled: usize,
    starts_empty: bool,
    is_comment: bool,
}

/// Takes the delimiter that splits the most records into the same number of fields.
pub(super) fn sniff(start: &[u8]) -> Dialect {
    // Of equals the last wins: commas in a file with tabs or semicolons are likely in its values.
    let occurs = |&mark: &u8| mark == b',' || memchr::memchr(mark, start).is_some();
    let tried = [b'|', b',', b';', b'\t']
        .into_iter()
        .filter(occurs)
        .map(|delimiter| {
            let shapes = shapes(start, delimiter);
            let with = |fields| shapes.iter().filter(|s| s.fields == fields).count();
            let usual = shapes
                .iter()
                .map(|shape| (with(shape.fields), shape.fields))
                .max();
            let (records, fields) = usual.unwrap_or((0, 1));
            let fit = if fields > 1 { records } else { 0 };
            (
                (fit, fields > 1 || delimiter == b','),
                delimiter,
                titles(&shapes, fields),
            )
        });
    let best = tried.max_by_key(|(fit, ..)| *fit);
    let (_, delimiter, titles) = best.unwrap_or(((0, true), b',', 0));
    Dialect { delimiter, titles }
}

fn shapes(start: &[u8], delimiter: u8) -> Vec<Shape> {
    let mut records = Records::new(Path::new(""), start, delimiter);
    let mut shapes = Vec::new();
    while shapes.len() < 60 && records.advance() == Ok(true) {
        let is_filled = |field: &&[u8]| !field.trim_ascii().is_empty();
        let record = records.record();
        let first = record.fields().next().unwrap_or_default();
        shapes.push(Shape {
            fields: record.ends.len(),
            filled: record.fields().filter(is_filled).count(),
            starts_empty: !is_filled(&first),
            is_comment: first.starts_with(b"# "),
        });
    }
    shapes
}

/// A title fills few of the fields that the rows have, though a spreadsheet may pad it to as many.
fn titles(shapes: &[Shape], fields: usize) -> usize {
    let widest = shapes
        .iter()
        .map(|s| s.filled)
        .max()
        .unwrap_or(0)
        .min(fields);
    let is_title = |shape: &&Shape| {
        // An index column has no name.
        let named = shape.filled + usize::from(shape.starts_empty && widest == 2);
        2 * named <= widest || (shape.fields < fields && (shape.is_comment || shape.filled <= 2))
    };
    shapes.iter().take_while(is_title).count()
}
