//! The fewest errors with few features: branch and bound over the literals, the best first.

use relsep_core::{BitSet, Budget, Stop};

use super::literals::{Literals, Tried};
use crate::linear::{Fit, Rule, Target};

/// The positives and the negatives on which the chosen literals have one value each.
type Cell = (BitSet, BitSet);

/// Leaves in `best` the rule with at most `dimension` features that meets `target` best, if any does.
pub(crate) fn tolerate(
    literals: &Literals,
    dimension: usize,
    target: Target,
    best: &mut Option<Rule>,
    budget: &Budget,
) -> Result<(), Stop> {
    let positives = literals.positives;
    let mut search = Tolerant {
        literals,
        chosen: Vec::new(),
        target,
        best,
        budget,
    };
    search
        .visit(
            &[(positives.clone(), positives.clone().complement())],
            &literals.all(),
            dimension,
        )
        .map(drop)
}

struct Tolerant<'a> {
    literals: &'a Literals<'a>,
    chosen: Vec<usize>,
    /// Its `most` falls below the errors of each rule found.
    target: Target,
    best: &'a mut Option<Rule>,
    budget: &'a Budget,
}

impl Tolerant<'_> {
    /// True once a rule is good enough. `cells` are those with both labels.
    fn visit(&mut self, cells: &[Cell], open: &BitSet, slots: usize) -> Result<bool, Stop> {
        let certain: usize = cells
            .iter()
            .map(|(pos, neg)| pos.count().min(neg.count()))
            .sum();
        if certain <= self.target.most && self.weigh()? {
            return Ok(true);
        } else if slots == 0 {
            return Ok(false);
        }
        // Of disjoint pairs within the cells, all but the allowed errors must still be covered.
        let pairs: Vec<(usize, usize)> = cells
            .iter()
            .flat_map(|(pos, neg)| pos.iter().zip(neg.iter()))
            .collect();
        let (mut open, mut tried) = (open.clone(), Tried::default());
        for (errors, literal) in self.ranked(cells, &open, slots)? {
            if slots == 1 && errors > self.target.most {
                break;
            } else if slots > 1 {
                self.budget.spend(4 * pairs.len() as u64)?;
                let covered = pairs
                    .iter()
                    .filter(|&&pair| self.literals.covers(literal, pair))
                    .count();
                // One of the literals to come covers its share, and can be taken first.
                if covered.saturating_mul(slots) < certain.saturating_sub(self.target.most) {
                    continue;
                }
            }
            open.remove(literal);
            if tried.admit(self.literals, literal, self.budget)? {
                self.budget
                    .spend((1 + cells.len() as u64) * (150 + 8 * self.literals.steps().0))?;
                let within = |literal: usize, (pos, neg): &Cell| {
                    (
                        self.literals.within(literal, pos),
                        self.literals.within(literal, neg),
                    )
                };
                let parts = cells
                    .iter()
                    .flat_map(|cell| [within(literal, cell), within(literal ^ 1, cell)]);
                let parts: Vec<Cell> = parts
                    .filter(|(pos, neg)| !pos.is_empty() && !neg.is_empty())
                    .collect();
                self.chosen.push(literal);
                if self.visit(&parts, &open, slots - 1)? {
                    return Ok(true);
                }
                self.chosen.pop();
            }
        }
        Ok(false)
    }

    /// The open literals, each after the fewest errors that it can leave as the last one.
    fn ranked(
        &self,
        cells: &[Cell],
        open: &BitSet,
        slots: usize,
    ) -> Result<Vec<(usize, usize)>, Stop> {
        let literals = self.literals;
        let sized: Vec<_> = cells
            .iter()
            .map(|(pos, neg)| ((pos, pos.count()), (neg, neg.count())))
            .collect();
        self.budget
            .spend(open.count() as u64 * (4 + 2 * sized.len() as u64 * literals.steps().0))?;
        let errors = |literal: usize| {
            let in_cell = |&(pos, neg): &((_, usize), (_, usize))| {
                (literals.count(literal ^ 1, pos) + literals.count(literal, neg))
                    .min(pos.1)
                    .min(neg.1)
            };
            (sized.iter().map(in_cell).sum::<usize>(), literal)
        };
        let mut ranked: Vec<_> = open
            .iter()
            .map(errors)
            .filter(|&(errors, _)| slots > 1 || errors <= self.target.most)
            .collect();
        ranked.sort_unstable();
        Ok(ranked)
    }

    /// Finds the best weights for the chosen literals. True if they are good enough.
    fn weigh(&mut self) -> Result<bool, Stop> {
        let classes = self.literals.classes(&self.chosen, self.budget)?;
        let most = self.target.most;
        let mut fit = Fit::new(&classes, Target { most, enough: 0 });
        let outcome = fit.run_exactly(self.budget);
        if let Some((errors, rule)) = fit.best.filter(|(errors, _)| *errors <= self.target.most) {
            *self.best = Some(rule.renumbered(|at| self.chosen[at] / 2));
            if errors <= self.target.enough {
                return Ok(true);
            }
            self.target.most = errors - 1;
        }
        outcome.map(|()| false)
    }
}
