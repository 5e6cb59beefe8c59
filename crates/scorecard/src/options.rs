//! What a user can choose about a fit.

/// The most atoms of an exact rule, and of any other line. A longer one has too many words.
const RULE_ATOMS: usize = 24;
const LINE_ATOMS: usize = 10;
/// The most exact rules on facts, unless the user says.
const RULES: usize = 20;

/// The settings of [`fit`](crate::fit). The defaults are meant for all data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The most lines in a scorecard. If not set it is 10, or else `max_features` if that is set.
    /// Inner validation may choose fewer.
    pub max_lines: Option<usize>,
    /// The most features in a scorecard: bands that have points. By default there is no limit.
    pub max_features: usize,
    /// The most joins and conditions in a line. If not set, its name has at most 20 words.
    pub max_atoms: Option<usize>,
    /// The richest kind of feature to use.
    pub kinds: Kinds,
    /// Decides the folds, and the sample that the search sees of a large task.
    pub seed: u64,
    /// Number columns, as `TABLE.COLUMN`, with which the points may only rise.
    pub increasing: Vec<String>,
    /// Those with which they may only fall.
    pub decreasing: Vec<String>,
}

/// The kinds of feature. Each contains the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kinds {
    /// Conjunctive queries.
    Exists,
    /// Also bounds on the number of matching rows, at any depth.
    Count,
    /// Also sums, means, extremes, shares, latest and distinct values, ratios, windows and ages.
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
            max_lines: None,
            max_features: usize::MAX,
            max_atoms: None,
            kinds: Kinds::default(),
            seed: 0,
            increasing: Vec::new(),
            decreasing: Vec::new(),
        }
    }
}

impl Options {
    pub(crate) fn atoms(&self) -> usize {
        self.max_atoms.unwrap_or(LINE_ATOMS)
    }

    /// The options for exact rules, which may be long. On facts they may also be many.
    pub(crate) fn for_rules(&self, on_facts: bool) -> Self {
        let most = match (self.max_features, on_facts) {
            (usize::MAX, true) => RULES,
            (usize::MAX, false) => crate::tuning::LINES,
            (features, _) => features,
        };
        Self {
            max_lines: Some(self.max_lines.unwrap_or(most).min(self.max_features)),
            max_atoms: self.max_atoms.or(Some(RULE_ATOMS)),
            kinds: Kinds::Exists,
            ..self.clone()
        }
    }
}
