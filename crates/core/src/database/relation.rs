//! A sorted set of tuples with an index on each position.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::{Condition, Element, Tuples};

/// A named set of tuples, sorted, with an index for each position that is built on first use.
///
/// Clones share the tuples and indexes.
#[derive(Clone, Debug)]
pub struct Relation(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    name: String,
    tuples: Tuples,
    indexes: Vec<OnceLock<Index>>,
    /// For each position of pairs, the other elements themselves: children grouped by parent.
    neighbours: [OnceLock<Index>; 2],
    condition: Option<Condition>,
}

impl Relation {
    /// The relation with these tuples, in any order and with repeats.
    pub fn new(name: impl Into<String>, tuples: Tuples) -> Self {
        Self::build(name.into(), tuples, None)
    }

    pub(super) fn of_condition(condition: Condition, members: Vec<Element>) -> Self {
        Self::build(
            condition.to_string(),
            Tuples::new(1, members),
            Some(condition),
        )
    }

    fn build(name: String, mut tuples: Tuples, condition: Option<Condition>) -> Self {
        if !is_sorted(&tuples) {
            tuples = sorted(&tuples);
        }
        let indexes = vec![OnceLock::new(); tuples.arity()];
        Self(Arc::new(Shared {
            name,
            tuples,
            indexes,
            neighbours: Default::default(),
            condition,
        }))
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The length of each tuple.
    pub fn arity(&self) -> usize {
        self.0.tuples.arity()
    }

    /// The tuples, in lexicographic order.
    #[inline]
    pub fn tuples(&self) -> &Tuples {
        &self.0.tuples
    }

    /// The condition on an attribute that this unary relation was made from, if any.
    pub fn condition(&self) -> Option<&Condition> {
        self.0.condition.as_ref()
    }

    /// The indices in [`tuples`](Self::tuples) of those with `element` at `position`, rising.
    #[inline]
    pub fn matches(&self, position: usize, element: Element) -> &[u32] {
        let new = || Index::new(self.tuples(), position, |at, _| at);
        self.0.indexes[position].get_or_init(new).get(element)
    }

    /// In a relation of pairs, the other element of each with `element` at `position`, rising.
    #[inline]
    pub(crate) fn neighbours(&self, position: usize, element: Element) -> &[Element] {
        let new = || Index::new(self.tuples(), position, |_, pair| pair[1 - position]);
        self.0.neighbours[position].get_or_init(new).get(element)
    }

    /// The number of tuples with `element` at `position`.
    #[inline]
    pub fn degree(&self, position: usize, element: Element) -> usize {
        match self.arity() {
            2 => self.neighbours(position, element).len(),
            _ => self.matches(position, element).len(),
        }
    }

    /// Calls `visit` with each tuple that has `element` at `position`, in order.
    #[inline]
    pub fn follow(&self, position: usize, element: Element, mut visit: impl FnMut(&[Element])) {
        if self.arity() == 2 {
            for &other in self.neighbours(position, element) {
                visit(&[[element, other], [other, element]][position]);
            }
        } else {
            for &index in self.matches(position, element) {
                visit(self.tuples().get(index as usize));
            }
        }
    }

    /// Whether `tuple` is one of the relation.
    pub fn contains(&self, tuple: &[Element]) -> bool {
        if let (&[first, second], 2) = (tuple, self.arity()) {
            return self.neighbours(0, first).binary_search(&second).is_ok();
        }
        let same_start = self.matches(0, tuple[0]);
        same_start
            .binary_search_by_key(&tuple, |&i| self.tuples().get(i as usize))
            .is_ok()
    }
}

/// A pair is compared several times faster as one number.
fn packed(pair: &[Element]) -> u64 {
    u64::from(pair[0]) << 32 | u64::from(pair[1])
}

fn is_sorted(tuples: &Tuples) -> bool {
    match tuples.arity() {
        2 => tuples.iter().map(packed).is_sorted_by(|a, b| a < b),
        _ => tuples.iter().is_sorted_by(|a, b| a[0] < b[0] || a < b),
    }
}

/// The tuples in order, without repeats.
fn sorted(tuples: &Tuples) -> Tuples {
    if tuples.arity() == 2 {
        let mut pairs: Vec<u64> = tuples.iter().map(packed).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let unpacked = |&pair: &u64| [(pair >> 32) as Element, pair as Element];
        return Tuples::new(2, pairs.iter().flat_map(unpacked).collect());
    }
    let mut order: Vec<u32> = (0..tuples.len() as u32).collect();
    order.par_sort_unstable_by_key(|&i| tuples.get(i as usize));
    order.dedup_by_key(|i| tuples.get(*i as usize));
    tuples.select(order.iter().map(|&i| i as usize))
}

/// Compressed sparse rows: the entries of key `k` are `entries[offsets[k]..offsets[k + 1]]`.
#[derive(Clone, Debug)]
struct Index {
    keys: Keys,
    offsets: Vec<u32>,
    entries: Vec<u32>,
}

#[derive(Clone, Debug)]
enum Keys {
    /// Every element from this one on has a slot.
    From(Element),
    /// Only these have, so that many small relations over a large universe stay small.
    Listed(Vec<Element>),
}

impl Keys {
    #[inline]
    fn slot(&self, element: Element) -> Option<usize> {
        match self {
            Self::From(first) => element.checked_sub(*first).map(|slot| slot as usize),
            Self::Listed(elements) => elements.binary_search(&element).ok(),
        }
    }
}

impl Index {
    /// `entry` says what is stored of a tuple, given its index too.
    fn new(tuples: &Tuples, position: usize, entry: impl Fn(u32, &[Element]) -> u32) -> Self {
        let column = || tuples.iter().map(|tuple| tuple[position]);
        let first = column().min().unwrap_or(0);
        let span = column().max().map_or(0, |last| (last - first) as usize + 1);
        let (keys, slots) = if span <= 32 * tuples.len() {
            (Keys::From(first), span)
        } else {
            let mut elements: Vec<Element> = column().collect();
            elements.sort_unstable();
            elements.dedup();
            let slots = elements.len();
            (Keys::Listed(elements), slots)
        };
        let slot_of_each = || column().filter_map(|element| keys.slot(element));
        let mut offsets = vec![0u32; slots + 2];
        slot_of_each().for_each(|slot| offsets[slot + 2] += 1);
        (2..offsets.len()).for_each(|slot| offsets[slot] += offsets[slot - 1]);
        let mut entries = vec![0; tuples.len()];
        for ((at, tuple), slot) in (0..).zip(tuples.iter()).zip(slot_of_each()) {
            entries[offsets[slot + 1] as usize] = entry(at, tuple);
            offsets[slot + 1] += 1;
        }
        offsets.pop();
        Self {
            keys,
            offsets,
            entries,
        }
    }

    #[inline]
    fn get(&self, element: Element) -> &[u32] {
        match self
            .keys
            .slot(element)
            .and_then(|slot| self.offsets.get(slot..slot + 2))
        {
            Some(&[start, end]) => &self.entries[start as usize..end as usize],
            _ => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indexes_agree_with_a_scan() {
        let mut rng = fastrand::Rng::with_seed(2);
        for (arity, tuples, spread) in [(3, 0, 1), (3, 40, 1), (3, 40, 1000), (2, 40, 1)] {
            let elements = (0..tuples * arity).map(|_| 5 + rng.u32(..6) * spread);
            let given = Tuples::new(arity, elements.collect());
            let relation = Relation::new("r", given.clone());
            assert!(given.iter().all(|tuple| relation.contains(tuple)));
            assert!(!relation.contains(&[5, 4, 4][..arity]));
            let distinct = std::collections::BTreeSet::from_iter(given.iter());
            assert!(relation.tuples().iter().eq(distinct));
            for (position, element) in (0..arity).flat_map(|p| (0..6000).map(move |e| (p, e))) {
                let scan = (0u32..).zip(relation.tuples().iter());
                let scan = scan
                    .filter(|(_, tuple)| tuple[position] == element)
                    .map(|(i, _)| i);
                let (scan, mut followed) = (Vec::from_iter(scan), Vec::new());
                assert_eq!(relation.matches(position, element), scan);
                assert_eq!(relation.degree(position, element), scan.len());
                relation.follow(position, element, |tuple| followed.push(tuple.to_vec()));
                let tuples = scan.iter().map(|&at| relation.tuples().get(at as usize));
                assert!(tuples.eq(&followed));
            }
        }
    }
}
