//! The best classifier and the bounds so far, which outlast a search that runs out of budget.

use relsep_certificate::Claim;
use relsep_core::{
    Budget, Classifier, Database, Error, Examples, Feature, LinearClassifier, Stop, Verdict,
};
use relsep_cover_game::Separator;

use crate::{Answer, Bounds, Goal, Question, Reason};

/// A classifier that is known to exist.
#[derive(Clone)]
pub(crate) struct Model {
    pub(crate) misclassified: Vec<usize>,
    /// At least the number of its features.
    pub(crate) dimension: usize,
    pub(crate) separator: Option<Separator>,
}

pub(crate) struct Progress<'a> {
    pub(crate) db: &'a Database,
    pub(crate) examples: &'a Examples,
    pub(crate) question: &'a Question,
    pub(crate) best: Model,
    /// No classifier within [`bound`](Self::bound) makes fewer errors.
    pub(crate) least_errors: usize,
    /// No classifier with fewer features keeps to the allowed errors.
    pub(crate) least_dimension: usize,
    /// The part of `least_errors` that holds for any number of features, with its evidence.
    pub(crate) forced: Option<Forced>,
    /// The budget of the search, which hears of each better bound.
    pub(crate) listening: Budget,
}

/// Errors that no number of features avoids.
#[derive(Clone)]
pub(crate) struct Forced {
    pub(crate) errors: usize,
    pub(crate) reason: Reason,
    pub(crate) claim: Option<Claim>,
}

impl<'a> Progress<'a> {
    /// Starts from the classifier with no features, which gives everything the commoner label.
    pub(crate) fn new(db: &'a Database, examples: &'a Examples, question: &'a Question) -> Self {
        let positives = examples.positives();
        let accepts = 2 * positives.count() >= examples.len();
        let wrong = if accepts {
            positives.complement()
        } else {
            positives
        };
        let separator = Some(scorecard(examples, Vec::new(), i64::from(!accepts)));
        let errors = wrong.count();
        let mut progress = Self {
            db,
            examples,
            question,
            best: Model {
                misclassified: wrong.iter().collect(),
                dimension: 0,
                separator,
            },
            least_errors: 0,
            least_dimension: usize::from(errors > question.errors),
            forced: None,
            listening: Budget::default(),
        };
        if progress.bound() == Some(0) {
            progress.least_errors = errors;
        }
        progress
    }

    pub(crate) fn minimises_dimension(&self) -> bool {
        self.question.goal == Goal::FewestFeatures
    }

    /// The most features in a classifier worth finding.
    pub(crate) fn bound(&self) -> Option<usize> {
        self.question
            .dimension
            .filter(|_| !self.minimises_dimension())
    }

    pub(crate) fn counts_features(&self) -> bool {
        self.bound().is_some() || self.minimises_dimension()
    }

    pub(crate) fn errors(&self) -> usize {
        self.best.misclassified.len()
    }

    pub(crate) fn error_bounds(&self) -> Bounds {
        Bounds {
            lower: self.least_errors,
            upper: Some(self.errors()),
        }
    }

    /// Whether the best classifier keeps to the allowed errors.
    pub(crate) fn is_accurate(&self) -> bool {
        self.errors() <= self.question.errors
    }

    pub(crate) fn is_settled(&self) -> bool {
        let is_refuted = self.least_errors > self.question.errors;
        match self.question.goal {
            Goal::Verdict => is_refuted || self.is_accurate(),
            Goal::FewestErrors => self.least_errors >= self.errors(),
            Goal::FewestFeatures => {
                is_refuted || self.is_accurate() && self.least_dimension >= self.best.dimension
            }
        }
    }

    /// Whether such a classifier would replace the best one.
    pub(crate) fn wants(&self, errors: usize, dimension: usize) -> bool {
        let free = if self.minimises_dimension() {
            self.question.errors
        } else {
            0
        };
        self.bound().is_none_or(|most| dimension <= most)
            && (errors.max(free), dimension) < (self.errors().max(free), self.best.dimension)
    }

    /// Notes that a classifier with these errors and at most `dimension` features exists.
    pub(crate) fn offer(
        &mut self,
        misclassified: Vec<usize>,
        dimension: usize,
        separator: Option<Separator>,
    ) {
        if self.wants(misclassified.len(), dimension) {
            self.best = Model {
                misclassified,
                dimension,
                separator,
            };
            self.report();
        }
    }

    /// The same for the classifier of another search.
    pub(crate) fn take(&mut self, model: Model) {
        self.offer(model.misclassified, model.dimension, model.separator);
    }

    /// Shows the bounds on what is being minimised. The bar is full when they meet.
    pub(crate) fn report(&self) {
        use relsep_core::Progress::{Errors, Features};
        let bounds = match self.minimises_dimension() && self.is_accurate() {
            true => Features(self.least_dimension, self.best.dimension),
            false => Errors(self.least_errors, self.errors()),
        };
        tracing::debug!("{bounds}");
        self.listening.report(bounds);
    }

    /// Notes that any number of features makes this many errors.
    pub(crate) fn force(
        &mut self,
        errors: usize,
        reason: Reason,
        claim: impl FnOnce() -> Option<Claim>,
    ) {
        if self.forced.as_ref().is_none_or(|known| {
            let lacks_evidence = self.question.evidence && known.claim.is_none();
            errors > known.errors || errors == known.errors && lacks_evidence
        }) {
            let claim = self.question.evidence.then(claim).flatten();
            self.forced = Some(Forced {
                errors,
                reason,
                claim,
            });
            self.least_errors = self.least_errors.max(errors);
            self.report();
        }
    }

    /// Notes that `dimension` features make at least this many errors.
    pub(crate) fn exhaust(&mut self, dimension: usize, errors: usize) {
        if self.bound().is_some_and(|most| most <= dimension) {
            self.least_errors = self.least_errors.max(errors);
        }
        if errors > self.question.errors {
            self.least_dimension = self.least_dimension.max(dimension + 1);
        }
        self.report();
    }

    pub(crate) fn finish(self, stop: Option<Stop>, budget: &Budget) -> Result<Answer, Error> {
        let (question, allowed) = (self.question, self.question.errors);
        let most = question.dimension.unwrap_or(usize::MAX);
        let verdict = match &self.forced {
            _ if self.is_accurate() && self.best.dimension <= most => Verdict::Yes(()),
            Some(forced) if forced.errors > allowed => Verdict::No(forced.reason.clone()),
            _ if self.least_errors > allowed || self.least_dimension > most => {
                Verdict::No(Reason::TooFewFeatures)
            }
            _ => Verdict::Unknown(stop.unwrap_or(Stop::Memory)),
        };
        let is_wanted = self.is_accurate() || question.goal == Goal::FewestErrors;
        let lacks_model =
            self.best.separator.is_none() && (self.is_accurate() || question.best_model);
        let stopped = (!self.is_settled() || lacks_model).then(|| stop.unwrap_or(Stop::Memory));
        let mut dimension = Bounds::default();
        if self.minimises_dimension() && self.least_errors <= allowed {
            dimension.lower = self.least_dimension;
            dimension.upper = self.is_accurate().then_some(self.best.dimension);
        }
        let mut claims = Vec::new();
        if question.evidence {
            claims.extend(is_wanted.then(|| self.upper_claim()).transpose()?);
            claims.extend(self.lower_claims(budget));
        }
        Ok(Answer {
            verdict,
            errors: self.error_bounds(),
            dimension,
            claims,
            separator: self.best.separator.filter(|_| is_wanted),
            misclassified: self.best.misclassified,
            stopped,
        })
    }
}

pub(crate) fn scorecard(examples: &Examples, features: Vec<Feature>, threshold: i64) -> Separator {
    let scorecard = LinearClassifier::new(features, threshold.into());
    let classifier = Classifier::new(examples.classes().to_vec(), vec![scorecard], None);
    Separator::Queries(classifier.expect("two classes have one scorecard"))
}
