//! The most that a reader accepts. `docs/input.md` states these for users.

/// Bytes in one row of a text table, or in one fact.
pub(crate) const RECORD_BYTES: usize = 16 << 20;
/// Columns in a table.
pub(crate) const COLUMNS: usize = 10_000;
/// Rows in a table.
pub(crate) const ROWS: usize = relsep_core::Database::MAX_SIZE;
/// Arguments of a fact, and positions of an example.
pub(crate) const ARITY: usize = 255;
/// Levels of brackets in a term.
pub(crate) const NESTING: usize = 100;
/// Bytes in a schema file.
pub(crate) const SCHEMA_BYTES: u64 = 4 << 20;
/// Bytes in a fact file.
pub(crate) const FACT_BYTES: u64 = 4 << 30;
/// Bytes in a model or certificate.
pub(crate) const DOCUMENT_BYTES: u64 = 256 << 20;
/// Classes that `fit` takes on.
pub(crate) const CLASSES: usize = 200;

/// The cause to give when there are too many of something.
pub(crate) fn passed(limit: usize, what: &str) -> String {
    format!("more than {limit} {what}, which is the limit")
}

/// The cause to give when `what` has too many bytes.
pub(crate) fn larger(what: &str, limit: u64) -> String {
    format!(
        "{what} is larger than {} MiB, which is the limit",
        limit >> 20
    )
}
