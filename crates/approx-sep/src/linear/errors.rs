//! The fewest errors of a linear classifier, by implicit hitting sets.
//!
//! A classifier is wrong on a member of every balanced set. The cheapest way to hit those found so
//! far is a lower bound, and is the optimum once the rest is separable; if not, that gives a new one.

use std::time::Duration;

use relsep_core::{BitSet, Budget, Stop};

use super::hitting::{hit, most_useful, packing};
use super::relaxation::Relaxation;
use super::rule::round;
use super::short::short_balances;
use super::simplex::simplified;
use super::{Balance, Classes, Outcome, Rule, decide};

/// How many errors are of interest.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    /// A search may end once it is sure of more than this.
    pub(crate) most: usize,
    /// A search may end once it has no more than this.
    pub(crate) enough: usize,
}

impl Target {
    /// Only whether `errors` can be met.
    pub(crate) fn at(errors: usize) -> Self {
        Self {
            most: errors,
            enough: errors,
        }
    }
}

/// The state of the search, which is valid wherever the budget ends it.
pub(crate) struct Fit<'a> {
    classes: &'a Classes,
    rows: BitSet,
    target: Target,
    pub(crate) lower: usize,
    /// The balanced sets that prove the lower bound.
    pub(crate) cores: Vec<Balance>,
    /// The best rule, after its errors.
    pub(crate) best: Option<(usize, Rule)>,
}

impl<'a> Fit<'a> {
    pub(crate) fn new(classes: &'a Classes, target: Target) -> Self {
        Self {
            classes,
            rows: classes.rows(),
            target,
            lower: classes.certain,
            cores: Vec::new(),
            best: None,
        }
    }

    fn is_done(&self) -> bool {
        let is_good = |(errors, _): &(usize, Rule)| *errors <= self.lower.max(self.target.enough);
        self.lower > self.target.most || self.best.as_ref().is_some_and(is_good)
    }

    /// Searches with every means, and leaves a sparse rule.
    pub(crate) fn run(&mut self, budget: &Budget) -> Result<(), Stop> {
        if self.is_done() {
            return Ok(());
        }
        let (classes, rows) = (self.classes, &self.rows.clone());
        let outcome = budget.attempt(1 << 26, |budget| decide(classes, rows, budget))?;
        if !matches!(outcome, Some(Outcome::Balanced(_))) {
            self.offer(sparse(classes, rows, budget)?);
            if self.is_done() {
                return Ok(());
            }
        }
        match outcome.map_or_else(|| decide(classes, rows, budget), Ok)? {
            Outcome::Separable(rule) => self.offer(Some(simplified(rule, classes, rows, budget)?)),
            Outcome::Balanced(core) => {
                let size = core.len();
                self.learn([core]);
                let short = budget.attempt(1 << 28, |budget| {
                    short_balances(classes, rows, size, budget)
                })?;
                self.learn(short.into_iter().flatten());
            }
        }
        if self.is_done() {
            return Ok(());
        }
        self.relax(budget)?;
        budget.attempt(1 << 30, |budget| self.readmit(budget))?;
        let outcome = self.run_exactly(budget);
        // The budget may have ended, and the user is still owed a rule that is easy to read.
        if let Some(kept) = self.kept().filter(|_| outcome != Err(Stop::Cancelled)) {
            let mut grace = Budget::default().with_work(1 << 28);
            if outcome == Err(Stop::Time) {
                grace = grace.with_time_limit(Duration::from_millis(300));
            }
            self.offer(sparse(classes, &kept, &grace).unwrap_or(None));
        }
        outcome
    }

    /// Searches in integers alone, which is the quicker way on few rows.
    pub(crate) fn run_exactly(&mut self, budget: &Budget) -> Result<(), Stop> {
        let (classes, mut is_first) = (self.classes, true);
        while !self.is_done() {
            let allowed = self.lower - classes.certain;
            let Some(dropped) =
                hit(&self.members(), &classes.costs, allowed, budget)?.or(is_first.then(Vec::new))
            else {
                self.lower += 1;
                continue;
            };
            let mut rows = self.rows.clone();
            dropped.into_iter().for_each(|class| rows.remove(class));
            while !self.is_done() {
                match decide(classes, &rows, budget)? {
                    Outcome::Separable(rule) => {
                        self.offer(Some(simplified(rule, classes, &rows, budget)?));
                        break;
                    }
                    Outcome::Balanced(core) => {
                        // The first round drops whole sets, as disjoint ones raise the bound fastest.
                        let own: Vec<usize> = core.iter().map(|(class, _)| *class).collect();
                        self.learn([core]);
                        let members = self.members();
                        budget.spend(20 * members.iter().map(Vec::len).sum::<usize>() as u64)?;
                        let one = most_useful(&own, &members, &classes.costs);
                        own.into_iter()
                            .filter(|&class| is_first || Some(class) == one)
                            .for_each(|class| rows.remove(class));
                    }
                }
            }
            is_first = false;
        }
        Ok(())
    }

    /// The members of each balanced set, the smallest sets first.
    fn members(&self) -> Vec<Vec<usize>> {
        let members = |core: &Balance| core.iter().map(|(class, _)| *class).collect();
        let mut sets: Vec<Vec<usize>> = self.cores.iter().map(members).collect();
        sets.sort_by_key(Vec::len);
        sets
    }

    fn learn(&mut self, cores: impl IntoIterator<Item = Balance>) {
        self.cores.extend(cores);
        self.lower = self
            .lower
            .max(self.classes.certain + packing(&self.members(), &self.classes.costs));
    }

    fn wrong(&self, rule: &Rule) -> BitSet {
        rule.wrong(|set| &self.classes.columns[set], &self.classes.labels)
    }

    /// The rows that the best rule gets right.
    fn kept(&self) -> Option<BitSet> {
        let (_, rule) = self.best.as_ref()?;
        Some(self.wrong(rule).complement().intersection(&self.rows))
    }

    fn offer(&mut self, rule: Option<Rule>) {
        let Some(rule) = rule else { return };
        let errors = self.classes.certain
            + self
                .wrong(&rule)
                .iter()
                .map(|class| self.classes.costs[class])
                .sum::<usize>();
        if self.best.as_ref().is_none_or(|(least, best)| {
            (errors, rule.weights.len()) <= (*least, best.weights.len())
        }) {
            self.best = Some((errors, rule));
        }
    }

    /// Minimises the hinge loss, each time caring less for the rows that are far on the wrong side.
    fn relax(&mut self, budget: &Budget) -> Result<(), Stop> {
        let (classes, rows) = (self.classes, &self.rows.clone());
        let mut relaxation = Relaxation::new(classes, rows);
        for _ in 0..6 {
            relaxation.optimise(budget)?;
            let kept = BitSet::from_fn(classes.len(), |class| {
                rows.contains(class) && relaxation.margins[class] > 1e-4
            });
            self.offer(round(classes, &kept, &relaxation.weights, budget)?);
            for class in rows.iter() {
                let loss = (1.0 - relaxation.margins[class]).max(0.0);
                relaxation.importance[class] = classes.costs[class] as f64 / (1.0 + 2.0 * loss);
            }
        }
        Ok(())
    }

    /// Takes back each misclassified row that the others leave room for.
    fn readmit(&mut self, budget: &Budget) -> Result<(), Stop> {
        let mut order: Vec<usize> = self.rows.iter().collect();
        order.sort_by_key(|&class| std::cmp::Reverse(self.classes.costs[class]));
        let Some(mut kept) = self.kept() else {
            return Ok(());
        };
        for class in order {
            if kept.contains(class) || self.is_done() {
                continue;
            }
            kept.insert(class);
            match decide(self.classes, &kept, budget)? {
                Outcome::Separable(rule) => {
                    self.offer(Some(simplified(rule, self.classes, &kept, budget)?))
                }
                Outcome::Balanced(core) => {
                    kept.remove(class);
                    self.learn([core]);
                }
            }
        }
        Ok(())
    }
}

/// A rule with few, small weights that gets all `rows` right, if the solver leads to one.
fn sparse(classes: &Classes, rows: &BitSet, budget: &Budget) -> Result<Option<Rule>, Stop> {
    let mut relaxation = Relaxation::new(classes, rows);
    relaxation.optimise(budget)?;
    let Some(mut best) = round(classes, rows, &relaxation.weights, budget)? else {
        return Ok(None);
    };
    // The verdict is known by now, so the end of the budget only ends the thinning.
    for _ in 0..3 {
        let thinner = relaxation
            .sharpen(budget)
            .and_then(|()| round(classes, rows, &relaxation.weights, budget));
        match thinner {
            Ok(Some(rule)) if rule.weights.len() < best.weights.len() => best = rule,
            _ => break,
        }
    }
    Ok(Some(best))
}
