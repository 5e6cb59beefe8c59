//! What every check works on, and which check a claim gets.

use relsep_core::{Budget, Database, Examples, Language};

use crate::Claim;
use crate::fault::{Fault, ensure};

/// What every check works on. The conditions are relations of `db`.
pub(crate) struct Checker<'a> {
    pub(crate) db: &'a Database,
    pub(crate) examples: &'a Examples,
    pub(crate) language: Language,
    pub(crate) budget: &'a Budget,
}

impl Checker<'_> {
    pub(crate) fn check(&self, claim: &Claim) -> Result<(), Fault> {
        match claim {
            Claim::Classifier {
                classifier,
                misclassified,
                selected,
                points,
            } => self.classifier(classifier, misclassified, selected, points),
            Claim::Balanced {
                groups,
                sets,
                errors,
            } => self.balanced(groups, sets, *errors),
            Claim::Explanation { query } => self.explanation(query),
            Claim::NoExplanation { atoms, examples } => self.no_explanation(*atoms, examples),
            Claim::NoSingleFeature {
                positives,
                negatives,
            } => self.no_single_feature(positives, negatives),
            Claim::Forced {
                folds,
                negative,
                image,
            } => self.forced(folds, *negative, image.as_deref()),
            Claim::Indistinguishable { clashes } => self.indistinguishable(clashes),
            Claim::Formula {
                definition,
                misclassified,
            } => self.definition(definition, misclassified),
            Claim::Unproved { .. } => Ok(()),
        }
    }

    pub(crate) fn id(&self, example: usize) -> String {
        self.db.id(self.examples.tuples().get(example))
    }

    pub(crate) fn is_positive(&self, example: usize) -> bool {
        self.examples.labels()[example] == 1
    }

    pub(crate) fn known(&self, mut examples: impl Iterator<Item = usize>) -> Result<(), Fault> {
        let exist = examples.all(|example| example < self.examples.len());
        ensure(
            exist,
            "the certificate names an example that the data lacks",
        )
    }
}
