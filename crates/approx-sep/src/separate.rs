//! The one entry point, which chooses a method by the language.

use relsep_core::{Budget, Database, Error, Examples, Language, Stop};

use crate::progress::Progress;
use crate::question::Question;
use crate::{Answer, bounded, games};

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
    let outcome = match progress.try_samples(budget) {
        Ok(false) => progress.search(budget),
        ended => ended.map(drop),
    };
    progress.finish(outcome.err(), budget)
}

impl Progress<'_> {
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
            false => self.errors() == self.least_errors,
        }
    }
}
