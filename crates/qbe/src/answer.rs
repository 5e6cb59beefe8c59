//! What can be asked of the search, and what it answers.

use relsep_certificate::Claim;
use relsep_core::{Classifier, Examples, Feature, LinearClassifier, Query, Weight};
use relsep_cover_game::Separator;

/// What to do beyond deciding the question.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The most work spent on a smaller query once one is known. The default is a few seconds' worth.
    pub polish: u64,
    /// Whether to gather the claims for a certificate.
    pub evidence: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            polish: 1 << 31,
            evidence: false,
        }
    }
}

/// A query that selects exactly the positive examples.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The query as a classifier with one feature, which is implicit if it is too large to write.
    pub separator: Separator,
    /// No conjunctive query of the language fits with fewer atoms than this.
    pub least_atoms: usize,
    /// The evidence, if it was asked for.
    pub claims: Vec<Claim>,
}

impl Explanation {
    /// The conjunctive query, if it is one and is written down.
    pub fn query(&self) -> Option<&Query> {
        match &self.separator {
            Separator::Queries(classifier) => classifier.features().next().map(|it| &it.query),
            _ => None,
        }
    }

    /// Whether the query is proved to have the fewest atoms.
    pub fn is_minimal(&self) -> bool {
        self.query()
            .is_some_and(|query| query.size() <= self.least_atoms)
    }
}

/// Examples that no query fits: each that selects all these positives selects one of these negatives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refutation {
    /// The indices of the positives.
    pub positives: Vec<usize>,
    /// The indices of the negatives. Only a bound on atoms can make it take more than one.
    pub negatives: Vec<usize>,
    /// The evidence, if it was asked for.
    pub claims: Vec<Claim>,
}

/// The classifier with these features over the classes of `examples`.
pub(crate) fn classifier(
    examples: &Examples,
    features: Vec<Feature>,
    threshold: Weight,
) -> Separator {
    let scorecard = LinearClassifier::new(features, threshold);
    let classifier = Classifier::new(examples.classes().to_vec(), vec![scorecard], None);
    Separator::Queries(classifier.expect("two classes have one scorecard"))
}

pub(crate) fn unproved(statement: impl Into<String>) -> Claim {
    Claim::Unproved {
        statement: statement.into(),
    }
}
