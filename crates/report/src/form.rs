//! The two forms that a result takes.

use std::io::{self, Write};

use serde_json::Value;

use crate::Look;

/// A result that a person reads, and a program takes as one object.
pub trait Report {
    /// In words.
    fn text(&self, look: Look) -> String;

    /// As `--json` prints it.
    fn json(&self) -> Value;
}

/// A result that is a table.
pub trait Rows {
    /// Writes it as CSV, in which no id or class reads as a formula.
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()>;

    /// As `--json` prints it, `with_rows` or only with what sums them up.
    fn json(&self, with_rows: bool) -> Value;
}
