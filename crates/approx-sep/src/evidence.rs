//! The claims for a certificate, from what a search has found.

use relsep_certificate::Claim;
use relsep_core::{Budget, Error, Verdict};
use relsep_cover_game::Separator;
use relsep_qbe::{Options, explain};

use crate::progress::Progress;

/// The work for evidence that the answer does not depend on: a few seconds.
const SHARE: u64 = 1 << 31;

impl Progress<'_> {
    /// That the best classifier is as good as it is.
    pub(crate) fn upper_claim(&self) -> Result<Claim, Error> {
        let misclassified = self.best.misclassified.clone();
        Ok(match self.best.separator.clone() {
            Some(Separator::Queries(classifier)) => {
                let truth = classifier.truth(self.db, self.examples.tuples())?;
                let selected = truth.iter().map(|set| set.count()).collect();
                Claim::classifier(classifier, misclassified, selected)
            }
            Some(Separator::Formula(definition)) => Claim::Formula {
                definition,
                misclassified,
            },
            _ => {
                let (language, errors) = (self.question.language, misclassified.len());
                let statement = format!(
                    "A classifier over {language} that was not written down gets {errors} of the \
                     examples wrong."
                );
                Claim::Unproved { statement }
            }
        })
    }

    /// That no classifier is better than the lower bounds.
    pub(crate) fn lower_claims(&self, budget: &Budget) -> impl Iterator<Item = Claim> {
        let forced = self.forced.as_ref().filter(|forced| forced.claim.is_some());
        let further = if self.least_errors > forced.map_or(0, |forced| forced.errors) {
            Some((self.bound(), self.least_errors))
        } else if self.minimises_dimension() && self.least_dimension > 1 {
            Some((Some(self.least_dimension - 1), self.question.errors + 1))
        } else {
            None
        };
        let further = further.map(|(dimension, errors)| {
            let proof =
                ((dimension, errors) == (Some(1), 1)).then(|| self.no_single_feature(budget));
            proof
                .flatten()
                .unwrap_or_else(|| self.exhausted(dimension, errors))
        });
        let forced = forced.and_then(|forced| forced.claim.clone());
        forced.into_iter().chain(further)
    }

    fn exhausted(&self, dimension: Option<usize>, errors: usize) -> Claim {
        let language = self.question.language;
        let within = match dimension {
            None => String::new(),
            Some(1) => " with at most 1 feature".into(),
            Some(most) => format!(" with at most {most} features"),
        };
        let statement = format!(
            "Every linear classifier over {language}{within} gets at least {errors} of the \
             examples wrong."
        );
        Claim::Unproved { statement }
    }

    fn no_single_feature(&self, budget: &Budget) -> Option<Claim> {
        let mut options = Options::default();
        options.evidence = true;
        let refute = |label: bool| {
            let (side, language) = (self.side(label), self.question.language);
            let search = |budget: &Budget| Ok(explain(self.db, &side, language, &options, budget));
            let Ok(Some(Ok(Verdict::No(mut reason)))) = budget.attempt(SHARE, search) else {
                return None;
            };
            let is_proof =
                |claim: &Claim| matches!(claim, Claim::Forced { .. } | Claim::NoExplanation { .. });
            reason.claims.pop().filter(is_proof).map(Box::new)
        };
        Some(Claim::NoSingleFeature {
            positives: refute(true)?,
            negatives: refute(false)?,
        })
    }
}
