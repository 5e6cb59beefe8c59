//! Separating many examples without error, by way of a sample.
//!
//! What rules out a classifier on the sample rules it out on all. A classifier for the sample is
//! tried on all, and examples that it gets wrong join the sample.

use relsep_certificate::Claim;
use relsep_core::{BitSet, Budget, Language, Stop};
use relsep_cover_game::Separator;

use crate::progress::Progress;
use crate::{Goal, Reason};

/// The examples of each label in the first sample.
const FIRST: usize = 256;
/// A sample is worth having while it is this many times smaller than the whole.
const SAVING: usize = 8;

impl Progress<'_> {
    /// Works on growing samples, and says whether that has settled the question.
    pub(crate) fn try_samples(&mut self, budget: &Budget) -> Result<bool, Stop> {
        let question = self.question;
        // Without a bound on atoms or features, a game decides as quickly as it applies a classifier.
        let lists_sets = matches!(question.language, Language::CqAtoms { .. })
            || question.language.is_conjunctive() && self.counts_features();
        if !lists_sets || question.errors > 0 || question.goal == Goal::FewestErrors {
            return Ok(false);
        }
        let positives = self.examples.positives();
        let mut sample = BitSet::empty(self.examples.len());
        add(&mut sample, &positives, FIRST);
        add(&mut sample, &positives.clone().complement(), FIRST);
        while sample.count() * SAVING <= self.examples.len() {
            let indices = Vec::from_iter(sample.iter());
            tracing::debug!("trying a sample of {} examples", indices.len());
            let examples = self.examples.select(&indices);
            let mut part = Progress::new(self.db, &examples, question);
            part.least_dimension = self.least_dimension;
            let outcome = part.search(budget);
            self.take_bounds(&mut part, &indices);
            if self.is_settled() {
                return Ok(true);
            }
            let is_accurate = part.is_accurate();
            let Some(Separator::Queries(classifier)) = part.best.separator.filter(|_| is_accurate)
            else {
                return outcome.map(|()| false);
            };
            let predictions = classifier.predict(self.db, self.examples.tuples());
            let predictions =
                predictions.expect("the queries are over the relations of the database");
            let wrong = BitSet::from_fn(predictions.len(), |i| {
                (predictions[i].class == 1) != positives.contains(i)
            });
            let dimension = part.best.dimension;
            self.offer(
                wrong.iter().collect(),
                dimension,
                Some(Separator::Queries(classifier)),
            );
            if self.is_settled() {
                return Ok(true);
            }
            outcome?;
            budget.spend(20 * (predictions.len() * (1 + dimension)) as u64)?;
            add(&mut sample, &wrong, indices.len() / 2);
            // Growing by a share in any case keeps the rounds few.
            let rest = sample.clone().complement();
            add(&mut sample, &rest, indices.len() / 2);
        }
        Ok(false)
    }

    /// Takes over the lower bounds of a search on the examples at `indices`.
    fn take_bounds(&mut self, part: &mut Progress, indices: &[usize]) {
        self.least_errors = self.least_errors.max(part.least_errors);
        self.least_dimension = self.least_dimension.max(part.least_dimension);
        let Some(mut forced) = part.forced.take() else {
            return;
        };
        let mut named: Vec<&mut usize> = match &mut forced.reason {
            Reason::Indistinguishable { positive, negative } => vec![positive, negative],
            Reason::Balanced(shares) => shares.iter_mut().map(|it| &mut it.example).collect(),
            Reason::TooFewFeatures => Vec::new(),
        };
        match &mut forced.claim {
            Some(Claim::Balanced { groups, sets, .. }) => {
                named.extend(groups.iter_mut().flatten());
                named.extend(sets.iter_mut().flatten().map(|it| &mut it.example));
            }
            Some(Claim::Indistinguishable { clashes }) => {
                named.extend(
                    clashes
                        .iter_mut()
                        .flat_map(|it| [&mut it.positive, &mut it.negative]),
                );
            }
            _ => {}
        }
        named.into_iter().for_each(|index| *index = indices[*index]);
        self.forced = Some(forced);
    }
}

/// Adds at most `count` evenly spaced members of `from`.
fn add(sample: &mut BitSet, from: &BitSet, count: usize) {
    let step = from.count().div_ceil(count).max(1);
    from.iter().step_by(step).for_each(|i| sample.insert(i));
}
