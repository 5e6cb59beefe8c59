//! What one search found.

use super::line::Line;
use super::selection::Selection;

/// The scorecards with at most some number of lines each.
pub(crate) struct Stage {
    pub(crate) size: usize,
    pub(crate) lines: Vec<Vec<Line>>,
    /// For each scorecard, the score of each example.
    pub(crate) scores: Vec<Vec<f32>>,
}

pub(crate) struct Outcome {
    /// From no line up, until the limit or until nothing more helps.
    pub(crate) stages: Vec<Stage>,
    /// Whether the last stage is a short model with no training error.
    pub(crate) exact: bool,
    /// What a nat of description cost.
    pub(crate) price: f64,
}

impl Stage {
    pub(super) fn new<'a>(size: usize, cards: impl Iterator<Item = &'a Selection<'a>>) -> Self {
        let (lines, scores) = cards
            .map(|card| (card.lines.clone(), card.model.scores().to_vec()))
            .unzip();
        Self {
            size,
            lines,
            scores,
        }
    }
}

impl Outcome {
    /// A search that ended early stays at its last stage.
    pub(crate) fn stage(&self, index: usize) -> &Stage {
        &self.stages[index.min(self.stages.len() - 1)]
    }
}
