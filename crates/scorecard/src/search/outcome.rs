//! What one search found at each size, and the sizes that it stops at.

use crate::column::Rule;

/// A small scorecard gets rounds of swaps alone, so that its search is not much narrower.
const LEAST_ROUNDS: usize = 6;

/// Each round adds a feature, and one more for each this many that there are.
const GROWTH: usize = 4;

/// The scorecards with at most some number of features each.
pub(crate) struct Stage {
    pub(crate) size: usize,
    /// The training loss, and the charges for the features.
    pub(crate) loss: f64,
    pub(crate) charge: f64,
    pub(crate) rules: Vec<Vec<Rule>>,
    /// For each scorecard, the log-odds of each row.
    pub(crate) scores: Vec<Vec<f32>>,
}

pub(crate) struct Outcome {
    /// From no feature up, until the limit or until nothing more helps.
    pub(crate) stages: Vec<Stage>,
    /// Whether the last stage is a short model with no training error.
    pub(crate) exact: bool,
}

impl Outcome {
    /// The size of the last stage's features together.
    pub(crate) fn atoms(&self) -> usize {
        self.last().rules.iter().flatten().map(Rule::atoms).sum()
    }

    pub(crate) fn last(&self) -> &Stage {
        self.stage(usize::MAX)
    }

    /// A search that ended early stays at its last stage.
    pub(crate) fn stage(&self, index: usize) -> &Stage {
        &self.stages[index.min(self.stages.len() - 1)]
    }
}

/// The most features after each round.
pub(crate) fn schedule(max_features: usize) -> Vec<usize> {
    let next = |&size: &usize| {
        (size < max_features).then(|| size.saturating_add(1 + size / GROWTH).min(max_features))
    };
    let mut sizes: Vec<usize> = std::iter::successors(Some(0), next).skip(1).collect();
    sizes.resize(sizes.len().max(LEAST_ROUNDS), max_features);
    sizes
}
