//! Which arguments draw on the same constants.
//!
//! A shared word says so. A shared number need not: in `piece(3,a)` and `size(a,3)` the threes are
//! equal by chance. So each set of numbers is compared with the one that is most like it.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::column::{Column, ids};
use crate::{Database, Element};

/// The members of a set that are looked for in the others.
const PROBES: usize = 64;
/// Sets of up to so many numbers are scales and coordinates, and no things.
const SMALL: usize = 32;
/// The mean number of uses from which numbers recur.
const OFTEN: usize = 8;

/// A partition of the columns.
struct Domains<'a> {
    leaders: Vec<usize>,
    /// For each leader, the type that its domain is declared to have.
    types: Vec<Option<&'a str>>,
}

/// For each column, the first one of its domain.
pub(super) fn domains(db: &Database, columns: &[Column<'_>]) -> Vec<usize> {
    let mut domains = Domains {
        leaders: (0..columns.len()).collect(),
        types: columns.iter().map(|column| column.declared).collect(),
    };
    let (mut of_word, mut of_type) = (vec![usize::MAX; db.size()], HashMap::new());
    let mut sets: BTreeMap<&[Element], Vec<usize>> = BTreeMap::new();
    for (at, column) in columns.iter().enumerate() {
        for &word in &column.words {
            let first = &mut of_word[word as usize];
            *first = at.min(*first);
            domains.unite(at, *first);
        }
        if let Some(name) = column.declared {
            domains.unite(at, *of_type.entry(name).or_insert(at));
        }
        let is_entity = column.relation.is_some_and(|it| it.name() == "entity");
        if is_entity && column.arity == 1 && columns[0].arity == 1 {
            domains.unite(at, 0);
        }
        if !column.numbers.is_empty() {
            sets.entry(&column.numbers).or_default().push(at);
        }
    }
    domains.link_numbers(db, columns, &Vec::from_iter(sets));
    (0..columns.len()).map(|at| domains.leader(at)).collect()
}

impl Domains<'_> {
    fn leader(&mut self, mut at: usize) -> usize {
        while self.leaders[at] != at {
            self.leaders[at] = self.leaders[self.leaders[at]];
            at = self.leaders[at];
        }
        at
    }

    fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.leaders[a.max(b)] = a.min(b);
        self.types[a.min(b)] = self.types[a].or(self.types[b]);
    }

    /// Unites two columns unless their declared types differ.
    fn link(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        if self.types[a].zip(self.types[b]).is_none_or(|(a, b)| a == b) {
            self.unite(a, b);
        }
    }

    /// `sets` has each set of numbers with its columns.
    fn link_numbers(
        &mut self,
        db: &Database,
        columns: &[Column<'_>],
        sets: &[(&[Element], Vec<usize>)],
    ) {
        let mut doubtful = Vec::new();
        let nearest = nearest(&Vec::from_iter(sets.iter().map(|it| it.0)));
        for ((own, places), nearest) in sets.iter().zip(nearest) {
            places.iter().for_each(|&at| self.link(places[0], at));
            let Some((other, others)) = nearest.map(|at| &sets[at]) else {
                continue;
            };
            let all = |test: fn(&Column<'_>) -> bool| places.iter().all(|&at| test(&columns[at]));
            // In a tree, each child of these subjects occurs once.
            let are_things = |&at: &usize| {
                let column = &columns[at];
                let is_child =
                    column.uses == column.distinct() && places.contains(&(at - column.position));
                column.position == 0 || is_child
            };
            // Things are often numbered by their label, so those with a property may be a run.
            let is_about_many = all(|it| it.is_subject() || it.relation.is_none())
                && places.iter().any(|&at| !is_successor(db, &columns[at]))
                && others.iter().any(are_things)
                && 3 * own.len() >= other.len();
            // A few numbers that come over and over, such as scores, are no choice from many things.
            let recurs =
                |column: &Column<'_>| column.position > 0 && column.uses >= OFTEN * own.len();
            let are_codes = own.len() <= SMALL
                && other.len() > SMALL.max(4 * own.len())
                && places.iter().any(|&at| recurs(&columns[at]));
            if all(|it| it.relation.is_none() && it.position == 0)
                || is_about_many
                || !are_codes && is_spread(db, own, other)
            {
                self.link(places[0], others[0]);
            } else if other.len() <= SMALL
                || others.iter().any(|&at| is_successor(db, &columns[at]))
            {
                doubtful.push((places[0], others[0]));
            }
        }
        // Scales join more freely, but not with the ids of the examples.
        let ids = Vec::from_iter(ids(columns).into_iter().map(|at| self.leader(at)));
        for (a, b) in doubtful {
            if [a, b].iter().all(|&at| !ids.contains(&self.leader(at))) {
                self.link(a, b);
            }
        }
    }
}

/// For each set: of those that are no smaller and have half of it, that which is most like it.
fn nearest(sets: &[&[Element]]) -> Vec<Option<usize>> {
    // Only sets that share a number are compared.
    let mut seekers: HashMap<Element, Vec<usize>> = HashMap::new();
    for (at, set) in sets.iter().enumerate() {
        probes(set).for_each(|&probe| seekers.entry(probe).or_default().push(at));
    }
    let (mut best, mut found) = (vec![None; sets.len()], vec![0; sets.len()]);
    for (other, set) in sets.iter().enumerate() {
        let mut met = Vec::new();
        for &at in set.iter().filter_map(|it| seekers.get(it)).flatten() {
            met.extend((found[at] == 0).then_some(at));
            found[at] += 1;
        }
        for at in met {
            let found = std::mem::take(&mut found[at]);
            let likeness = likeness(sets[at], set.len(), found).map(|it| (it, other));
            if (set.len(), other) > (sets[at].len(), at) && likeness > best[at] {
                best[at] = likeness;
            }
        }
    }
    best.into_iter().map(|it| Some(it?.1)).collect()
}

fn probes(set: &[Element]) -> impl ExactSizeIterator<Item = &Element> {
    set.iter().step_by(set.len().div_ceil(PROBES))
}

/// Whether a set of `len` members, among which so many probes of `own` are `found`, is close to
/// that, and their Jaccard index. There is none with under half of the probes.
fn likeness(own: &[Element], len: usize, found: usize) -> Option<(bool, f64)> {
    let share = found as f64 / probes(own).len() as f64;
    let common = share * own.len() as f64;
    let jaccard = common / ((own.len() + len) as f64 - common);
    (share >= 0.5).then_some((share >= 0.9 || jaccard >= 0.5, jaccard))
}

/// Whether `own` lies all over `other` and hardly beyond, as a random choice from it would and a
/// scale does not.
fn is_spread(db: &Database, own: &[Element], other: &[Element]) -> bool {
    let sorted = |elements: &[Element]| {
        let mut values = Vec::from_iter(elements.iter().map(|&element| db.number(element)));
        values.sort_unstable_by(f64::total_cmp);
        values
    };
    let (own, other) = (sorted(own), sorted(other));
    let middle = &own[own.len() / 10..own.len() - own.len() / 10];
    let rank = |value: f64| other.partition_point(|&it| it < value);
    let ranks = 1 + rank(middle[middle.len() - 1]) - rank(middle[0]);
    let (span, count) = (ranks as f64 / other.len() as f64, middle.len() as f64);
    let is_run = own.len() > 1 && rank(own[own.len() - 1]) < own.len();
    // The second is about the chance that so many random members lie so close.
    let is_wide = span >= 0.6 || !is_run && count * span.powf(count - 1.0) >= 0.01;
    is_wide
        && other[0] <= middle[0] + 1.0
        && middle[middle.len() - 1] - 1.0 <= other[other.len() - 1]
}

/// Whether the column is of a relation that counts on, such as `succ(1,2)`.
fn is_successor(db: &Database, column: &Column<'_>) -> bool {
    let relation = column.relation.filter(|it| it.arity() == 2);
    relation.is_some_and(|relation| {
        let step = |pair: &[Element]| (db.number(pair[1]) - db.number(pair[0])).abs();
        column.uses == column.distinct() && relation.tuples().iter().all(|it| step(it) == 1.0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_set_is_the_best_of_all_pairs() {
        let (mut rng, mut linked) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..100 {
            let set = |_| {
                let (end, sparse) = (rng.u32(1..200), rng.u8(1..4));
                Vec::from_iter((0..end).filter(|&it| it + 1 == end || rng.u8(..sparse) == 0))
            };
            let sets = Vec::from_iter((0..8).map(set));
            let found = nearest(&Vec::from_iter(sets.iter().map(Vec::as_slice)));
            for (at, own) in sets.iter().enumerate() {
                let larger = (0..sets.len()).filter(|&it| (sets[it].len(), it) > (own.len(), at));
                let rated = larger.filter_map(|other| {
                    let found = probes(own).filter(|it| sets[other].contains(it)).count();
                    Some((likeness(own, sets[other].len(), found)?, other))
                });
                let best = rated.max_by(|a, b| a.partial_cmp(b).unwrap());
                assert_eq!(found[at], best.map(|it| it.1));
                linked += usize::from(best.is_some());
            }
        }
        assert!(linked > 100, "{linked}");
    }
}
