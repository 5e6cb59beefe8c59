//! Separation without error by few features, as a covering problem.
//!
//! A positive outscores a negative only if some literal is true of it and false of the negative.
//! The search branches on the pair that the fewest literals cover in that way. Once all pairs are
//! covered, weights may still not exist, and it branches on the literals that tip a balanced set.

use std::cmp::Reverse;

use num_bigint::BigInt;
use relsep_core::{BitSet, Budget, Stop};

use super::literals::{Literals, Tried};
use crate::linear::{Fit, Outcome, Rule, Target, decide};

/// The uncovered pairs that are looked at for a branch and for the bound.
const PAIRS: usize = 16;

/// Positives and negatives, no pair of which is covered.
type Conflict = (BitSet, BitSet);

/// Leaves in `best` a rule with at most `dimension` features and no errors, if there is one.
pub(crate) fn cover(
    literals: &Literals,
    dimension: usize,
    best: &mut Option<Rule>,
    budget: &Budget,
) -> Result<(), Stop> {
    let mut search = Cover {
        literals,
        chosen: Vec::new(),
        budget,
    };
    if !search.complete(dimension)? {
        return Ok(());
    }
    *best = search.rule()?;
    // Literals come smallest query first, so choosing each again as the last one can only shorten it.
    for _ in 0..search.chosen.len() {
        search.chosen.remove(0);
        search.complete(1)?;
    }
    *best = search.rule()?;
    Ok(())
}

struct Cover<'a> {
    literals: &'a Literals<'a>,
    chosen: Vec<usize>,
    budget: &'a Budget,
}

impl Cover<'_> {
    /// Adds at most `slots` literals so that the labels are separated, if that can be done.
    fn complete(&mut self, slots: usize) -> Result<bool, Stop> {
        let positives = self.literals.positives;
        let mut conflicts = vec![(positives.clone(), positives.clone().complement())];
        conflicts.retain(is_real);
        for &literal in &self.chosen {
            conflicts = self.split(&conflicts, literal);
        }
        self.visit(&conflicts, &self.literals.all(), slots)
    }

    fn rule(&self) -> Result<Option<Rule>, Stop> {
        let classes = self.literals.classes(&self.chosen, self.budget)?;
        let mut fit = Fit::new(&classes, Target::at(0));
        fit.run(self.budget)?;
        Ok(fit
            .best
            .map(|(_, rule)| rule.renumbered(|at| self.chosen[at] / 2)))
    }

    fn split(&self, conflicts: &[Conflict], literal: usize) -> Vec<Conflict> {
        let within = |literal, among| self.literals.within(literal, among);
        let parts = conflicts.iter().flat_map(|(pos, neg)| {
            [
                (within(literal, pos), within(literal, neg)),
                (within(literal ^ 1, pos), neg.clone()),
            ]
        });
        parts.filter(is_real).collect()
    }

    /// `open` lacks the literals that an earlier branch has tried, which breaks the symmetry.
    fn visit(&mut self, conflicts: &[Conflict], open: &BitSet, slots: usize) -> Result<bool, Stop> {
        let candidates = if conflicts.is_empty() {
            let classes = self.literals.classes(&self.chosen, self.budget)?;
            match decide(&classes, &classes.rows(), self.budget)? {
                Outcome::Separable(_) => return Ok(true),
                Outcome::Balanced(_) if slots == 0 => return Ok(false),
                Outcome::Balanced(core) => {
                    let shares = core
                        .into_iter()
                        .map(|(class, weight)| (classes.leader(class), weight));
                    self.tipping(shares.collect(), open)?
                }
            }
        } else if slots == 0 {
            return Ok(false);
        } else {
            self.covering(conflicts, open, slots)?
        };
        if candidates.is_empty() {
            return Ok(false);
        }
        let (mut open, mut tried) = (open.clone(), Tried::default());
        for literal in candidates {
            open.remove(literal);
            if slots == 1 || tried.admit(self.literals, literal, self.budget)? {
                self.budget
                    .spend(conflicts.len() as u64 * (150 + 8 * self.literals.steps().0))?;
                self.chosen.push(literal);
                if self.visit(&self.split(conflicts, literal), &open, slots - 1)? {
                    return Ok(true);
                }
                self.chosen.pop();
            }
        }
        Ok(false)
    }

    /// The literals that weigh more among the positives of a balanced set.
    fn tipping(&self, shares: Vec<(usize, BigInt)>, open: &BitSet) -> Result<Vec<usize>, Stop> {
        self.budget
            .spend((20 * shares.len() * open.count()) as u64)?;
        let Literals {
            rows, positives, ..
        } = self.literals;
        let weight = |literal: usize, label: bool| {
            let counts = |(example, _): &&(usize, BigInt)| {
                rows[*example].contains(literal) && positives.contains(*example) == label
            };
            shares
                .iter()
                .filter(counts)
                .map(|(_, weight)| weight)
                .sum::<BigInt>()
        };
        Ok(open
            .iter()
            .filter(|&literal| weight(literal, true) > weight(literal, false))
            .collect())
    }

    /// The literals that cover one hard pair, those that cover the most pairs first.
    fn covering(
        &self,
        conflicts: &[Conflict],
        open: &BitSet,
        slots: usize,
    ) -> Result<Vec<usize>, Stop> {
        let literals = self.literals;
        let (example_steps, literal_steps) = literals.steps();
        let mut scanned = 0;
        let is_open = |&pair: &(usize, usize)| {
            scanned += 4 * self.chosen.len() as u64;
            !self
                .chosen
                .iter()
                .any(|&literal| literals.covers(literal, pair))
        };
        let any = conflicts
            .iter()
            .filter_map(|(pos, neg)| pos.iter().zip(neg.iter()).next());
        let pairs = literals
            .close
            .iter()
            .copied()
            .filter(is_open)
            .chain(any)
            .take(PAIRS);
        let narrow = |among: &mut BitSet, (positive, negative): (usize, usize)| {
            among.intersect_with(&literals.rows[positive]);
            among.subtract(&literals.rows[negative]);
            self.budget.spend(3 * literal_steps)
        };
        let mut options = Vec::new();
        if slots == 1 {
            let mut common = open.clone();
            for pair in pairs {
                narrow(&mut common, pair)?;
                if common.is_empty() {
                    break;
                }
            }
            options.push(common);
        } else {
            for pair in pairs {
                let mut own = open.clone();
                narrow(&mut own, pair)?;
                options.push(own);
            }
            options.sort_by_cached_key(BitSet::count);
            // Pairs that no literal covers two of each need a slot.
            let mut taken = BitSet::empty(open.universe());
            let mut needs_own = |own: &&BitSet| {
                !taken.intersects(own) && {
                    taken.union_with(own);
                    true
                }
            };
            if options.iter().filter(&mut needs_own).count() > slots {
                return Ok(Vec::new());
            }
        }

        let sized: Vec<_> = conflicts
            .iter()
            .map(|(pos, neg)| ((pos, pos.count()), (neg, neg.count())))
            .collect();
        self.budget.spend(
            scanned + (1 + options[0].count() as u64) * sized.len() as u64 * 2 * example_steps,
        )?;
        let gain = |literal: usize| {
            let covered = sized
                .iter()
                .map(|&(pos, neg)| literals.count(literal, pos) * literals.count(literal ^ 1, neg));
            (Reverse(covered.sum::<usize>()), literal)
        };
        let all: usize = sized.iter().map(|(pos, neg)| pos.1 * neg.1).sum();
        let mut ranked: Vec<_> = options[0]
            .iter()
            .map(gain)
            .filter(|(gain, _)| slots > 1 || gain.0 == all)
            .collect();
        ranked.sort_unstable();
        Ok(ranked.into_iter().map(|(_, literal)| literal).collect())
    }
}

fn is_real((positives, negatives): &Conflict) -> bool {
    !positives.is_empty() && !negatives.is_empty()
}
