//! The one entry point, which chooses a method by the language.

use relsep_core::{Budget, Database, Error, Examples, Language, Stop};

use crate::progress::Progress;
use crate::question::Question;
use crate::{Answer, Goal, bounded, games};

/// Answers `question`, or says how far the budget reached.
///
/// On tables, queries test only the conditions that `db` [holds as relations](Database::with_conditions).
pub fn separate(
    db: &Database,
    examples: &Examples,
    question: &Question,
    budget: &Budget,
) -> Result<Answer, Error> {
    question.language.check(db, examples)?;
    let mut progress = Progress::new(db, examples, question);
    // A game gives the verdict and the fewest errors at once.
    let has_two_steps = matches!(question.language, Language::CqAtoms { .. })
        || !question.language.collapses() && progress.counts_features();
    let first = match question.goal != Goal::Verdict && has_two_steps {
        true => progress.decide_first(budget),
        false => Ok(()),
    };
    let outcome = first.and_then(|()| progress.run(budget));
    progress.finish(outcome.err(), budget)
}

impl Progress<'_> {
    /// Searches on samples, and then on all examples.
    pub(crate) fn run(&mut self, budget: &Budget) -> Result<(), Stop> {
        match self.try_samples(budget)? {
            true => Ok(()),
            false => self.search(budget),
        }
    }

    /// Searches by the method for the language.
    pub(crate) fn search(&mut self, budget: &Budget) -> Result<(), Stop> {
        self.listening = budget.clone();
        match self.question.language {
            _ if self.is_trivial() => Ok(()),
            Language::CqAtoms { atoms, .. } => bounded::search(self, atoms, budget),
            _ => games::search(self, budget),
        }
    }

    /// Whether the classifier so far leaves nothing to search for.
    fn is_trivial(&self) -> bool {
        match self.minimises_dimension() {
            true => self.is_settled(),
            false => self.errors() == self.least_errors && self.best.separator.is_some(),
        }
    }
}
