//! Choosing few and short rules that together cover the positives.

use relsep_core::BitSet;

/// The widest rules, from each of which a greedy cover starts.
const STARTS: usize = 10;

/// A rule with the examples that it accepts, and its description length.
#[derive(Clone)]
pub(crate) struct Covering<R> {
    pub(crate) rule: R,
    pub(crate) rows: BitSet,
    pub(crate) cost: f64,
}

impl<R> Covering<R> {
    /// Of rules that accept the same examples, `all` keeps the shortest.
    pub(crate) fn add_to(self, all: &mut Vec<Self>) {
        match all.iter_mut().find(|old| old.rows == self.rows) {
            Some(old) if self.cost < old.cost => *old = self,
            Some(_) => {}
            None => all.push(self),
        }
    }
}

pub(crate) fn cost<R>(rules: &[Covering<R>]) -> f64 {
    rules.iter().map(|rule| rule.cost).sum()
}

pub(crate) fn uncovered<R>(positives: &BitSet, rules: &[Covering<R>]) -> BitSet {
    let mut left = positives.clone();
    rules.iter().for_each(|rule| left.subtract(&rule.rows));
    left
}

/// A cheap set of at most `most` of the `pure` rules that covers many positives.
pub(crate) fn choose<R: Clone>(
    pure: &[Covering<R>],
    positives: &BitSet,
    most: usize,
) -> Vec<Covering<R>> {
    let greedy = |first: &Covering<R>| {
        let mut rules = vec![first.clone()];
        while rules.len() < most {
            let left = uncovered(positives, &rules);
            let rates = pure
                .iter()
                .map(|it| (it.rows.count_common(&left) as f64 / it.cost, it));
            match rates.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((rate, next)) if rate > 0.0 => rules.push(next.clone()),
                _ => break,
            }
        }
        let missed = uncovered(positives, &rules).count();
        for at in (0..rules.len()).rev() {
            let rule = rules.remove(at);
            if uncovered(positives, &rules).count() > missed {
                rules.insert(at, rule);
            }
        }
        (missed, cost(&rules), rules)
    };
    let mut widest = Vec::from_iter(pure);
    widest.sort_by_cached_key(|it| !it.rows.count_common(positives));
    let covers = widest.into_iter().take(STARTS).map(greedy);
    let best = covers.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    best.map(|cover| cover.2).unwrap_or_default()
}
