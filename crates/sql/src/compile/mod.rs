//! Turns queries into joins.
//!
//! A query is a list of requirements on a row, and each adds joins and filters to the `Select`
//! that holds the row. A step to a parent is a plain join. Whatever may match many rows becomes a
//! derived table with one row for each key that passes, a `Set`, so that no join multiplies rows
//! and every feature that asks the same thing shares the table.

mod ask;
mod compiler;
mod constants;
mod entities;
mod flat;
mod line;
mod listed;
mod require;
mod rows;
mod scope;
mod sets;
mod term;
mod timeline;
mod values;
mod visibility;

pub(crate) use compiler::{Compiler, Entities, OwnCutoff};
pub(crate) use line::{Arm, Cases};
