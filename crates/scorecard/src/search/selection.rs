//! Choosing features from a list: add the best given the others, then try swaps.

use std::sync::Arc;

use hashbrown::HashSet;
use rayon::prelude::*;
use relsep_core::BitSet;

use super::tableau::Tableau;
use crate::column::{Rule, mix};
use crate::logistic::Logistic;

const MAX_SWAPS: usize = 6;

/// A feature that saves fewer nats than this, at a price of one, is not added.
const LEAST_GAIN: f64 = 0.3;

#[derive(Clone)]
pub(super) struct Term {
    pub(super) rule: Rule,
    pub(super) rows: Arc<BitSet>,
    /// A hash of its rows that is the same for their complement.
    split: u64,
    /// Its description length at the selection's price.
    charge: f64,
}

/// Some features with their fitted weights.
pub(super) struct Selection {
    pub(super) model: Logistic,
    pub(super) terms: Vec<Term>,
    /// What a nat of description costs.
    pub(super) price: f64,
}

impl Selection {
    pub(super) fn new(model: Logistic, price: f64) -> Self {
        Self {
            model,
            terms: Vec::new(),
            price,
        }
    }

    pub(super) fn rules(&self) -> Vec<Rule> {
        self.terms.iter().map(|term| term.rule.clone()).collect()
    }

    pub(super) fn charge(&self) -> f64 {
        charge(&self.terms)
    }

    pub(super) fn term(&self, rule: Rule) -> Term {
        let rows = rule.rows(self.model.len());
        let flip = u64::from(rows.contains(0)).wrapping_neg();
        let last = u64::MAX >> (rows.universe().wrapping_neg() % 64);
        let words = rows
            .words()
            .iter()
            .rev()
            .zip([last].into_iter().chain(std::iter::repeat(u64::MAX)));
        Term {
            split: words.fold(0, |hash, (word, used)| mix(hash, (word ^ flip) & used)),
            rows: rows.into(),
            charge: self.price * rule.charge(),
            rule,
        }
    }

    pub(super) fn terms_of(&self, rules: impl IntoIterator<Item = Rule>) -> Vec<Term> {
        // Testing a column's bins takes as long as several passes over a set.
        let rules = Vec::from_iter(rules)
            .into_par_iter()
            .with_min_len(self.model.grain(4));
        rules.map(|rule| self.term(rule)).collect()
    }

    /// Keeps the shortest candidate for each new way to split the rows. One that splits them as a
    /// feature does is dropped, or takes that feature's place if it is shorter.
    pub(super) fn sift(&mut self, candidates: &mut Vec<Term>) {
        candidates.sort_by(|a, b| a.charge.total_cmp(&b.charge));
        let mut seen: HashSet<u64> = self.terms.iter().map(|term| term.split).collect();
        candidates.retain(|new| {
            let same = |old: &&mut Term| old.split == new.split && old.rows == new.rows;
            if let Some(old) = self
                .terms
                .iter_mut()
                .find(same)
                .filter(|old| new.charge < old.charge)
            {
                *old = new.clone();
            }
            seen.insert(new.split) && self.model.is_supported(&new.rows)
        });
    }

    fn tableau(&self, candidates: &[Term]) -> Tableau<'_> {
        let rows = candidates.iter().map(|term| term.rows.clone());
        Tableau::new(&self.model, rows.collect())
    }

    /// Adds candidates up to `size`. If it adds any, it returns the best gain less its charge.
    pub(super) fn grow(&mut self, size: usize, candidates: &mut Vec<Term>) -> Option<f64> {
        let room = size
            .checked_sub(self.terms.len())
            .filter(|&room| room > 0)?;
        let (mut tableau, mut added, mut top) = (self.tableau(candidates), Vec::new(), None);

        while added.len() < room {
            let useful = (0..candidates.len())
                .filter(|&at| tableau.gain(at) > LEAST_GAIN * self.price.min(1.0));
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

    /// Returns to the candidates each feature that saves less than its charge beside the others.
    pub(super) fn prune(&mut self, candidates: &mut Vec<Term>) {
        loop {
            let worths = self
                .model
                .savings()
                .zip(&self.terms)
                .map(|(saving, term)| saving - term.charge);
            match worths.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((worth, weakest)) if worth < 0.0 => {
                    let mut tableau = self.tableau(&[]);
                    tableau.drop(weakest);
                    self.model = tableau.fitted();
                    candidates.push(self.terms.remove(weakest));
                }
                _ => break,
            }
        }
    }

    /// Makes the exchanges that promise most, if a refit bears them out, and says whether it made any.
    /// It leaves in `candidates` what it moved and did not keep, and then the others from the best down.
    pub(super) fn swap(&mut self, candidates: &mut Vec<Term>) -> bool {
        let mut tableau = self.tableau(candidates);
        let (mut terms, mut dropped) = (self.terms.clone(), Vec::new());
        let mut best = (self.model.loss + charge(&terms), None);
        let least = LEAST_GAIN / 3.0 * self.price.min(1.0);
        for turn in 1..=MAX_SWAPS + 1 {
            let exchange =
                best_exchange(&tableau, candidates, &terms, least).filter(|_| turn <= MAX_SWAPS);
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
        let changed = best.1.is_some();
        if let Some(better) = best.1 {
            (self.model, self.terms) = better;
        }
        // A swap that was not borne out may still be worth adding.
        let is_spare = |term: &Term| self.terms.iter().all(|held| held.split != term.split);
        candidates.extend(dropped.into_iter().chain(terms).filter(is_spare));
        candidates.extend(ranked.into_iter().map(|entry| entry.1));
        changed
    }
}

fn charge(terms: &[Term]) -> f64 {
    terms.iter().map(|term| term.charge).sum()
}

/// The candidate and the feature whose exchange saves most, if that is more than `least`.
fn best_exchange(
    tableau: &Tableau,
    candidates: &[Term],
    terms: &[Term],
    least: f64,
) -> Option<(usize, usize)> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::column::{Cells, Column, Literal, Source, Split};

    /// Strong effects make forecasts poor, so many swaps are tried and taken back.
    #[test]
    fn no_candidate_is_lost() {
        let (mut rng, len) = (fastrand::Rng::with_seed(5), 200);
        for _ in 0..100 {
            let positive = BitSet::from_fn(len, |_| rng.bool());
            let mut chosen =
                Selection::new(Logistic::new(BitSet::full(len), &positive), rng.f64() * 4.0);
            let term = |_| {
                let chances = [rng.f32() / 4.0, rng.f32()];
                let flags = (0..len).map(|row| {
                    Some(rng.f32() < chances[usize::from(positive.contains(row))] || row == 0)
                });
                let column = Column::new(
                    &Arc::default(),
                    None,
                    Source::Member("p".into()),
                    Cells::flags(flags),
                );
                chosen.term(Rule(vec![Literal::new(
                    &Arc::new(column.unwrap()),
                    Split::AtLeast(0),
                )]))
            };
            let mut candidates: Vec<Term> = (0..12).map(term).collect();
            let all: HashSet<u64> = candidates.iter().map(|term| term.split).collect();
            for size in 1..5 {
                chosen.grow(size, &mut candidates);
                chosen.swap(&mut candidates);
                chosen.prune(&mut candidates);
                let left = chosen
                    .terms
                    .iter()
                    .chain(&candidates)
                    .map(|term| term.split);
                assert_eq!(left.collect::<HashSet<_>>(), all);
            }
        }
    }
}
