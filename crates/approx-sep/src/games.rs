//! The languages that are too large to list, and are decided by a game.

use relsep_certificate::Claim;
use relsep_core::{Budget, Language, Stop};
use relsep_cover_game::{Board, Game, Separation, Separator};
use relsep_qbe::Selectable;

use crate::dimension::Order;
use crate::progress::Progress;
use crate::{Goal, Reason};

const FIRST_SHARE: u64 = 1 << 22;

/// The work of the game's first turns, each with that for each size of small queries after it.
const TURNS: [(u64, u64); 2] = [(1 << 26, 1 << 29), (1 << 29, 1 << 31)];

/// The game is complete, but small queries may show a yes long before it ends. So they take turns.
pub(crate) fn search(progress: &mut Progress, budget: &Budget) -> Result<(), Stop> {
    let (mut board, mut atoms) = (None, 1);
    let is_decided = progress.question.goal != Goal::Verdict && progress.counts_features();
    let takes_turns = !is_decided && !progress.question.language.collapses();
    for (own, small) in TURNS.into_iter().filter(|_| takes_turns) {
        // Unless features are counted, the classes give the verdict, and the rest only writes it down.
        let turn = |budget: &Budget| match progress.counts_features() {
            true => play(progress, &mut board, budget).map(|()| true),
            false => set_up(progress, &mut board, budget)?
                .classes(budget)
                .map(|_| false),
        };
        match budget.attempt(own, turn)? {
            Some(true) => return Ok(()),
            None if !progress.is_settled() => {}
            _ => break,
        }
        progress.try_small(&mut atoms, small, budget)?;
        if progress.is_settled() && progress.best.separator.is_some() {
            return Ok(());
        }
    }
    play(progress, &mut board, budget)
}

/// The `board` keeps the classes from one turn to the next.
fn set_up<'b>(
    progress: &Progress,
    board: &'b mut Option<Board>,
    budget: &Budget,
) -> Result<&'b Board, Stop> {
    let game = Game::of(progress.question.language);
    let game = game.expect("a language without a bound on atoms has a game");
    Ok(match board {
        Some(board) => board,
        None => board.insert(Board::new(
            progress.db,
            progress.examples.tuples(),
            game,
            budget,
        )?),
    })
}

fn play(progress: &mut Progress, board: &mut Option<Board>, budget: &Budget) -> Result<(), Stop> {
    let (question, examples) = (progress.question, progress.examples);
    let (language, board) = (question.language, set_up(progress, board, budget)?);
    let separation = board.separate(examples, budget)?;
    progress.force_clashes(&separation, budget);
    // Evidence that a turn had no work left for is gathered in the next.
    if question.evidence
        && progress
            .forced
            .as_ref()
            .is_some_and(|it| it.claim.is_none())
    {
        budget.check()?;
    }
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
