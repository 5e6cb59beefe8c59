//! Deciding by the product of the positives, which is the most specific query that selects them.

use relsep_core::{BitSet, Budget, Database, Examples, Stop, Structure};
use relsep_cover_game::{Board, Game};

use crate::product::Product;

pub(crate) enum Decision {
    /// Duplicator wins from this product on all positives and on no negative.
    Fits(Product),
    /// She wins from the product of these positives on that negative.
    Forces(Vec<usize>, usize),
}

/// The examples, ready to be multiplied and played against.
pub(crate) struct Multiplication<'a> {
    db: &'a Database,
    examples: &'a Examples,
    whole: Structure,
    pub(crate) board: Board,
}

impl<'a> Multiplication<'a> {
    pub(crate) fn new(
        db: &'a Database,
        examples: &'a Examples,
        game: Game,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let board = Board::new(db, examples.tuples(), game, budget)?;
        let whole = Structure::of(db);
        Ok(Self {
            db,
            examples,
            whole,
            board,
        })
    }

    /// Multiplies in only those positives that the product so far does not reach. Before that it
    /// spends `scan` on looking for one positive that forces a negative in by itself.
    pub(crate) fn decide(&self, scan: u64, budget: &Budget) -> Result<Decision, Stop> {
        let (tuples, mut open) = (self.examples.tuples(), self.examples.positives());
        let negatives = open.clone().complement();
        let alone = |budget: &Budget| single(&self.board, &self.whole, self.examples, budget);
        if let Some(Some((positive, negative))) = budget.attempt(scan, alone)? {
            return Ok(Decision::Forces(vec![positive], negative));
        }
        let (mut product, mut factors) = (Product::unit(self.db, tuples.arity()), Vec::new());
        loop {
            let reached = |among| product.reached(&self.board, among, budget);
            if let Some(negative) = reached(&negatives)?.iter().next() {
                return Ok(Decision::Forces(factors, negative));
            }
            let covered = reached(&open)?;
            open.subtract(&covered);
            let degree = |&i: &usize| {
                tuples
                    .get(i)
                    .iter()
                    .map(|&e| self.whole.occurrences(e).len())
                    .sum::<usize>()
            };
            let Some(next) = open.iter().min_by_key(degree) else {
                return Ok(Decision::Fits(product));
            };
            open.remove(next);
            factors.push(next);
            product = product.with(&self.whole, tuples.get(next), budget)?;
        }
    }

    /// Drops the positives without which `negative` is still forced in.
    pub(crate) fn shrink(
        &self,
        positives: &mut Vec<usize>,
        negative: usize,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let target = BitSet::from_members(self.examples.len(), [negative]);
        for at in (0..positives.len().saturating_sub(1)).rev() {
            let rest = [&positives[..at], &positives[at + 1..]].concat();
            let product = Product::of(self.db, &self.whole, self.examples, &rest, budget)?;
            if !product.reached(&self.board, &target, budget)?.is_empty() {
                *positives = rest;
            }
        }
        Ok(())
    }
}

/// A positive and a negative that Duplicator wins on from it.
pub(crate) fn single(
    board: &Board,
    whole: &Structure,
    examples: &Examples,
    budget: &Budget,
) -> Result<Option<(usize, usize)>, Stop> {
    let positives = examples.positives();
    let negatives = positives.clone().complement();
    for positive in positives.iter() {
        budget.spend(negatives.universe() as u64)?;
        let reached = board.reached(whole, examples.tuples().get(positive), &negatives, budget)?;
        if let Some(negative) = reached.iter().next() {
            return Ok(Some((positive, negative)));
        }
    }
    Ok(None)
}
