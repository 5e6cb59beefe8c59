//! The best classifier and the bounds so far, which outlast a search that runs out of budget.

use relsep_certificate::Claim;
use relsep_core::{
    Classifier, Database, Error, Examples, Feature, LinearClassifier, Stop, Verdict,
};
use relsep_cover_game::Separator;

use crate::{Answer, Bounds, Goal, Question, Reason};

/// A classifier that is known to exist.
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
    forced: Option<(usize, Reason, Option<Claim>)>,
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
        };
        if progress.bound() == Some(0) {
            progress.least_errors = errors;
        }
        progress
    }

    /// Whether the classifier with no features leaves nothing to search for.
    pub(crate) fn is_trivial(&self) -> bool {
        self.errors() == self.least_errors || self.minimises_dimension() && self.is_settled()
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

    pub(crate) fn offer(&mut self, model: Model) {
        if self.wants(model.misclassified.len(), model.dimension) {
            self.best = model;
        }
    }

    /// Notes that any number of features makes this many errors.
    pub(crate) fn force(
        &mut self,
        errors: usize,
        reason: Reason,
        claim: impl FnOnce() -> Option<Claim>,
    ) {
        if self
            .forced
            .as_ref()
            .is_none_or(|(known, ..)| errors > *known)
        {
            self.forced = Some((errors, reason, self.question.evidence.then(claim).flatten()));
            self.least_errors = self.least_errors.max(errors);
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
    }

    pub(crate) fn finish(self, stop: Option<Stop>) -> Result<Answer, Error> {
        let (question, allowed) = (self.question, self.question.errors);
        let most = question.dimension.unwrap_or(usize::MAX);
        let verdict = match &self.forced {
            _ if self.is_accurate() && self.best.dimension <= most => Verdict::Yes(()),
            Some((errors, reason, _)) if *errors > allowed => Verdict::No(reason.clone()),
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
        Ok(Answer {
            verdict,
            errors: Bounds {
                lower: self.least_errors,
                upper: Some(self.errors()),
            },
            dimension,
            claims: if question.evidence {
                self.claims(is_wanted)?
            } else {
                Vec::new()
            },
            separator: self.best.separator.filter(|_| is_wanted),
            misclassified: self.best.misclassified,
            stopped,
        })
    }

    fn claims(&self, with_model: bool) -> Result<Vec<Claim>, Error> {
        let language = self.question.language;
        let unproved = |statement: String| Claim::Unproved { statement };
        let misclassified = self.best.misclassified.clone();
        let mut claims = Vec::new();
        claims.extend(match &self.best.separator {
            _ if !with_model => None,
            Some(Separator::Queries(classifier)) => {
                let truth = classifier.truth(self.db, self.examples.tuples())?;
                let selected = truth.iter().map(|set| set.count()).collect();
                Some(Claim::classifier(classifier.clone(), misclassified, selected))
            }
            Some(Separator::Formula(definition)) => Some(Claim::Formula { definition: definition.clone(), misclassified }),
            _ => Some(unproved(format!(
                "A classifier over {language} that was not written down gets {} of the examples wrong.",
                misclassified.len()
            ))),
        });
        let mut forced = 0;
        if let Some((errors, _, Some(claim))) = &self.forced {
            forced = *errors;
            claims.push(claim.clone());
        }
        let wrong = |dimension: Option<usize>, errors: usize| {
            let within = dimension.map_or(String::new(), |most| {
                format!(" of dimension at most {most}")
            });
            unproved(format!(
                "Every linear classifier over {language}{within} gets at least {errors} of the examples wrong."
            ))
        };
        if self.least_errors > forced {
            claims.push(wrong(self.bound(), self.least_errors));
        } else if self.minimises_dimension() && self.least_dimension > 1 {
            claims.push(wrong(
                Some(self.least_dimension - 1),
                self.question.errors + 1,
            ));
        }
        Ok(claims)
    }
}

pub(crate) fn scorecard(examples: &Examples, features: Vec<Feature>, threshold: i64) -> Separator {
    let scorecard = LinearClassifier::new(features, threshold.into());
    let classifier = Classifier::new(examples.classes().to_vec(), vec![scorecard], None);
    Separator::Queries(classifier.expect("two classes have one scorecard"))
}
