//! A beam search for rules that accept many wanted examples and no negative one.

use rayon::prelude::*;
use relsep_core::{BitSet, Stop};

use super::clause::Clause;
use super::polish::Task;
use super::refine::{Reach, refinements};
use super::table::{Counts, Table};
use crate::search::Covering;

/// The examples of each label on which the steps from one clause are ranked.
const SAMPLE: usize = 96;
/// The most steps to a rule.
const STEPS: usize = 6;
/// The share of its gain that a rule loses for each nat of its length. On many examples the nats
/// themselves would not keep a long approximation from beating a short start.
const DISCOUNT: f64 = 0.1;

/// How hard a search tries.
#[derive(Clone, Copy)]
pub(super) struct Breadth {
    /// The clauses that each step goes on from.
    pub(super) clauses: usize,
    pub(super) reach: Reach,
}

struct Beam<'a> {
    task: &'a Task<'a>,
    wanted: &'a BitSet,
    breadth: Breadth,
}

/// Adds to `pure` the rules that it finds, each with all the positives that it accepts.
pub(super) fn search(
    task: &Task<'_>,
    wanted: &BitSet,
    breadth: Breadth,
    pure: &mut Vec<Covering<Clause>>,
) -> Result<(), Stop> {
    let mut all = wanted.clone();
    all.union_with(&task.negatives);
    let search = Beam {
        task,
        wanted,
        breadth,
    };
    let start = covering(Clause::new(task.tuples.arity(), []), all.clone());
    search.descend(vec![start], STEPS, pure)?;

    // An early literal may have fitted by chance, so the best rule is tried without each in turn.
    let rate = |it: &&Covering<Clause>| it.rows.count_common(wanted) as f64 / it.cost;
    let best = pure.iter().max_by(|a, b| rate(a).total_cmp(&rate(b)));
    let Some(best) = best.filter(|it| (1..wanted.count()).contains(&it.rows.count_common(wanted)))
    else {
        return Ok(());
    };
    let mut beam = Vec::new();
    for rule in (0..best.rule.literals.len()).map(|at| best.rule.without(at)) {
        let rows = task.accepted(&rule, &all)?;
        if !rule.literals.is_empty() && rows.intersects(&task.negatives) {
            beam.push(covering(rule, rows));
        }
    }
    let base = [(wanted.count() as f64 / all.count() as f64).ln(), 0.0];
    search.rank(&mut beam, base);
    search.descend(beam, STEPS / 3, pure)
}

pub(super) fn covering(rule: Clause, rows: BitSet) -> Covering<Clause> {
    let cost = rule.cost();
    Covering { rule, rows, cost }
}

/// FOIL's gain over a `base`, which is the logarithm of a precision and a cost, less the further cost.
fn score([hits, misses]: [f64; 2], cost: f64, base: [f64; 2]) -> f64 {
    let gain = hits * ((hits / (hits + misses)).ln() - base[0]);
    gain - (cost - base[1]) - gain.abs() * (1.0 - 1.0 / (1.0 + DISCOUNT * (cost - base[1])))
}

impl Beam<'_> {
    /// Refines the clauses of the `beam`, which come best first, so many times.
    fn descend(
        &self,
        mut beam: Vec<Covering<Clause>>,
        steps: usize,
        pure: &mut Vec<Covering<Clause>>,
    ) -> Result<(), Stop> {
        let (task, wanted, mut tried) = (self.task, self.wanted, Vec::new());
        for _ in 0..steps {
            // What follows from a clause accepts no more than it does, and costs more.
            beam.retain(|clause| {
                let hits = clause.rows.count_common(wanted);
                !pure.iter().any(|it| {
                    let own = it.rows.count_common(wanted);
                    own > hits || own == hits && it.cost <= clause.cost + 1.0
                })
            });
            beam.truncate(self.breadth.clauses);
            let children = beam.par_iter().map(|parent| self.children(parent));
            let mut children = children.collect::<Result<Vec<_>, Stop>>()?.concat();
            // Each step must gain on the best so far, or the beam would settle for wide approximations.
            let bases = beam.drain(..).map(|parent| self.base(&parent));
            let base = bases.fold([f64::MIN, f64::MAX], |a, b| {
                [a[0].max(b[0]), a[1].min(b[1])]
            });
            self.rank(&mut children, base);
            for child in children {
                if child.rows.intersects(&task.negatives) {
                    if beam.iter().all(|other| other.rows != child.rows) {
                        beam.push(child);
                    }
                } else if !tried.contains(&child.rule) {
                    tried.push(child.rule.clone());
                    let rule = task.polished(child.rule)?;
                    let rows = task.accepted(&rule, &task.positives)?;
                    covering(rule, rows).add_to(pure);
                }
            }
        }
        Ok(())
    }

    fn rank(&self, clauses: &mut [Covering<Clause>], base: [f64; 2]) {
        let merit = |clause: &Covering<Clause>| score(self.counts(clause), clause.cost, base);
        clauses.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    }

    fn counts(&self, clause: &Covering<Clause>) -> [f64; 2] {
        [self.wanted, &self.task.negatives].map(|side| clause.rows.count_common(side) as f64)
    }

    fn base(&self, clause: &Covering<Clause>) -> [f64; 2] {
        let [hits, misses] = self.counts(clause);
        [(hits / (hits + misses)).ln(), clause.cost]
    }

    /// The best refinements of a clause, each with those of its examples that it accepts.
    fn children(&self, parent: &Covering<Clause>) -> Result<Vec<Covering<Clause>>, Stop> {
        let base = self.base(parent);
        let Task { world, budget, .. } = *self.task;
        let sides = [self.wanted, &self.task.negatives].map(|it| parent.rows.intersection(it));
        let samples = sides
            .each_ref()
            .map(|it| Vec::from_iter(it.iter().take(SAMPLE)));
        let [hit, miss] = [0, 1].map(|at| sides[at].count() as f64 / samples[at].len() as f64);
        let examples = (&self.task.tuples, [&samples[0][..], &samples[1]]);
        let table = Table::new(world, &parent.rule, examples, budget)?;
        let estimate = |[hits, misses]: Counts, cost: f64| {
            // A sample with no miss may hide some.
            let misses = (miss * f64::from(misses)).max((miss - 1.0) / 2.0);
            score([hit * f64::from(hits), misses], cost, base)
        };
        let (start, reach) = ((&parent.rule, table), self.breadth.reach);
        let mut children = Vec::new();
        for rule in refinements(world, start, &estimate, reach, budget)? {
            let rows = self.task.accepted(&rule, &parent.rows)?;
            let [hits, misses] = sides.each_ref().map(|side| rows.count_common(side));
            if hits > 0 && misses < sides[1].count() {
                children.push(covering(rule, rows));
            }
        }
        Ok(children)
    }
}
