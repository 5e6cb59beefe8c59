//! What a user can choose about a fit.

const DEFAULT_ATOMS: usize = 24;

/// The settings of [`fit`](crate::fit). The defaults are meant for all data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The most features in a scorecard. Inner validation may choose fewer.
    pub max_features: usize,
    /// The most joins and conditions in a feature; 24 if not set.
    pub max_atoms: Option<usize>,
    /// The richest kind of feature to use.
    pub kinds: Kinds,
    /// Decides the folds, and the sample that the search sees of a large task.
    pub seed: u64,
}

/// The kinds of feature. Each contains the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kinds {
    /// Conjunctive queries.
    Exists,
    /// Also bounds on the number of matching rows, at any depth.
    Count,
    /// Also sums, means, extremes and shares, windows before the cutoff, and recency.
    #[default]
    Aggregate,
}

/// How [`cross_validate`](crate::cross_validate) splits the examples.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Folds {
    /// This many folds, or as many as there are periods or groups. Where cutoffs vary they are the
    /// latest periods; otherwise they are drawn with the seed, and keep groups together.
    Count(usize),
    /// The fold of each example.
    Given(Vec<u32>),
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_features: 20,
            max_atoms: None,
            kinds: Kinds::default(),
            seed: 0,
        }
    }
}

impl Options {
    pub(crate) fn atoms(&self) -> usize {
        self.max_atoms.unwrap_or(DEFAULT_ATOMS)
    }
}
