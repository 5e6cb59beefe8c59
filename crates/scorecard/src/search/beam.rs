//! A beam search for the conjunctions of tests on one node that follow the gradient best.

use relsep_core::BitSet;

use super::pool::Pool;
use super::scan::Pulls;
use crate::rule::{AND_CHARGE, Rule};

/// The most tests in a conjunction.
pub(super) const MAX_LITERALS: usize = 3;

/// How wide one search is.
#[derive(Clone, Copy)]
pub(super) struct Width {
    /// The cells that the scan of single tests may read, and each scan for a further test.
    pub(super) cells: [usize; 2],
    /// The conjunctions of one test, and of two, that are extended.
    pub(super) parents: [usize; 2],
    /// The conjunctions of each length that are returned.
    pub(super) results: [usize; MAX_LITERALS],
}

pub(super) struct Beam<'a> {
    pub(super) pool: &'a mut Pool,
    pub(super) pulls: Pulls,
    pub(super) width: Width,
    pub(super) max_atoms: usize,
    pub(super) price: f32,
}

/// A conjunction with its gain less its charge.
pub(super) type Candidate = (f32, Rule);

impl Beam<'_> {
    /// The best conjunctions of each length. The `known` rules, with their rows, are those that the
    /// model already has; they are extended too.
    pub(super) fn search(mut self, known: &[(Rule, BitSet)]) -> Vec<Candidate> {
        let len = self.pulls.len();
        let mut levels: [Vec<Candidate>; MAX_LITERALS] = Default::default();
        levels[0] = self.singles();
        for (rule, rows) in known.iter().filter(|k| k.0.0.len() < MAX_LITERALS) {
            levels[rule.0.len()].extend(self.extensions(rule, rows, true));
        }
        for level in 0..MAX_LITERALS {
            levels[level].sort_by(|a, b| b.0.total_cmp(&a.0));
            let Some(&count) = self.width.parents.get(level) else {
                break;
            };
            let mut parents: Vec<(Rule, BitSet)> = Vec::new();
            let mut taken = 0;
            for (_, rule) in levels[level].iter().take(4 * count) {
                let rows = rule.rows(len);
                if taken < count && !parents.iter().any(|other| is_alike(&rows, &other.1)) {
                    taken += 1;
                    parents.push((rule.clone(), rows));
                    let opposite = rule.0[0].opposite().filter(|_| level == 0);
                    parents.extend(opposite.map(|other| (Rule(vec![other.clone()]), other.rows())));
                }
            }
            for (rule, rows) in parents {
                levels[level + 1].extend(self.extensions(&rule, &rows, false));
            }
        }
        let levels = levels.into_iter().zip(self.width.results);
        levels
            .flat_map(|(level, count)| level.into_iter().take(count))
            .collect()
    }

    /// As many columns as the allowed cells cover: mostly the promising, and some of the rest.
    fn pick(&mut self, cells: usize, rows: usize) -> Vec<usize> {
        let count = (cells / (rows + 100)).max(24);
        self.pool.pick(count - count / 2, count / 2)
    }

    fn singles(&mut self) -> Vec<Candidate> {
        let picked = self.pick(self.width.cells[0], self.pulls.len());
        let columns: Vec<_> = picked.iter().map(|&at| self.pool.column(at)).collect();
        let scored = self.pulls.scan(&columns, self.price);
        let mut found = Vec::new();
        for (at, tests) in picked.into_iter().zip(scored) {
            self.pool
                .rate(at, tests.iter().fold(-1e9, |best, test| test.0.max(best)));
            found.extend(
                tests
                    .into_iter()
                    .map(|(score, test)| (score, Rule(vec![test]))),
            );
        }
        found
    }

    /// The best few conjunctions of `parent` and one more test.
    fn extensions(&mut self, parent: &Rule, rows: &BitSet, in_model: bool) -> Vec<Candidate> {
        let pulls = self.pulls.within(rows, in_model);
        let mut picked = self.pick(self.width.cells[1], pulls.len());
        picked.retain(|&at| parent.atoms() + self.pool.column(at).atoms <= self.max_atoms);
        let columns: Vec<_> = picked.iter().map(|&at| self.pool.column(at)).collect();
        let scored = pulls.scan(&columns, self.price);
        let charge = self.price * (parent.charge() + AND_CHARGE) as f32;
        let mut found = Vec::new();
        for (at, tests) in picked.into_iter().zip(scored) {
            for (score, test) in tests {
                self.pool.commend(
                    at,
                    score - pulls.own_gain() - self.price * AND_CHARGE as f32,
                );
                if score + self.price * test.column.charge as f32 > pulls.own_gain() {
                    found.push((score - charge, test));
                }
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let best = found.into_iter().take(self.width.results[1].div_ceil(3));
        best.map(|(score, test)| (score, parent.and(test)))
            .collect()
    }
}

/// Whether two sets, or one and the other's complement, nearly coincide.
fn is_alike(a: &BitSet, b: &BitSet) -> bool {
    let (len, own) = (a.universe(), a.count());
    let differing = own + b.count() - 2 * a.count_common(b);
    differing.min(len - differing) * 4 < own.min(len - own)
}
