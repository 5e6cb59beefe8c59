//! Easier questions, whose answers carry over to the one that was asked.

use relsep_core::{Budget, Language, Stop};
use relsep_cover_game::{Separator, decompose};
use relsep_qbe::Selectable;

use crate::progress::{Model, Progress};
use crate::{Goal, Question};

/// Up to this size, a search that runs out does not end the turn. A slow no for one size is often
/// followed by a quick yes for the next.
const USUAL: usize = 6;

impl<'a> Progress<'a> {
    /// The same search for another question, and how it ended.
    fn ask<'q>(&self, question: &'q Question, budget: &Budget) -> (Progress<'q>, Result<(), Stop>)
    where
        'a: 'q,
    {
        let mut other = Progress::new(self.db, self.examples, question);
        let outcome = other.run(budget);
        (other, outcome)
    }

    /// Decides the verdict alone, so that a minimum that takes too long does not cost it.
    pub(crate) fn decide_first(&mut self, budget: &Budget) -> Result<(), Stop> {
        let question = Question {
            goal: Goal::Verdict,
            best_model: false,
            ..self.question.clone()
        };
        let (verdict, outcome) = self.ask(&question, budget);
        self.least_dimension = self.least_dimension.max(verdict.least_dimension);
        if self.bound() == verdict.bound() {
            self.least_errors = self.least_errors.max(verdict.least_errors);
        }
        if let Some(mut forced) = verdict.forced {
            self.least_errors = self.least_errors.max(forced.errors);
            // Its evidence is for no more errors than the verdict needs.
            forced.errors = forced.errors.min(question.errors + 1);
            self.forced = Some(forced);
        }
        self.take(verdict.best);
        outcome.or_else(|_| budget.check())
    }

    /// Looks for a classifier among the queries of `atoms` atoms and more, with a `share` of the work
    /// for each size. `atoms` moves past the sizes that are done with.
    pub(crate) fn try_small(
        &mut self,
        atoms: &mut usize,
        share: u64,
        budget: &Budget,
    ) -> Result<(), Stop> {
        for size in *atoms..=Language::MAX_PARAMETER {
            if self.is_accurate() || self.least_errors > self.question.errors {
                break;
            }
            let question = Question {
                language: Language::CqAtoms {
                    atoms: size,
                    occurrences: None,
                },
                goal: Goal::Verdict,
                evidence: false,
                ..self.question.clone()
            };
            // Long queries each get half the work of the one before, so that the turn ends.
            let share = share >> size.saturating_sub(USUAL + 2);
            let mut best = None;
            let is_done = budget.attempt(share, |budget| {
                let (small, outcome) = self.ask(&question, budget);
                best = Some(small.best);
                outcome
            });
            if let Some(best) = best.filter(|best| self.is_in_language(best, budget)) {
                self.take(best);
            }
            let list = |budget: &Budget| {
                Selectable::all(self.db, self.examples.tuples(), question.language, budget)
            };
            match is_done? {
                Some(()) => *atoms += usize::from(*atoms == size),
                None if size < USUAL && budget.attempt(share / 2, list)?.is_some() => {}
                None => break,
            }
        }
        Ok(())
    }

    fn is_in_language(&self, model: &Model, budget: &Budget) -> bool {
        match (self.question.language, &model.separator) {
            (Language::Ghw(width), Some(Separator::Queries(classifier))) => {
                let mut features = classifier.features();
                features.all(|it| matches!(decompose(&it.query, width, budget), Ok(Some(_))))
            }
            (_, separator) => separator.is_some(),
        }
    }
}
