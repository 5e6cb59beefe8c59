//! The card's words for tables, columns and values, for others who write about them.

use super::{nouns, paths};
use crate::{Schema, Step};

/// What one row of a table is: `order` for `orders`.
pub fn row(schema: &Schema, table: &str) -> String {
    nouns::singular(schema, table)
}

/// The name that people use for a column.
pub fn column(schema: &Schema, table: &str, name: &str) -> String {
    nouns::column(schema, Some(table), name)
}

/// One or `many` of the rows at the end of a path, which is named only if there are two.
pub fn rows(schema: &Schema, path: &[Step], many: bool) -> String {
    let (noun, which) = paths::rows(schema, path, many);
    noun + &which
}

/// With `a` or `an` before it.
pub fn one(phrase: &str) -> String {
    nouns::one(phrase)
}

/// More than one of a noun.
pub fn plural(noun: &str) -> String {
    nouns::plural(noun)
}

/// Some categories: `red, green or "light blue"`.
pub fn values(names: &[String]) -> String {
    nouns::either(names.iter().map(|name| nouns::value(name)))
}
