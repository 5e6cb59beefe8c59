//! A node of the tree while it is being unfolded.

use std::sync::Arc;

use relsep_core::{Element, Time, Var};

use super::lists::Lists;
use crate::column::Path;

/// The most joins from an example to a list of rows, and from a row to a row that it refers to.
pub(super) const MAX_STEPS: usize = 4;

/// The one row, if any, that each row of a node reaches by joins to one row.
pub(super) struct Lookup {
    pub(super) path: Arc<Path>,
    pub(super) sort: usize,
    pub(super) elements: Vec<Element>,
    /// The hop that led to these elements.
    pub(super) last: Option<usize>,
}

impl Lookup {
    /// The elements of a variable themselves.
    pub(super) fn own(var: Var, sort: usize, elements: Vec<Element>) -> Self {
        Self {
            path: Arc::new(Path {
                var,
                ..Path::default()
            }),
            sort,
            elements,
            last: None,
        }
    }
}

/// The examples, or the rows at the end of one path from them.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) len: usize,
    /// First the rows themselves, for each position.
    pub(super) lookups: Vec<Lookup>,
    pub(super) lists: Vec<Lists>,
    /// The joins from the examples, which are more than its parent's.
    pub(super) steps: usize,
    /// If the rows are [split by state](super::delays), a cutoff that sees each in its state.
    pub(super) moments: Vec<Time>,
    /// About how many walks lead from the examples to the rows.
    pub(super) walks: f64,
    pub(super) after_dated_step: bool,
    /// The last hop on the way that is one of two between the same tables, or both.
    pub(super) bond: Option<usize>,
    /// For each row, the one example that reaches it; empty unless each has just one.
    pub(super) origins: Vec<Element>,
}
