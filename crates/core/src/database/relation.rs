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
        let index = self.0.indexes[position].get_or_init(|| Index::new(self.tuples(), position));
        index.get(element)
    }

    /// Whether `tuple` is one of the relation.
    pub fn contains(&self, tuple: &[Element]) -> bool {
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

/// Compressed sparse rows: the tuples of key `k` are `tuples[offsets[k]..offsets[k + 1]]`.
#[derive(Clone, Debug)]
struct Index {
    keys: Keys,
    offsets: Vec<u32>,
    tuples: Vec<u32>,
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
    fn new(tuples: &Tuples, position: usize) -> Self {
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
        let mut sorted = vec![0; tuples.len()];
        for (tuple, slot) in slot_of_each().enumerate() {
            sorted[offsets[slot + 1] as usize] = tuple as u32;
            offsets[slot + 1] += 1;
        }
        offsets.pop();
        Self {
            keys,
            offsets,
            tuples: sorted,
        }
    }

    #[inline]
    fn get(&self, element: Element) -> &[u32] {
        match self
            .keys
            .slot(element)
            .and_then(|slot| self.offsets.get(slot..slot + 2))
        {
            Some(&[start, end]) => &self.tuples[start as usize..end as usize],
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
                assert_eq!(
                    relation.matches(position, element),
                    scan.collect::<Vec<_>>()
                );
            }
        }
    }
}
