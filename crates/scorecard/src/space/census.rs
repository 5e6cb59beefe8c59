//! The colours of the rows of a node, and their counts along a route.

use std::sync::Arc;

use crate::column::{Column, Path};

/// The colours of the rows of one node at one depth.
pub(crate) struct Colouring {
    pub(crate) of_row: Vec<u32>,
    /// The categories and unary relations of the node.
    pub(crate) columns: Vec<Arc<Column>>,
    /// For each colour and column, the code that a test can ask for, or 0.
    pub(super) codes: Vec<u32>,
    /// The way to the neighbours, and their colours one depth down.
    pub(crate) below: Option<(Arc<Path>, Box<Colouring>)>,
    pub(super) offsets: Vec<u32>,
    pub(super) neighbours: Vec<u32>,
    /// For each colour one depth down, those that have it as a neighbour, once for each time.
    pub(super) above: Vec<Vec<u32>>,
}

/// A colouring of the end of a route, with the examples that reach each colour.
pub(crate) struct Census {
    pub(crate) colouring: Colouring,
    pub(super) offsets: Vec<u32>,
    /// Each example with its number of rows of the colour, from the most down.
    pub(super) holders: Vec<[u32; 2]>,
}
