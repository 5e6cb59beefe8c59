//! `cq:M` and `cq:M:P`, whose features can be listed (Propositions 4.1 and 4.3).

use relsep_core::{Budget, Stop};
use relsep_cover_game::{Board, Game};
use relsep_qbe::Selectable;

use crate::progress::Progress;

/// The work that a step may take if the answer does not depend on it: a second or two.
const SHARE: u64 = 1 << 30;

pub(crate) fn search(progress: &mut Progress, most: usize, budget: &Budget) -> Result<(), Stop> {
    progress.try_single(SHARE, budget)?;
    // The sets give a better reason for a no than "one feature is too few", if they come quickly.
    if progress.errors() == 0 && progress.is_settled() {
        return Ok(());
    }
    let (db, tuples, language) = (
        progress.db,
        progress.examples.tuples(),
        progress.question.language,
    );
    let list = |atoms: usize, budget: &Budget| {
        budget.report(relsep_core::Progress::Atoms(atoms, most));
        let _step = tracing::debug_span!("list", atoms).entered();
        let sets = Selectable::small(db, tuples, language, atoms, budget)?;
        tracing::debug!("the queries up to size {atoms} select {} sets", sets.len());
        Ok(sets)
    };

    let (mut atoms, mut sets) = (0, list(0, budget)?);
    while atoms < most {
        match budget.attempt(SHARE, |budget| list(atoms + 1, budget))? {
            Some(larger) => (atoms, sets) = (atoms + 1, larger),
            None => break,
        }
    }
    if atoms < most {
        // Examples that no conjunctive query tells apart need no enumeration.
        budget.attempt(SHARE, |budget| {
            let board = Board::new(db, tuples, Game::Homomorphism, budget)?;
            progress.force_clashes(&board.separate(progress.examples, budget)?, budget);
            Ok(())
        })?;
        if progress.hangs_on_single() {
            progress.decide_single(budget)?;
        }
    }
    // Smaller queries can show a yes, and give the model if the budget ends. Only all can show a no.
    while atoms < most {
        if !progress.is_settled() {
            budget.attempt(2 * SHARE, |budget| {
                progress.choose_from(&sets, false, budget)
            })?;
        }
        if progress.is_settled() {
            return Ok(());
        }
        drop(sets);
        atoms += 1;
        sets = list(atoms, budget)?;
    }
    progress.choose_from(&sets, true, budget)
}
