//! Cells for a statement that reads them where they are, with no table of their texts.

use super::cell::Cell;
use super::text;
use crate::Dialect;

/// A key, or a part of one, in which `1`, `1.0` and `' 1'` are the same. An empty one is null.
pub(crate) fn key(raw: &str, dialect: Dialect) -> String {
    let (text, raw) = (text::canonical(raw, dialect), raw.into());
    Cell { dialect, raw, text }.key()
}

/// A number that stops the statement with the message `not WHAT: VALUE`.
pub(crate) fn failure(what: &str, value: &str, dialect: Dialect) -> String {
    let (raw, text) = (value.into(), value.into());
    Cell { dialect, raw, text }.fail(what)
}
