//! Growing one scorecard: add the best features given the others, then try swaps.

use std::sync::Arc;

use hashbrown::HashSet;
use relsep_core::{BitSet, Budget};

use super::beam::{Beam, Parent, Width};
use super::propose::Proposer;
use super::pulls::Pulls;
use super::tableau::Tableau;
use crate::logistic::Logistic;
use crate::rule::Rule;
use crate::space::Space;

const ROOT_WIDTH: Width = Width {
    cells: [ROOT_CELLS, ROOT_CELLS / 3],
    deepenings: ROOT_DEEPENINGS,
    kept: [ROOT_SINGLES, ROOT_EXTENSIONS],
};
const ROOT_CELLS: usize = 3_000_000;
const ROOT_DEEPENINGS: usize = 1;
const ROOT_SINGLES: usize = 48;
const ROOT_EXTENSIONS: usize = 3;
/// The examples that a scan reads. Candidates are then scored on all.
const SCANNED: usize = 8_000;
/// The proposed columns that the root keeps.
const ROOT_ROOM: usize = 300;
/// The parents that a round takes from the model, and the features that it tries to adjust.
const EXTENDED: usize = 15;
const ADJUSTED: usize = 8;
/// The runners-up that are scored again in the next round.
const RESERVE: usize = 24;
const MAX_SWAPS: usize = 6;
/// A feature that saves fewer nats than this is not added.
const LEAST_GAIN: f64 = 0.3;
/// Past a loss of this many nats, description gets dearer, so that large data keeps short features.
const PRICE_SCALE: f64 = 1500.0;

#[derive(Clone)]
pub(super) struct Term {
    pub(super) rule: Rule,
    rows: Arc<BitSet>,
    /// Its description length at the card's price.
    charge: f64,
}

pub(super) struct Card<'a> {
    space: &'a Space<'a>,
    pub(super) model: Logistic,
    pub(super) terms: Vec<Term>,
    proposer: Proposer<'a>,
    reserve: Vec<Term>,
    price: f64,
    /// The loss with no feature.
    null_loss: f64,
    /// The best score of the last round.
    benchmark: f32,
    rounds: usize,
}

impl<'a> Card<'a> {
    pub(super) fn new(space: &'a Space<'a>, model: Logistic) -> Self {
        let price = (model.loss / PRICE_SCALE).max(1.0).sqrt();
        Self {
            space,
            null_loss: model.loss,
            model,
            terms: Vec::new(),
            proposer: Proposer::new(space, price as f32),
            reserve: Vec::new(),
            price,
            benchmark: 0.0,
            rounds: 0,
        }
    }

    /// Whether the card makes no training error, and is too short to have done so by chance.
    pub(super) fn is_exact(&self) -> bool {
        charge(&self.terms) < self.null_loss / 2.0 && self.model.separates()
    }

    /// Searches once, adds features up to `size`, and swaps. Returns whether anything changed.
    pub(super) fn round(&mut self, size: usize, budget: &Budget) -> bool {
        let mut candidates = self.candidates(budget);
        self.rounds += 1;
        let grown = !self.is_exact() && self.grow(size, &mut candidates);
        self.swap(candidates) || grown
    }

    fn tableau(&self, candidates: &[Term]) -> Tableau<'_> {
        let rows = candidates.iter().map(|term| term.rows.clone());
        Tableau::new(&self.model, rows.collect())
    }

    fn grow(&mut self, size: usize, candidates: &mut Vec<Term>) -> bool {
        if self.terms.len() >= size {
            return false;
        }
        let (mut tableau, mut added, mut top) = (self.tableau(candidates), Vec::new(), 0.0);
        while self.terms.len() + added.len() < size {
            let useful = (0..candidates.len()).filter(|&at| tableau.gain(at) > LEAST_GAIN);
            let worths = useful.map(|at| (tableau.gain(at) - candidates[at].charge, at));
            let Some((worth, best)) = worths.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                return self.settle(tableau.fitted(), added, top);
            };
            top = worth.max(top);
            tableau.add(best);
            added.push(candidates.swap_remove(best));
        }
        self.settle(tableau.fitted(), added, top)
    }

    fn settle(&mut self, model: Logistic, added: Vec<Term>, benchmark: f64) -> bool {
        let changed = !added.is_empty();
        self.terms.extend(added);
        (self.model, self.benchmark) = (model, benchmark as f32);
        changed
    }

    /// Makes the exchanges that promise most, if a refit bears them out, and keeps the runners-up.
    fn swap(&mut self, mut candidates: Vec<Term>) -> bool {
        let mut tableau = self.tableau(&candidates);
        let (mut terms, mut dropped) = (self.terms.clone(), Vec::new());
        let mut best = (self.model.loss + charge(&terms), None);
        for turn in 1..=MAX_SWAPS + 1 {
            let exchange =
                best_exchange(&tableau, &candidates, &terms).filter(|_| turn <= MAX_SWAPS);
            if let Some((new, old)) = exchange {
                tableau.add(new);
                tableau.drop(old);
                terms.push(candidates.swap_remove(new));
                dropped.push(terms.remove(old));
            }
            // The first swap is checked by itself, so that a bad forecast cannot take it along.
            if (turn == 1 && exchange.is_some()) || (turn > 2 && exchange.is_none()) {
                let model = tableau.fitted();
                if model.loss + charge(&terms) < best.0 {
                    best = (model.loss + charge(&terms), Some((model, terms.clone())));
                }
            }
            if exchange.is_none() {
                break;
            }
        }
        let worth = |(at, term): (usize, Term)| (tableau.gain(at) - term.charge, term);
        let mut ranked: Vec<_> = candidates.into_iter().enumerate().map(worth).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        dropped.extend(ranked.into_iter().take(RESERVE).map(|entry| entry.1));
        self.reserve = dropped;
        let changed = best.1.is_some();
        if let Some(better) = best.1 {
            (self.model, self.terms) = better;
        }
        changed
    }

    /// Distinct features that the model lacks, the simplest of each extension.
    fn candidates(&mut self, budget: &Budget) -> Vec<Term> {
        let (len, pulls) = (self.model.len(), self.model.pulls());
        let rounded = Pulls::new(&pulls, SCANNED);
        let rules: Vec<&Rule> = self.terms.iter().map(|term| &term.rule).collect();
        (self.proposer).propose((&pulls, &rounded), &rules, self.benchmark, budget);
        let mut known = Vec::new();
        for term in self.in_turn(EXTENDED.div_ceil(2)) {
            known.push(Parent::new(term.rule.clone(), len, true));
            known.extend(match &term.rule.0[..] {
                [only] => (only.opposite()).map(|test| Parent::new(Rule(vec![test]), len, true)),
                all => Some(Parent::new(
                    term.rule.without(self.rounds % all.len()),
                    len,
                    true,
                )),
            });
        }
        known.truncate(EXTENDED);
        let beam = Beam {
            pool: &mut self.proposer.pools[0],
            pulls: &rounded,
            width: ROOT_WIDTH,
            max_atoms: self.space.max_atoms,
            price: self.price as f32,
        };
        let mut rules: Vec<Rule> = beam
            .search(known)
            .into_iter()
            .map(|found| found.1)
            .collect();
        self.proposer.pools[0].evict(ROOT_ROOM);
        rules.extend(
            self.in_turn(ADJUSTED)
                .flat_map(|term| term.rule.neighbours()),
        );

        let term = |rule: Rule| Term {
            rows: rule.rows(len).into(),
            charge: self.price * rule.charge(),
            rule,
        };
        let mut terms: Vec<Term> = rules.into_iter().map(term).collect();
        terms.append(&mut self.reserve);
        terms.sort_by(|a, b| a.charge.total_cmp(&b.charge));
        let mut seen: HashSet<Arc<BitSet>> = HashSet::with_capacity(terms.len());
        terms.retain(|term| self.model.is_supported(&term.rows) && seen.insert(term.rows.clone()));
        terms.retain(|new| !self.simplify_with(new));
        terms
    }

    /// Whether a feature of the model splits the rows as `new` does. If `new` is the shorter of the
    /// two, it takes that one's place.
    fn simplify_with(&mut self, new: &Term) -> bool {
        let opposite = |old: &Term| {
            !old.rows.intersects(&new.rows)
                && old.rows.count() + new.rows.count() == new.rows.universe()
        };
        match self.terms.iter_mut().find(|old| old.rows == new.rows) {
            Some(old) if new.charge < old.charge => *old = new.clone(),
            Some(_) => {}
            None => return self.terms.iter().any(opposite),
        }
        true
    }

    /// Some features, others in each round.
    fn in_turn(&self, count: usize) -> impl Iterator<Item = &Term> {
        let start = self.rounds * count % self.terms.len().max(1);
        (self.terms[start..].iter().chain(&self.terms[..start])).take(count)
    }
}

pub(super) fn charge(terms: &[Term]) -> f64 {
    terms.iter().map(|term| term.charge).sum()
}

/// The candidate and the feature whose exchange saves most, if any saves something.
fn best_exchange(tableau: &Tableau, candidates: &[Term], terms: &[Term]) -> Option<(usize, usize)> {
    let mut best = (0.1, None);
    let dearest = terms.iter().fold(0.0, |most, term| term.charge.max(most));
    for (new, term) in candidates.iter().enumerate() {
        let worth = tableau.gain(new) - term.charge;
        if worth + dearest > best.0 {
            for (old, (lost, held)) in tableau.losses_after(new).zip(terms).enumerate() {
                if worth - lost + held.charge > best.0 {
                    best = (worth - lost + held.charge, Some((new, old)));
                }
            }
        }
    }
    best.1
}
