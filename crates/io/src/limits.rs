//! The most that a reader accepts. `docs/input.md` states these for users.

/// Bytes in one row of a text table, one cell of any other table, or one fact.
pub(crate) const RECORD_BYTES: usize = 16 << 20;
/// Columns in a table.
pub(crate) const COLUMNS: usize = 10_000;
/// Rows in a table.
pub(crate) const ROWS: usize = relsep_core::Database::MAX_SIZE;
/// Arguments of a fact, and positions of an example.
pub(crate) const ARITY: usize = 255;
/// Levels of brackets in a term, and of fields in a record.
pub(crate) const NESTING: usize = 100;
/// Bytes in a schema file.
pub(crate) const SCHEMA_BYTES: u64 = 4 << 20;
/// Bytes in a fact file.
pub(crate) const FACT_BYTES: u64 = 4 << 30;
/// Bytes in a model or certificate.
pub(crate) const DOCUMENT_BYTES: u64 = 256 << 20;
/// Examples in a closed world.
pub(crate) const CLOSED_WORLD: usize = 10_000_000;
/// Rules that one becomes when its disjunctions and helpers are multiplied out.
pub(crate) const ALTERNATIVES: usize = 1024;
/// Classes that `fit` takes on.
pub(crate) const CLASSES: usize = 200;

/// How many times its own size a file may grow to. Tables seldom pack to under a fiftieth.
const GROWTH: u64 = 200;
/// The bytes that even the smallest file may unpack to.
const UNPACKED_BYTES: u64 = 256 << 20;

/// Refuses a file that unpacks out of all proportion to its size.
pub(crate) fn check_unpacked(unpacked: u64, packed: u64) -> Result<(), String> {
    if unpacked <= UNPACKED_BYTES.max(packed.saturating_mul(GROWTH)) {
        return Ok(());
    }
    Err(format!(
        "it unpacks to more than {} MiB and {GROWTH} times its size, which is the limit; if that \
         is right, store it without compression",
        UNPACKED_BYTES >> 20
    ))
}

/// Refuses a table that is too large, or whose cells are out of all proportion to its file.
/// Nulls take no room in some formats, but they do in memory.
#[cfg(any(feature = "arrow", feature = "workbooks"))]
pub(crate) fn check_cells(rows: usize, columns: usize, bytes: u64) -> Result<(), String> {
    const CELLS: u64 = UNPACKED_BYTES / 8;
    if rows > ROWS {
        Err(passed(ROWS, "rows"))
    } else if columns > COLUMNS {
        Err(passed(COLUMNS, "columns"))
    } else if rows as u64 * columns as u64 > CELLS.max(bytes.saturating_mul(GROWTH)) {
        Err(format!(
            "it has more than {CELLS} cells and {GROWTH} for each of its bytes, which is the \
             limit; if that is right, save it as CSV"
        ))
    } else {
        Ok(())
    }
}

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
