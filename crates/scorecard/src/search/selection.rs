//! Choosing features from a list: add the best given the others, then try swaps.

use std::sync::Arc;

use hashbrown::HashSet;
use relsep_core::BitSet;

use super::tableau::Tableau;
use crate::logistic::Logistic;
use crate::rule::Rule;

const MAX_SWAPS: usize = 6;
/// A feature that saves fewer nats than this, at a price of one, is not added.
const LEAST_GAIN: f64 = 0.3;

#[derive(Clone)]
pub(super) struct Term {
    pub(super) rule: Rule,
    pub(super) rows: Arc<BitSet>,
    /// Its description length at the selection's price.
    charge: f64,
}

/// Some features with their fitted weights.
pub(super) struct Selection {
    pub(super) model: Logistic,
    pub(super) terms: Vec<Term>,
    /// What a nat of description costs.
    pub(super) price: f64,
    /// The nats that a feature must save to be added.
    pub(super) least: f64,
}

impl Selection {
    pub(super) fn new(model: Logistic, price: f64) -> Self {
        Self { model, terms: Vec::new(), price, least: LEAST_GAIN * price.min(1.0) }
    }

    pub(super) fn rules(&self) -> Vec<Rule> {
        self.terms.iter().map(|term| term.rule.clone()).collect()
    }

    pub(super) fn charge(&self) -> f64 {
        charge(&self.terms)
    }

    pub(super) fn term(&self, rule: Rule) -> Term {
        Term {
            rows: rule.rows(self.model.len()).into(),
            charge: self.price * rule.charge(),
            rule,
        }
    }

    /// Keeps distinct features that the model lacks, the simplest for each set of rows.
    pub(super) fn sift(&mut self, terms: &mut Vec<Term>) {
        terms.sort_by(|a, b| a.charge.total_cmp(&b.charge));
        let mut seen: HashSet<Arc<BitSet>> = HashSet::with_capacity(terms.len());
        terms.retain(|term| self.model.is_supported(&term.rows) && seen.insert(term.rows.clone()));
        terms.retain(|new| !self.simplify_with(new));
    }

    /// Whether a feature of the model splits the rows as `new` does. If `new` is the shorter of the
    /// two, it takes that one's place.
    fn simplify_with(&mut self, new: &Term) -> bool {
        let opposite = |old: &Term| {
            !old.rows.intersects(&new.rows) && old.rows.count() + new.rows.count() == new.rows.universe()
        };
        match self.terms.iter_mut().find(|old| old.rows == new.rows) {
            Some(old) if new.charge < old.charge => *old = new.clone(),
            Some(_) => {}
            None => return self.terms.iter().any(opposite),
        }
        true
    }

    fn tableau(&self, candidates: &[Term]) -> Tableau<'_> {
        let rows = candidates.iter().map(|term| term.rows.clone());
        Tableau::new(&self.model, rows.collect())
    }

    /// Adds candidates up to `size`. If it adds any, it returns the best gain less its charge.
    pub(super) fn grow(&mut self, size: usize, candidates: &mut Vec<Term>) -> Option<f64> {
        let room = size.checked_sub(self.terms.len()).filter(|&room| room > 0)?;
        let (mut tableau, mut added, mut top) = (self.tableau(candidates), Vec::new(), None);
        
        while added.len() < room {
            let useful = (0..candidates.len()).filter(|&at| tableau.gain(at) > self.least);
            let worths = useful.map(|at| (tableau.gain(at) - candidates[at].charge, at));
            let Some((worth, best)) = worths.max_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            top.get_or_insert(worth);
            tableau.add(best);
            added.push(candidates.swap_remove(best));
        }
        self.model = tableau.fitted();
        self.terms.extend(added);
        top
    }

    /// Drops, one by one, the features that save too little beside the others.
    pub(super) fn prune(&mut self) {
        loop {
            let savings = self.model.savings().zip(0..);
            match savings.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((saving, weakest)) if saving < self.least => {
                    let mut tableau = self.tableau(&[]);
                    tableau.drop(weakest);
                    self.model = tableau.fitted();
                    self.terms.remove(weakest);
                }
                _ => break,
            }
        }
    }

    /// Makes the exchanges that promise most, if a refit bears them out, and says whether it made any.
    /// It leaves in `candidates` what it dropped, and then the others from the best down.
    pub(super) fn swap(&mut self, candidates: &mut Vec<Term>) -> bool {
        let mut tableau = self.tableau(candidates);
        let (mut terms, mut dropped) = (self.terms.clone(), Vec::new());
        let mut best = (self.model.loss + charge(&terms), None);
        let least = LEAST_GAIN / 3.0 * self.price.min(1.0);
        for turn in 1..=MAX_SWAPS + 1 {
            let exchange = best_exchange(&tableau, candidates, &terms, least).filter(|_| turn <= MAX_SWAPS);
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
        let mut ranked: Vec<_> = candidates.drain(..).enumerate().map(worth).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        candidates.extend(dropped.into_iter().chain(ranked.into_iter().map(|entry| entry.1)));
        let changed = best.1.is_some();
        if let Some(better) = best.1 {
            (self.model, self.terms) = better;
        }
        changed
    }
}

fn charge(terms: &[Term]) -> f64 {
    terms.iter().map(|term| term.charge).sum()
}

/// The candidate and the feature whose exchange saves most, if that is more than `least`.
fn best_exchange(tableau: &Tableau, candidates: &[Term], terms: &[Term], least: f64) -> Option<(usize, usize)> {
    let mut best = (least, None);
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
