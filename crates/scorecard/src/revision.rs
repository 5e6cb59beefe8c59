//! The lines that a refit starts from.

use relsep_core::{Line, Subject};

/// What [`refit`](crate::refit) keeps of a card, and what it may add.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Revision {
    /// The lines of each scorecard. They keep their order and their bands, and get new points.
    /// One that has no bands gets those that add most.
    pub lines: Vec<Vec<Line>>,
    /// Whether to search for further lines, up to the limit.
    pub fill: bool,
    /// What none of those may ask.
    pub barred: Vec<Subject>,
    /// The [`shrinkage`](crate::Fit::shrinkage) of the fit that chose the lines.
    pub shrinkage: f64,
}

impl Revision {
    /// Just these lines.
    pub fn new(lines: Vec<Vec<Line>>) -> Self {
        Self {
            lines,
            fill: false,
            barred: Vec::new(),
            shrinkage: 1.0,
        }
    }

    /// No line, and a search for all: a plain fit.
    pub(crate) fn blank() -> Self {
        Self {
            fill: true,
            ..Self::new(Vec::new())
        }
    }
}
