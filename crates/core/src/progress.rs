//! How far a search has got.

use std::fmt;

/// What a search tells whoever listens to its budget.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// This share of a fit or a cross-validation is done. It never goes back.
    Fitted(f64),
    /// The queries of the first size are being tried, and the search may go on to the second.
    Atoms(usize, usize),
    /// The fewest errors lie between these bounds.
    Errors(usize, usize),
    /// The fewest features lie between these bounds.
    Features(usize, usize),
}

impl Progress {
    /// The length of a progress bar, from 0 to 1. For bounds it is full when they meet.
    pub fn share(self) -> f64 {
        match self {
            Self::Fitted(share) => share,
            Self::Atoms(size, most) => size as f64 / (most as f64 + 1.0),
            Self::Errors(_, 0) | Self::Features(_, 0) => 1.0,
            Self::Errors(lower, upper) | Self::Features(lower, upper) => {
                lower as f64 / upper as f64
            }
        }
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fitted(_) => f.write_str("Fitting"),
            Self::Atoms(size, _) => write!(f, "Trying the queries of size {size}"),
            Self::Errors(lower, upper) => write!(f, "Fewest errors: from {lower} to {upper}"),
            Self::Features(lower, upper) => write!(f, "Fewest features: from {lower} to {upper}"),
        }
    }
}
