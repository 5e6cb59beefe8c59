//! The languages that are too large to list, and are decided by a game.

use relsep_certificate::Claim;
use relsep_core::{Budget, Language, Stop};
use relsep_cover_game::{Board, Game, Separation, Separator};
use relsep_qbe::Selectable;

use crate::Reason;
use crate::dimension::Order;
use crate::progress::Progress;

const FIRST_SHARE: u64 = 1 << 22;

pub(crate) fn search(progress: &mut Progress, budget: &Budget) -> Result<(), Stop> {
    let (question, examples) = (progress.question, progress.examples);
    let language = question.language;
    let game = Game::of(language).expect("a language without a bound on atoms has a game");
    let board = Board::new(progress.db, examples.tuples(), game, budget)?;
    let separation = board.separate(examples, budget)?;
    progress.force_clashes(&separation, budget);
    let errors = separation.misclassified().len();

    if language.collapses() || !progress.counts_features() {
        let dimension = if language.collapses() { 1 } else { usize::MAX };
        progress.offer(separation.misclassified().to_vec(), dimension, None);
        if progress.best.separator.is_some() || errors > question.errors && !question.best_model {
            return Ok(());
        }
        if errors == 0 && language.is_conjunctive() {
            progress.try_single(1 << 26, budget)?;
        }
        if progress.best.separator.is_none() {
            progress.best.separator = Some(progress.separator(&separation, budget)?);
        }
        return Ok(());
    }
    if errors > question.errors && progress.is_settled() {
        return Ok(());
    }

    // Every conjunctive query selects an up-set, so what holds for efo+ is a lower bound.
    let order = Order::new(board.preorder(budget)?, &examples.positives());
    if language == Language::EfoPositive {
        return progress.choose_up_sets(&order, true, budget);
    }
    budget.attempt(1 << 28, |budget| {
        progress.choose_up_sets(&order, false, budget)
    })?;
    with_few_queries(progress, &separation, budget)
}

/// Methods take turns with growing shares of work. Only the closed sets are complete, but the
/// others reach a good classifier, and often the lower bound, long before.
fn with_few_queries(
    progress: &mut Progress,
    separation: &Separation,
    budget: &Budget,
) -> Result<(), Stop> {
    let (db, tuples, language) = (
        progress.db,
        progress.examples.tuples(),
        progress.question.language,
    );
    let (mut atoms, mut has_general) = (1, false);
    let (mut closed, mut is_too_large) = (None, false);
    let mut share = FIRST_SHARE;
    // Where the classifier with no features is good enough, one round still looks for a better one.
    while !progress.is_settled() || share == FIRST_SHARE && progress.is_accurate() {
        if progress.least_errors == 0 && progress.least_dimension <= 1 {
            progress.try_single(share / 4, budget)?;
        }
        if closed.is_none() && !is_too_large && !progress.is_settled() {
            let all = |budget: &Budget| {
                Selectable::all(db, tuples, language, budget)
                    .inspect_err(|stop| is_too_large = *stop == Stop::Memory)
            };
            closed = budget.attempt(share, all)?;
        }
        if let Some(sets) = &closed {
            return progress.choose_from(sets, true, budget);
        }
        let mut is_stuck = atoms > Language::MAX_PARAMETER;
        while !is_stuck && (!progress.is_settled() || progress.best.dimension == 0 && atoms < 3) {
            let small = |budget: &Budget| {
                Selectable::small(db, tuples, language, atoms, budget)
                    .inspect_err(|stop| is_stuck = *stop == Stop::Memory)
            };
            let Some(sets) = budget.attempt(share, small)? else {
                break;
            };
            budget.attempt(share, |budget| progress.choose_from(&sets, false, budget))?;
            atoms += 1;
            is_stuck = atoms > Language::MAX_PARAMETER;
        }
        if !has_general
            && !progress.is_settled()
            && let Some(separator) =
                budget.attempt(share, |budget| progress.separator(separation, budget))?
        {
            has_general = true;
            let misclassified = separation.misclassified().to_vec();
            progress.offer(misclassified, separator.dimension(), Some(separator));
        }
        if progress.hangs_on_single() {
            budget.attempt(share, |budget| progress.decide_single(budget))?;
        }
        if is_stuck && is_too_large {
            return Err(Stop::Memory);
        }
        share = share.saturating_mul(4);
    }
    Ok(())
}

impl Progress<'_> {
    pub(crate) fn force_clashes(&mut self, separation: &Separation, budget: &Budget) {
        if let Some(&(positive, negative)) = separation.clashes().first() {
            let claim = || {
                Some(Claim::Indistinguishable {
                    clashes: separation.evidence(budget).ok()?,
                })
            };
            self.force(
                separation.clashes().len(),
                Reason::Indistinguishable { positive, negative },
                claim,
            );
        }
    }

    fn separator(&self, separation: &Separation, budget: &Budget) -> Result<Separator, Stop> {
        if self.question.implicit {
            separation.implicit(budget).map(Separator::Implicit)
        } else {
            separation.separator(self.question.language, budget)
        }
    }
}
