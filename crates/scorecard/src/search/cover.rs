//! Sequential covering for clean data: short conjunctive rules that accept the positives alone.
//!
//! A weighted sum can fit such data with a pile of approximations, so the rules get their own search.

use hashbrown::HashMap;
use relsep_core::{BitSet, Budget};

use super::choice::{Covering, choose, cost, uncovered};
use crate::column::{Literal, Rule};
use crate::propose::Proposer;
use crate::space::Space;

/// The conjunctions of each length that are extended, and the most tests in a rule.
const CONJUNCTIONS: usize = 10;

const RULE_LITERALS: usize = 4;

/// The searches for new tests that go into one rule. They end sooner once it stays pure.
const ATTEMPTS: usize = 8;

struct Cover<'a> {
    space: &'a Space<'a>,
    proposer: Proposer<'a>,
    negatives: BitSet,
    /// The shortest test found for each set of rows.
    tests: Vec<(Literal, BitSet)>,
    known: HashMap<BitSet, usize>,
    /// The rules found that accept no negative.
    pure: Vec<Covering<Rule>>,
}

/// At most `most` rules that accept just the `positives`, if they cost less than `allowed` nats.
pub(crate) fn cover(
    space: &Space,
    positives: &BitSet,
    (most, allowed): (usize, f64),
    budget: &Budget,
) -> Option<Vec<Rule>> {
    let mut cover = Cover {
        space,
        proposer: Proposer::new(space, 1.0),
        negatives: positives.clone().complement(),
        tests: Vec::new(),
        known: HashMap::new(),
        pure: Vec::new(),
    };
    let (mut rules, mut left) = (Vec::new(), positives.clone());
    for _ in 0..most.saturating_mul(2) {
        let before = left.count();
        cover.learn(&left, budget);
        rules = choose(&cover.pure, positives, most);
        left = uncovered(positives, &rules);
        // At this rate the rules would be no shorter than a list of the labels.
        let share = 1.0 - left.count() as f64 / positives.count() as f64;
        if left.is_empty() || left.count() >= before || cost(&rules) > 2.0 * share * allowed {
            break;
        }
    }
    if left.is_empty() && rules.len() > 1 {
        // Each rule was learnt without knowing what the later ones would cover.
        for at in 0..rules.len() {
            let others = [&rules[..at], &rules[at + 1..]].concat();
            cover.learn(&uncovered(positives, &others), budget);
        }
        let again = choose(&cover.pure, positives, most);
        if cost(&again) < cost(&rules) && uncovered(positives, &again).is_empty() {
            rules = again;
        }
    }
    let complete = left.is_empty() && cost(&rules) < allowed;
    complete.then(|| rules.into_iter().map(|c| c.rule).collect())
}

impl Cover<'_> {
    /// Looks for pure rules that accept many of the `wanted` positives.
    fn learn(&mut self, wanted: &BitSet, budget: &Budget) {
        let mut all = wanted.clone();
        all.union_with(&self.negatives);
        let (mut lead, mut best) = (Rule::default(), 0);
        for attempt in (0..ATTEMPTS).take_while(|_| budget.check().is_ok()) {
            // In turn on all examples, and on those that all tests of the lead but one accept.
            let context = match lead.0.len() {
                len if len > 0 && attempt % 3 != 0 => match attempt / 2 % (len + 1) {
                    at if at < len && len > 1 => lead.without(at),
                    _ => lead.clone(),
                },
                _ => Rule::default(),
            };
            let rows = context.rows(all.universe()).intersection(&all);
            let rows = if rows.intersects(&self.negatives) {
                &rows
            } else {
                &all
            };
            self.gather(rows, wanted, &lead, budget);
            lead = self.combine(wanted);
            let covered = self.pure.iter().map(|c| c.rows.count_common(wanted)).max();
            let pure = !lead.rows(all.universe()).intersects(&self.negatives);
            if covered == Some(wanted.count()) && attempt > 1
                || pure && covered == Some(best) && attempt > 2
            {
                break;
            }
            best = covered.unwrap_or(0);
        }
    }

    /// Adds tests that tell the `wanted` from the other `rows`.
    fn gather(&mut self, rows: &BitSet, wanted: &BitSet, lead: &Rule, budget: &Budget) {
        // Both sides weigh as much as all examples, so that the last few errors still count.
        let (hits, weight) = (
            rows.count_common(wanted),
            rows.universe().clamp(50, 2_000) as f32,
        );
        let sides = [-weight / (rows.count() - hits) as f32, weight / hits as f32];
        let slope = |row| {
            let gradient = sides[usize::from(wanted.contains(row))];
            if rows.contains(row) {
                [gradient, gradient.abs() / 2.0]
            } else {
                [0.0; 2]
            }
        };
        let slopes: Vec<[f32; 2]> = (0..rows.universe()).map(slope).collect();
        for test in self.proposer.tests(&slopes, lead, budget) {
            for test in test.opposite().into_iter().chain([test]) {
                let rows = test.rows();
                let at = *self.known.entry(rows.clone()).or_insert(self.tests.len());
                match self.tests.get_mut(at) {
                    Some(old) if test.column.charge < old.0.column.charge => old.0 = test,
                    Some(_) => {}
                    None => self.tests.push((test, rows)),
                }
            }
        }
    }

    /// A beam search over conjunctions of the tests, by FOIL's gain. Notes the pure ones, and
    /// returns the best.
    fn combine(&mut self, wanted: &BitSet) -> Rule {
        let odds = |hits: usize, misses: usize| (hits as f64 / (hits + misses) as f64).ln();
        let prior = odds(wanted.count(), self.negatives.count());
        let rows = BitSet::full(wanted.universe());
        let mut beam = vec![Covering {
            rule: Rule::default(),
            rows,
            cost: 0.0,
        }];
        let mut best = (f64::MIN, Rule::default());
        for _ in 0..RULE_LITERALS {
            let mut scored = Vec::new();
            for parent in &beam {
                let (good, bad) = (
                    parent.rows.intersection(wanted),
                    parent.rows.intersection(&self.negatives),
                );
                let (wrong, atoms, charge) =
                    (bad.count(), parent.rule.atoms(), parent.rule.charge());
                for (test, rows) in &self.tests {
                    let (hits, misses) = (rows.count_common(&good), rows.count_common(&bad));
                    if hits > 0
                        && misses < wrong
                        && atoms + test.column.atoms <= self.space.max_atoms
                    {
                        let gain = hits as f64 * (odds(hits, misses) - prior);
                        scored.push((
                            gain - charge - test.column.charge,
                            misses == 0,
                            parent,
                            test,
                        ));
                    }
                }
            }
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            let (mut next, mut pure) = (Vec::new(), 0);
            for (score, is_pure, parent, test) in scored {
                if (if is_pure { pure } else { next.len() }) == CONJUNCTIONS {
                    continue;
                }
                let rule = parent.rule.and(test.clone());
                let rule = if is_pure { self.pruned(rule) } else { rule };
                let rows = rule.rows(wanted.universe());
                if score > best.0 {
                    best = (score, rule.clone());
                }
                pure += usize::from(is_pure);
                let found = if is_pure { &mut self.pure } else { &mut next };
                let cost = rule.charge();
                Covering { rule, rows, cost }.add_to(found);
            }
            beam = next;
        }
        best.1
    }

    /// A pure rule without the tests that it does not need.
    fn pruned(&self, mut rule: Rule) -> Rule {
        for at in (0..rule.0.len()).rev() {
            let shorter = rule.without(at);
            if !shorter
                .rows(self.negatives.universe())
                .intersects(&self.negatives)
            {
                rule = shorter;
            }
        }
        rule
    }
}
