//! Query by example for the conjunctive languages.

use relsep_certificate::Claim;
use relsep_core::{
    BitSet, Budget, Database, Examples, Feature, Language, Query, Stop, Structure, Verdict,
};
use relsep_cover_game::{Board, Game, ImplicitClassifier, Separator, Unwritten};

use crate::answer::{classifier, unproved};
use crate::by_size::BySize;
use crate::product::{Product, forced};
use crate::{Explanation, Options, Refutation};

type Outcome = Result<Verdict<Explanation, Refutation>, Stop>;

/// The work for making a reason shorter, which the verdict does not depend on.
const SHRINKING: u64 = 1 << 28;

/// `cq:M` and `cq:M:P`, where the search by size is complete.
pub(crate) fn bounded(
    db: &Database,
    examples: &Examples,
    language: Language,
    atoms: usize,
    options: &Options,
    budget: &Budget,
) -> Outcome {
    let mut search = BySize::new(db, examples, language);
    if let Some(query) = search.advance(atoms, budget)? {
        return Ok(Verdict::Yes(written(examples, query, &search)));
    }
    let _ = budget.attempt(options.polish.min(SHRINKING), |budget| {
        search.shrink(atoms, budget)
    });
    search.sample.sort_unstable();
    let (positives, negatives) = search
        .sample
        .iter()
        .partition(|&&i| examples.labels()[i] == 1);
    let claims = vec![Claim::NoExplanation {
        atoms,
        examples: search.sample,
    }];
    Ok(Verdict::No(Refutation {
        positives,
        negatives,
        claims,
    }))
}

/// `cq` and `ghw:K`. The search by size and the product take turns with growing shares of work.
pub(crate) fn unbounded(
    db: &Database,
    examples: &Examples,
    language: Language,
    options: &Options,
    budget: &Budget,
) -> Outcome {
    let game = Game::of(language).expect("a language without a bound on atoms has a game");
    let mut search = BySize::new(db, examples, language);
    let (mut may_search, mut may_multiply) = (true, true);
    let mut share: u64 = 1 << 22;
    let (table, decision) = loop {
        match turn(budget, share, &mut may_search, |budget| {
            search.advance(usize::MAX, budget)
        })? {
            Some(Some(query)) => return Ok(Verdict::Yes(written(examples, query, &search))),
            Some(None) => may_search = false,
            None => {}
        }
        let multiply = |budget: &Budget| {
            let board = Board::new(db, examples.tuples(), game, budget)?;
            let table = Multiplication {
                db,
                examples,
                whole: Structure::of(db),
                board,
            };
            let decision = table.decide(share / 8, budget)?;
            Ok((table, decision))
        };
        if let Some(decided) = turn(budget, share / 2, &mut may_multiply, multiply)? {
            break decided;
        }
        if !may_search && !may_multiply {
            return Err(Stop::Memory);
        }
        share = share.saturating_mul(4);
    };
    let product = match decision {
        Decision::Fits(product) => product,
        Decision::Forces(mut positives, negative) => {
            let _ = budget.attempt(options.polish.min(SHRINKING), |budget| {
                table.shrink(&mut positives, negative, budget)
            });
            return Ok(Verdict::No(refutation(
                db, examples, positives, negative, options, budget,
            )));
        }
    };

    let negatives = examples.positives().complement();
    let known = table
        .board
        .distinguish(&product.structure, &product.tuple, &negatives, budget);
    let most = known
        .as_ref()
        .map_or(usize::MAX, |query| query.size().saturating_sub(1));
    let polish = if may_search { options.polish } else { 0 };
    let smaller = budget.attempt(polish, |budget| search.advance(most, budget));
    Ok(Verdict::Yes(
        match smaller.ok().flatten().flatten().map_or(known, Ok) {
            Ok(query) => written(examples, query, &search),
            Err(reason) => implicit(db, examples, game, product, reason, search.atoms),
        },
    ))
}

/// Runs a method on a share of the budget, unless it has run out of memory before.
fn turn<T>(
    budget: &Budget,
    share: u64,
    is_viable: &mut bool,
    method: impl FnOnce(&Budget) -> Result<T, Stop>,
) -> Result<Option<T>, Stop> {
    if !*is_viable {
        return Ok(None);
    }
    budget.attempt(share, |budget| {
        method(budget).inspect_err(|stop| *is_viable = *stop != Stop::Memory)
    })
}

enum Decision {
    /// Duplicator wins from this product on all positives and on no negative.
    Fits(Product),
    /// She wins from the product of these positives on that negative.
    Forces(Vec<usize>, usize),
}

struct Multiplication<'a> {
    db: &'a Database,
    examples: &'a Examples,
    whole: Structure,
    board: Board,
}

impl Multiplication<'_> {
    /// Multiplies in only those positives that the product so far does not reach. Before that it
    /// spends `scan` on looking for one positive that forces a negative in by itself.
    fn decide(&self, scan: u64, budget: &Budget) -> Result<Decision, Stop> {
        let (tuples, mut open) = (self.examples.tuples(), self.examples.positives());
        let negatives = open.clone().complement();
        let alone = |budget: &Budget| single(&self.board, &self.whole, self.examples, budget);
        if let Some(Some((positive, negative))) = budget.attempt(scan, alone)? {
            return Ok(Decision::Forces(vec![positive], negative));
        }
        let (mut product, mut factors) = (Product::unit(self.db, tuples.arity()), Vec::new());
        loop {
            let reached = |among| {
                self.board
                    .reached(&product.structure, &product.tuple, among, budget)
            };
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
            product = product
                .times(&self.whole, tuples.get(next), budget)?
                .0
                .reduced(budget)?;
        }
    }

    /// Drops the positives without which `negative` is still forced in.
    fn shrink(
        &self,
        positives: &mut Vec<usize>,
        negative: usize,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let target = BitSet::from_members(self.examples.len(), [negative]);
        for at in (0..positives.len().saturating_sub(1)).rev() {
            let rest = [&positives[..at], &positives[at + 1..]].concat();
            let product = Product::of(self.db, &self.whole, self.examples, &rest, budget)?;
            if !self
                .board
                .reached(&product.structure, &product.tuple, &target, budget)?
                .is_empty()
            {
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

/// That `positives` force `negative` in, with the product as evidence.
pub(crate) fn refutation(
    db: &Database,
    examples: &Examples,
    positives: Vec<usize>,
    negative: usize,
    options: &Options,
    budget: &Budget,
) -> Refutation {
    let claim = options
        .evidence
        .then(|| forced(db, examples, &positives, negative, budget).unwrap_or_else(no_evidence));
    Refutation {
        positives,
        negatives: vec![negative],
        claims: Vec::from_iter(claim),
    }
}

pub(crate) fn no_evidence(stop: Stop) -> Claim {
    unproved(format!(
        "No query fits the examples; {stop} before the evidence was written."
    ))
}

fn written(examples: &Examples, query: Query, search: &BySize) -> Explanation {
    let mut claims = vec![Claim::Explanation {
        query: query.clone(),
    }];
    if let Some(atoms) = search.atoms.min(query.size()).checked_sub(1) {
        claims.push(Claim::NoExplanation {
            atoms,
            examples: search.sample.clone(),
        });
    }
    Explanation {
        least_atoms: search.atoms.min(query.size()),
        separator: classifier(examples, vec![Feature::new(query, 1.into())], 1.into()),
        claims,
    }
}

fn implicit(
    db: &Database,
    examples: &Examples,
    game: Game,
    product: Product,
    reason: Unwritten,
    least_atoms: usize,
) -> Explanation {
    let feature = (1.into(), vec![(product.structure, product.tuple)]);
    let classifier = ImplicitClassifier::new(
        db,
        game,
        examples.classes().to_vec(),
        vec![feature],
        1.into(),
    );
    Explanation {
        separator: Separator::Implicit(classifier.instead(reason)),
        least_atoms,
        claims: vec![too_large()],
    }
}

pub(crate) fn too_large() -> Claim {
    unproved(
        "A query that was not written down selects every positive example and no negative one.",
    )
}
