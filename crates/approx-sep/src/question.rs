//! The questions that can be asked.

use relsep_core::Language;

/// Is there a linear classifier over `language` within these limits?
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question {
    /// The class of the features.
    pub language: Language,
    /// The most features.
    pub dimension: Option<usize>,
    /// The most examples that it may get wrong.
    pub errors: usize,
    /// What to find out beyond the verdict.
    pub goal: Goal,
    /// Whether a classifier is wanted after a no too, as the one with the fewest errors.
    pub best_model: bool,
    /// Whether features may be left as games without a try at writing them down (Algorithm 1).
    pub implicit: bool,
    /// Whether to gather the claims for a certificate.
    pub evidence: bool,
}

/// What to find out beyond the verdict, whose meaning it leaves alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// Nothing more.
    #[default]
    Verdict,
    /// The fewest errors within the bound on features.
    FewestErrors,
    /// The fewest features within the bound on errors.
    FewestFeatures,
}

impl Question {
    /// Plain separability: no errors, and any number of features.
    pub fn new(language: Language) -> Self {
        Self {
            language,
            dimension: None,
            errors: 0,
            goal: Goal::Verdict,
            best_model: false,
            implicit: false,
            evidence: false,
        }
    }
}
