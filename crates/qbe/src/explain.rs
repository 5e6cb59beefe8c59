//! The entry points, which choose a method by the language.

use relsep_core::{Budget, Database, Error, Examples, Language, Query, Stop, Verdict};

use crate::by_size::BySize;
use crate::{Explanation, Options, Refutation, conjunctive, first_order};

/// Decides whether a query of `language` selects every positive example and no negative one.
///
/// On tables, queries test only the conditions that `db` [holds as relations](Database::with_conditions).
pub fn explain(
    db: &Database,
    examples: &Examples,
    language: Language,
    options: &Options,
    budget: &Budget,
) -> Result<Verdict<Explanation, Refutation>, Error> {
    language.check(db, examples)?;
    let outcome = match language {
        Language::CqAtoms { atoms, .. } => {
            conjunctive::bounded(db, examples, language, atoms, options, budget)
        }
        Language::Cq | Language::Ghw(_) => {
            conjunctive::unbounded(db, examples, language, options, budget)
        }
        _ => first_order::explain(db, examples, language, options, budget),
    };
    let mut verdict = outcome.unwrap_or_else(Verdict::Unknown);
    match &mut verdict {
        Verdict::Yes(found) if !options.evidence => found.claims.clear(),
        Verdict::No(reason) if !options.evidence => reason.claims.clear(),
        _ => {}
    }
    Ok(verdict)
}

/// The search by size alone: a smallest fitting query of a conjunctive `language`, if there is one
/// with at most `atoms` atoms. The examples must pass [`Language::check`].
pub fn smallest(
    db: &Database,
    examples: &Examples,
    language: Language,
    atoms: usize,
    budget: &Budget,
) -> Result<Option<Query>, Stop> {
    let atoms = match language {
        Language::CqAtoms { atoms: most, .. } => atoms.min(most),
        _ => atoms,
    };
    BySize::new(db, examples, language).advance(atoms, budget)
}
