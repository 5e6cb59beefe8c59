//! A beam search for the conjunctions of tests on one node that follow the gradient best.

use relsep_core::BitSet;

use super::gradients::{Gradients, PARENTS};
use super::pool::Pool;
use super::scan::{Found, Scan};
use crate::column::{Literal, Rule};
use crate::tuning::AND_CHARGE;

/// Scoring a column's histogram takes as long as reading this many rows.
const COLUMN_COST: usize = 300;

/// How wide one search is.
#[derive(Clone, Copy)]
pub(super) struct Width {
    /// The cells that the first pass may read, and each later one.
    pub(super) cells: [usize; 2],
    /// The passes that extend what earlier ones found.
    pub(super) deepenings: usize,
    /// The single tests that are kept, and the extensions of each parent.
    pub(super) kept: [usize; 2],
    /// The most tests in a conjunction.
    pub(super) tests: usize,
}

pub(super) struct Beam<'a> {
    pub(super) pool: &'a mut Pool,
    pub(super) slopes: &'a Gradients,
    pub(super) width: Width,
    pub(super) max_atoms: usize,
    pub(super) price: f32,
}

/// A conjunction to be extended.
pub(crate) struct Parent {
    pub(super) rule: Rule,
    pub(super) rows: BitSet,
    /// Whether the model already has a weight for it.
    pub(super) in_model: bool,
}

/// A conjunction with its gain less its charge.
pub(super) type Candidate = (f32, Rule);

impl Parent {
    pub(super) fn new(rule: Rule, len: usize, in_model: bool) -> Self {
        let rows = rule.rows(len);
        Self {
            rule,
            rows,
            in_model,
        }
    }

    /// A feature of the model, and its other side or all but one of its tests, in turn.
    pub(crate) fn around(rule: &Rule, turn: usize, len: usize) -> impl Iterator<Item = Self> {
        let relative = match &rule.0[..] {
            [only] => only.opposite().map(|test| Rule(vec![test])),
            all => Some(rule.without(turn % all.len())),
        };
        let both = [rule.clone()].into_iter().chain(relative);
        both.map(move |rule| Self::new(rule, len, true))
    }
}

impl Beam<'_> {
    /// Good conjunctions, the best first. Some extend the `known` ones.
    pub(super) fn search(mut self, known: impl IntoIterator<Item = Parent>) -> Vec<Candidate> {
        let mut parents = vec![Parent::new(Rule::default(), self.slopes.universe, false)];
        parents.extend(known.into_iter().filter(|p| self.has_room(&p.rule)));
        let (mut found, mut fresh) = (Vec::new(), Vec::new());
        for (pass, parents) in parents.chunks(PARENTS).enumerate() {
            fresh.extend(self.pass(parents, self.width.cells[pass.min(1)]));
        }
        for _ in 0..self.width.deepenings {
            let parents = self.parents(&mut fresh);
            found.append(&mut fresh);
            if !parents.is_empty() {
                fresh = self.pass(&parents, self.width.cells[1]);
            }
        }
        found.append(&mut fresh);
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found
    }

    fn has_room(&self, rule: &Rule) -> bool {
        rule.0.len() < self.width.tests && rule.atoms() < self.max_atoms
    }

    /// The best candidates that differ enough, and the other side of each single test.
    fn parents(&self, candidates: &mut [Candidate]) -> Vec<Parent> {
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (len, mut parents) = (self.slopes.universe, Vec::<Parent>::new());
        let rules = candidates.iter().map(|c| &c.1).filter(|r| self.has_room(r));
        for rule in rules.take(3 * PARENTS) {
            let parent = Parent::new(rule.clone(), len, false);
            if !parents.iter().any(|p| is_alike(&parent.rows, &p.rows)) {
                parents.push(parent);
                let other = rule.0[0].opposite().filter(|_| rule.0.len() == 1);
                parents.extend(other.map(|other| Parent::new(Rule(vec![other]), len, false)));
            }
            if parents.len() >= PARENTS {
                break;
            }
        }
        parents.truncate(PARENTS);
        parents
    }

    /// The best extensions of each parent, on as many columns as `cells` covers.
    fn pass(&mut self, parents: &[Parent], cells: usize) -> Vec<Candidate> {
        let count = (cells / (self.slopes.len() + COLUMN_COST)).max(32);
        let picked = self.pool.pick(count - count / 2, count / 2);
        let sets: Vec<_> = parents.iter().map(|p| (&p.rows, p.in_model)).collect();
        let panel = self.slopes.panel(&sets);
        let own = std::array::from_fn::<_, PARENTS, _>(|lane| {
            panel.signed_gain(lane, panel.total.0[lane]).abs()
        });
        let bars = std::array::from_fn(|lane| match parents.get(lane) {
            Some(parent) if parent.rule.0.is_empty() => f32::MIN,
            Some(_) => own[lane],
            None => f32::INFINITY,
        });
        let price = self.price;
        let columns: Vec<_> = picked.iter().map(|&at| self.pool.column(at)).collect();
        let mut by_parent: [Vec<Found>; PARENTS] = Default::default();
        let mut merits = vec![f32::MIN; picked.len()];
        for found in (Scan { panel, bars, price }).run(&columns) {
            let rule = &parents[found.parent].rule;
            let joining = f32::from(!rule.0.is_empty()) * price * AND_CHARGE as f32;
            let merit = found.score - own[found.parent] - joining;
            merits[found.column] = merits[found.column].max(merit);
            if rule.atoms() + columns[found.column].atoms <= self.max_atoms {
                by_parent[found.parent].push(found);
            }
        }
        let mut candidates = Vec::new();
        for (parent, mut found) in parents.iter().zip(by_parent) {
            let extends = !parent.rule.0.is_empty();
            let kept = self.width.kept[usize::from(extends)];
            if found.len() > kept {
                let order = |a: &Found, b: &Found| {
                    b.score.total_cmp(&a.score).then(a.column.cmp(&b.column))
                };
                found.select_nth_unstable_by(kept, order);
                found.truncate(kept);
            }
            let charge = f32::from(extends) * price * (parent.rule.charge() + AND_CHARGE) as f32;
            for found in found {
                let literal = Literal::new(columns[found.column], found.split);
                // Both sides refine a feature of the model equally well, but differ as its successor.
                let other = literal.opposite().filter(|_| parent.in_model);
                let both = [literal].into_iter().chain(other);
                candidates.extend(both.map(|test| (found.score - charge, parent.rule.and(test))));
            }
        }
        let afresh = parents[0].rule.0.is_empty();
        for (at, merit) in picked.into_iter().zip(merits) {
            self.pool.rate(at, merit, afresh);
        }
        candidates
    }
}

/// Whether two sets, or one and the other's complement, nearly coincide.
fn is_alike(a: &BitSet, b: &BitSet) -> bool {
    let (len, own) = (a.universe(), a.count());
    let differing = own + b.count() - 2 * a.count_common(b);
    differing.min(len - differing) * 4 < own.min(len - own)
}
