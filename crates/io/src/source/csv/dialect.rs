//! Finding the delimiter and the header from the start of a file.

use std::path::Path;

use super::records::Records;
use crate::source::heading::{self, Shape};

/// How a file is laid out.
pub(super) struct Dialect {
    pub(super) delimiter: u8,
    /// The records above the header.
    pub(super) titles: usize,
    /// Whether nearly all records below the titles have the same number of fields, and several.
    pub(super) is_regular: bool,
}

/// Takes the delimiter that splits the most records into the same number of fields.
pub(super) fn sniff(start: &[u8], quoting: bool) -> Dialect {
    let attempt = |delimiter| {
        let shapes = shapes(start, delimiter, quoting);
        let with = |fields| shapes.iter().filter(|s| s.fields == fields).count();
        let usual = shapes.iter().map(|s| (with(s.fields), s.fields)).max();
        let (records, fields) = usual.unwrap_or((0, 1));
        let fit = if fields > 1 { records } else { 0 };
        let titles = heading::titles(&shapes, fields);
        let dialect = Dialect {
            delimiter,
            titles,
            is_regular: fit > titles.max(1) && 5 * fit >= 4 * (shapes.len() - titles),
        };
        ((fit, fields > 1 || delimiter == b','), dialect)
    };
    // Of equals the last wins: commas in a file with tabs or semicolons are likely in its values.
    let occurs = |&mark: &u8| mark == b',' || memchr::memchr(mark, start).is_some();
    let tried = [b'|', b',', b';', b'\t'].into_iter().filter(occurs);
    let best = tried.map(attempt).max_by_key(|(fit, _)| *fit);
    best.unwrap_or_else(|| attempt(b',')).1
}

fn shapes(start: &[u8], delimiter: u8, quoting: bool) -> Vec<Shape> {
    let mut records = Records::new(Path::new(""), start, delimiter, quoting);
    let mut shapes = Vec::new();
    while shapes.len() < heading::ROWS && records.advance() == Ok(true) {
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
