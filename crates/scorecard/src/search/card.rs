//! Growing one scorecard in rounds, each of which searches for candidates and then chooses.

use relsep_core::Budget;

use super::beam::{Beam, Parent, Width};
use super::propose::Proposer;
use super::pulls::{Pulls, SCANNED};
use super::selection::{Selection, Term};
use crate::column::Rule;
use crate::logistic::Logistic;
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

/// The proposed columns that the root keeps.
const ROOT_ROOM: usize = 300;

/// The parents that a round takes from the model, and the features that it tries to adjust.
const EXTENDED: usize = 15;

const ADJUSTED: usize = 8;

/// The runners-up that are scored again in the next round.
const RESERVE: usize = 30;

/// Past a loss of this many nats, description gets dearer, so that large data keeps short features.
const PRICE_SCALE: f64 = 1500.0;

/// What a nat of description costs. Less than one, as the consensus removes much of what is noise.
const PRICE: f64 = 0.8;

pub(super) struct Card<'a> {
    space: &'a Space<'a>,
    pub(super) chosen: Selection,
    proposer: Proposer<'a>,
    pub(super) reserve: Vec<Term>,
    /// The loss with no feature, had every row counted.
    null_loss: f64,
    /// The best score of the last round that added a feature.
    benchmark: f32,
    rounds: usize,
}

impl<'a> Card<'a> {
    pub(super) fn new(space: &'a Space<'a>, model: Logistic, redundancy: f64) -> Self {
        let price = PRICE * (model.loss / PRICE_SCALE).sqrt().max(redundancy);
        Self {
            space,
            null_loss: model.loss / model.train_share(),
            chosen: Selection::new(model, price),
            proposer: Proposer::new(space, price as f32),
            reserve: Vec::new(),
            benchmark: 0.0,
            rounds: 0,
        }
    }

    /// Whether the card makes no training error, and is too short to have done so by chance.
    pub(super) fn is_exact(&self) -> bool {
        self.chosen.charge() < self.null_loss / 4.0 && self.chosen.model.separates()
    }

    /// The charge for its features at the price of small data, which is what chance can gain.
    pub(super) fn base_charge(&self) -> f64 {
        self.chosen.charge() * PRICE / self.chosen.price
    }

    /// Searches once, adds features up to `size`, and swaps. Returns whether anything changed.
    pub(super) fn round(&mut self, size: usize, budget: &Budget) -> bool {
        let rules = self.candidates(budget);
        let mut terms = self.chosen.terms_of(rules);
        terms.append(&mut self.reserve);
        self.chosen.sift(&mut terms);
        let size = if self.is_exact() { 0 } else { size };
        let grown = self.chosen.grow(size, &mut terms);
        self.benchmark = grown.map_or(self.benchmark, |worth| worth as f32);
        let swapped = self.chosen.swap(&mut terms);
        terms.truncate(RESERVE);
        (self.reserve, self.rounds) = (terms, self.rounds + 1);
        swapped || grown.is_some()
    }

    fn candidates(&mut self, budget: &Budget) -> Vec<Rule> {
        let (len, pulls) = (self.chosen.model.len(), self.chosen.model.pulls());
        let rounded = Pulls::new(&pulls, SCANNED);
        let rules: Vec<&Rule> = self.chosen.terms.iter().map(|term| &term.rule).collect();
        (self.proposer).propose((&pulls, &rounded), &rules, self.benchmark, budget);
        let known: Vec<Parent> = (self.in_turn(EXTENDED.div_ceil(2)))
            .flat_map(|rule| Parent::around(rule, self.rounds, len))
            .take(EXTENDED)
            .collect();
        let beam = Beam {
            pool: &mut self.proposer.pools[0],
            pulls: &rounded,
            width: ROOT_WIDTH,
            max_atoms: self.space.max_atoms,
            price: self.chosen.price as f32,
        };
        let found = beam.search(known).into_iter().map(|found| found.1);
        self.proposer.pools[0].evict(ROOT_ROOM);
        found
            .chain(self.in_turn(ADJUSTED).flat_map(Rule::neighbours))
            .collect()
    }

    /// Some features, others in each round.
    fn in_turn(&self, count: usize) -> impl Iterator<Item = &Rule> {
        let terms = &self.chosen.terms;
        let (before, after) = terms.split_at(self.rounds * count % terms.len().max(1));
        after
            .iter()
            .chain(before)
            .take(count)
            .map(|term| &term.rule)
    }
}
