//! Growing one scorecard: add the best feature given the others, then try swaps.

use std::sync::Arc;

use hashbrown::HashSet;
use rayon::prelude::*;
use relsep_core::{BitSet, Budget};

use super::beam::{Beam, Width};
use super::propose::Proposer;
use super::scan::Pulls;
use crate::column::Cells;
use crate::logistic::{Forecast, Logistic};
use crate::rule::{Rule, Split};
use crate::space::Space;

const ROOT_WIDTH: Width = Width {
    cells: [ROOT_CELLS, ROOT_CELLS / 8],
    parents: [ROOT_PARENTS, ROOT_PARENTS - 1],
    results: [24, 15, 6],
};
const ROOT_CELLS: usize = 2_000_000;
const ROOT_PARENTS: usize = 3;
/// The proposed columns that the root keeps.
const ROOT_ROOM: usize = 300;
/// The features of the model that a round tries to extend, and to adjust.
const EXTENDED: usize = 3;
const ADJUSTED: usize = 6;
/// The runners-up that are scored again in the next round.
const RESERVE: usize = 16;
const MAX_SWAPS: usize = 3;
/// A feature that saves fewer nats than this ends the search.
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
        self.charge() < self.null_loss / 2.0 && self.model.separates()
    }

    fn charge(&self) -> f64 {
        self.terms.iter().map(|term| term.charge).sum()
    }

    /// Searches once, adds a feature if `grow`, and swaps. Returns whether anything changed.
    pub(super) fn round(&mut self, grow: bool, budget: &Budget) -> bool {
        let mut candidates = self.candidates(budget);
        let mut forecasts = self.forecasts(&candidates);
        let worth = |at: usize| forecasts[at].gain - candidates[at].charge;
        let mut order: Vec<usize> = (0..candidates.len()).collect();
        order.sort_by(|&a, &b| worth(b).total_cmp(&worth(a)));
        self.reserve = order
            .iter()
            .skip(1)
            .take(RESERVE)
            .map(|&at| candidates[at].clone())
            .collect();
        self.rounds += 1;

        let best = order
            .into_iter()
            .find(|&at| forecasts[at].gain > LEAST_GAIN);
        let mut changed = false;
        if let Some(best) = best.filter(|_| grow) {
            self.benchmark = worth(best) as f32;
            let term = candidates.remove(best);
            self.model.push(term.rows.clone(), Some(&forecasts[best]));
            self.model.refit();
            self.terms.push(term);
            forecasts = self.forecasts(&candidates);
            changed = true;
        }
        for _ in 0..MAX_SWAPS {
            if !self.swap(&mut candidates, &forecasts) {
                break;
            }
            changed = true;
            forecasts = self.forecasts(&candidates);
        }
        changed
    }

    fn forecasts(&self, candidates: &[Term]) -> Vec<Forecast> {
        let each = candidates
            .par_iter()
            .with_min_len(1 + 100_000 / self.model.scores.len());
        each.map(|term| self.model.forecast(&term.rows)).collect()
    }

    /// Distinct features that the model lacks, the simplest of each extension.
    fn candidates(&mut self, budget: &Budget) -> Vec<Term> {
        self.proposer
            .propose(&self.model.pulls, self.benchmark, budget);
        let len = self.model.scores.len();
        let mut known = Vec::new();
        for term in self.in_turn(EXTENDED) {
            known.push((term.rule.clone(), BitSet::clone(&term.rows)));
            let other = match &term.rule.0[..] {
                [only] => only.opposite().map(|literal| Rule(vec![literal])),
                all => Some(term.rule.without(self.rounds % all.len())),
            };
            known.extend(
                other
                    .map(|rule| (rule.rows(len), rule))
                    .map(|(rows, rule)| (rule, rows)),
            );
        }
        let beam = Beam {
            pool: &mut self.proposer.pools[0],
            pulls: Pulls::new(&self.model.pulls),
            width: ROOT_WIDTH,
            max_atoms: self.space.max_atoms,
            price: self.price as f32,
        };
        let mut rules: Vec<Rule> = beam
            .search(&known)
            .into_iter()
            .map(|found| found.1)
            .collect();
        self.proposer.pools[0].evict(ROOT_ROOM);
        rules.extend(
            self.in_turn(ADJUSTED)
                .flat_map(|term| neighbours(&term.rule)),
        );

        let term = |rule: Rule| Term {
            rows: rule.rows(len).into(),
            charge: self.price * rule.charge(),
            rule,
        };
        let mut terms: Vec<Term> = rules.into_iter().map(term).collect();
        terms.append(&mut self.reserve);
        terms.sort_by(|a, b| a.charge.total_cmp(&b.charge));
        let mut seen: HashSet<Arc<BitSet>> = HashSet::new();
        terms.retain(|term| self.model.is_supported(&term.rows) && seen.insert(term.rows.clone()));
        terms.retain(|new| !self.simplify_with(new));
        terms
    }

    /// Whether a feature of the model splits the rows as `new` does. If `new` is the shorter of the
    /// two, it takes that one's place.
    fn simplify_with(&mut self, new: &Term) -> bool {
        let (len, size) = (new.rows.universe(), new.rows.count());
        let same = |old: &Term| {
            let differing = old.rows.count() + size - 2 * old.rows.count_common(&new.rows);
            differing == 0 || differing == len
        };
        let Some(at) = self.terms.iter().position(same) else {
            return false;
        };
        if new.charge < self.terms[at].charge && new.rows == self.terms[at].rows {
            self.terms[at] = new.clone();
        }
        true
    }

    /// The newest feature, and others in turn.
    fn in_turn(&self, count: usize) -> impl Iterator<Item = &Term> {
        let (older, newest) = self.terms.split_at(self.terms.len().saturating_sub(1));
        let start = self.rounds * (count - 1) % older.len().max(1);
        newest
            .iter()
            .chain(older[start..].iter().chain(&older[..start]).take(count - 1))
    }

    /// Makes the exchange that promises most, if a refit bears it out.
    fn swap(&mut self, candidates: &mut Vec<Term>, forecasts: &[Forecast]) -> bool {
        let mut best = (0.1, None);
        for (new, (term, forecast)) in candidates.iter().zip(forecasts).enumerate() {
            for (old, held) in self.terms.iter().enumerate() {
                let lost = self.model.cost_of_dropping(old, Some(forecast));
                let profit = forecast.gain - lost + held.charge - term.charge;
                if profit > best.0 {
                    best = (profit, Some((new, old)));
                }
            }
        }
        let Some((new, old)) = best.1 else {
            return false;
        };
        let term = candidates.remove(new);
        let mut model = self.model.clone();
        model.push(term.rows.clone(), Some(&forecasts[new]));
        model.remove(old);
        model.refit();
        let pays = model.loss + term.charge < self.model.loss + self.terms[old].charge;
        if pays {
            self.model = model;
            self.reserve.push(self.terms.remove(old));
            self.terms.push(term);
        }
        pays
    }
}

/// The rule with a test left out, a threshold moved, or a category dropped from a list.
fn neighbours(rule: &Rule) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (at, literal) in rule.0.iter().enumerate() {
        rules.extend((rule.0.len() > 1).then(|| rule.without(at)));
        let moved = |cut: u8, make: fn(u8) -> Split| {
            let Cells::Ordered { cuts, .. } = &literal.column.cells else {
                return Vec::new();
            };
            let near = [-3, -1, 1, 3]
                .into_iter()
                .filter_map(|by| cut.checked_add_signed(by));
            near.filter(|&cut| (cut as usize) < cuts.len())
                .map(make)
                .collect()
        };
        let splits = match &literal.split {
            Split::AtLeast(cut) => moved(*cut, Split::AtLeast),
            Split::Below(cut) => moved(*cut, Split::Below),
            Split::In(codes) if codes.len() > 1 => {
                let without = |at| Split::In([&codes[..at], &codes[at + 1..]].concat());
                (0..codes.len()).map(without).collect()
            }
            _ => Vec::new(),
        };
        for split in splits {
            let mut near = rule.clone();
            near.0[at].split = split;
            rules.push(near);
        }
    }
    rules
}
