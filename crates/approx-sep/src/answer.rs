//! What a search has found out.

use relsep_certificate::{Claim, Share};
use relsep_core::{Stop, Verdict};
use relsep_cover_game::Separator;

/// The verdict, with the best classifier found and the bounds reached.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// Whether a classifier within the question's limits exists.
    pub verdict: Verdict<(), Reason>,
    /// Bounds on the fewest errors.
    pub errors: Bounds,
    /// Bounds on the fewest features, if those were asked for and some number is enough.
    pub dimension: Bounds,
    /// The best classifier found. A yes lacks one only if the budget ended while it was being made.
    pub separator: Option<Separator>,
    /// The indices of the examples that the best classifier gets wrong.
    pub misclassified: Vec<usize>,
    /// Why the search ended, if it did before all that was asked was known.
    pub stopped: Option<Stop>,
    /// The evidence, if it was asked for.
    pub claims: Vec<Claim>,
}

/// What is known of a minimum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bounds {
    /// It is proved to be at least this.
    pub lower: usize,
    /// This much has been achieved.
    pub upper: Option<usize>,
}

impl Bounds {
    /// The minimum, if the bounds meet.
    pub fn exact(self) -> Option<usize> {
        self.upper.filter(|&upper| upper == self.lower)
    }
}

/// Why there is no classifier. Where errors are allowed, this is one cause of several.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// No query of the language tells these two examples apart.
    Indistinguishable {
        /// The index of the positive one.
        positive: usize,
        /// The index of the negative one.
        negative: usize,
    },
    /// Every query selects as much weight among these positives as among these negatives.
    Balanced(Vec<Share>),
    /// No choice of so few features is enough.
    TooFewFeatures,
}
