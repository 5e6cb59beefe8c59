//! Claims in words.

use crate::Claim;
use crate::checker::Checker;

impl Checker<'_> {
    /// What `claim` says. Its examples have been checked to exist.
    pub(crate) fn state(&self, claim: &Claim) -> String {
        const FITS: &str = "selects every positive example and no negative one";
        let (language, all) = (self.language, counted(self.examples.len(), "example"));
        let makes = |errors: usize| format!("{} on the {all}", counted(errors, "error"));
        let every = format!("Every linear classifier over {language}");
        let linear = |features: usize, misclassified: &[usize]| {
            let (features, errors) = (counted(features, "feature"), makes(misclassified.len()));
            format!("A linear classifier with {features} in {language} makes {errors}.")
        };
        match claim {
            Claim::Classifier {
                classifier,
                misclassified,
                ..
            } => linear(classifier.features().count(), misclassified),
            Claim::Formula {
                definition,
                misclassified,
            } => match self.layers(definition) {
                Some(features) => linear(features, misclassified),
                None => format!(
                    "A formula in {language} makes {}.",
                    makes(misclassified.len())
                ),
            },
            Claim::Balanced { errors, .. } => format!("{every} makes at least {}.", makes(*errors)),
            Claim::Indistinguishable { clashes } => {
                let (a, b) = (self.id(clashes[0].positive), self.id(clashes[0].negative));
                let errors = makes(clashes.len());
                format!(
                    "No query in {language} tells {a} from {b}. {every} makes at least {errors}."
                )
            }
            Claim::NoSingleFeature { .. } => {
                format!(
                    "{every} with at most 1 feature makes at least {}.",
                    makes(1)
                )
            }
            Claim::Explanation { query } => {
                format!(
                    "A query in {language} with {} {FITS}.",
                    counted(query.size(), "atom")
                )
            }
            Claim::NoExplanation { atoms, .. } => {
                format!(
                    "No query in {language} with at most {} {FITS}.",
                    counted(*atoms, "atom")
                )
            }
            Claim::Forced { negative, .. } => format!(
                "Every query in {language} that selects all positive examples selects the \
                 negative example {}.",
                self.id(*negative),
            ),
            Claim::Unproved { statement } => statement.clone(),
        }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
