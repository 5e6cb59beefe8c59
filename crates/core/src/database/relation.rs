//! A sorted set of tuples with an index on each position.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use multiversion::multiversion;
use rayon::prelude::*;

use crate::{BitSet, Condition, Element, Tuples};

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
        self.by_neighbour(position).get(element)
    }

    #[inline]
    fn by_neighbour(&self, position: usize) -> &Index {
        let new = || Index::new(self.tuples(), position, |_, pair| pair[1 - position]);
        self.0.neighbours[position].get_or_init(new)
    }

    /// Adds the [neighbours](Self::neighbours) of the `starts` to `reached`.
    pub(crate) fn reach(&self, position: usize, starts: &BitSet, reached: &mut BitSet) {
        let index = self.by_neighbour(position);
        match index.first_of_all {
            // The neighbours of consecutive elements are then consecutive too.
            Some(first) => starts.runs().for_each(|run| {
                let entries = index.span(run.start as Element..run.end as Element);
                reached.insert_range(first + entries.start..first + entries.end);
            }),
            None => {
                let lists = starts.iter().map(|start| index.get(start as Element));
                lists.for_each(|list| list.iter().for_each(|&it| reached.insert(it as usize)));
            }
        }
    }

    /// The counting semi-join: keeps the `starts` that have so many [neighbours](Self::neighbours)
    /// in `open`.
    pub(crate) fn keep_counted(
        &self,
        position: usize,
        starts: &mut BitSet,
        open: &BitSet,
        counts: Range<usize>,
    ) {
        keep_counted(self.by_neighbour(position), starts, open, counts);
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

#[multiversion(targets("x86_64+popcnt+bmi1+bmi2"))]
fn keep_counted(index: &Index, starts: &mut BitSet, open: &BitSet, counts: Range<usize>) {
    match index.first_of_all {
        Some(first) => starts.retain(|start| {
            let entries = index.range(start as Element);
            counts.contains(&open.count_within(first + entries.start..first + entries.end))
        }),
        None => {
            starts.retain(|start| counts.contains(&open.count_among(index.get(start as Element))))
        }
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
    /// The first entry, if the others count up from it, as children do that are grouped by parent.
    first_of_all: Option<usize>,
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
        let counts_up = entries.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        Self {
            first_of_all: entries
                .first()
                .filter(|_| counts_up)
                .map(|&first| first as usize),
            keys,
            offsets,
            entries,
        }
    }

    #[inline]
    fn get(&self, element: Element) -> &[u32] {
        &self.entries[self.range(element)]
    }

    /// Where the entries of an element are.
    #[inline]
    fn range(&self, element: Element) -> Range<usize> {
        let ends = self
            .keys
            .slot(element)
            .and_then(|slot| self.offsets.get(slot..slot + 2));
        match ends {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    /// The same for several.
    fn span(&self, elements: Range<Element>) -> Range<usize> {
        let offset = |element: Element| {
            let before = match &self.keys {
                Keys::From(first) => element.saturating_sub(*first) as usize,
                Keys::Listed(keys) => keys.partition_point(|&key| key < element),
            };
            self.offsets[before.min(self.offsets.len() - 1)] as usize
        };
        offset(elements.start)..offset(elements.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn semi_joins_agree_with_a_scan() {
        let mut rng = fastrand::Rng::with_seed(3);
        for case in 0..400 {
            let (len, parents, spread) = (rng.u32(..300), rng.u32(1..20), [1, 2, 150][case % 3]);
            let mut owners = Vec::from_iter((0..len).map(|_| 3 + rng.u32(..parents) * spread));
            if case % 2 == 0 {
                owners.sort_unstable();
            }
            let pairs = Vec::from_iter((3000 + rng.u32(..70)..).zip(owners).map(<[u32; 2]>::from));
            let relation = Relation::new("r", Tuples::new(2, pairs.concat()));
            let [starts, open] = [(); 2].map(|()| {
                let share = rng.f32() * 1.2;
                BitSet::from_fn(3400, |_| rng.f32() < share)
            });
            let children = |parent: usize| {
                let own = pairs.iter().filter(move |pair| pair[1] as usize == parent);
                own.map(|pair| pair[0] as usize)
            };
            let mut reached = BitSet::empty(3400);
            relation.reach(1, &starts, &mut reached);
            let owned = pairs
                .iter()
                .filter(|pair| starts.contains(pair[1] as usize));
            assert_eq!(
                reached,
                BitSet::from_members(3400, owned.map(|pair| pair[0] as usize))
            );

            let (mut kept, counts) = (starts.clone(), rng.usize(..8)..rng.usize(4..40));
            relation.keep_counted(1, &mut kept, &open, counts.clone());
            for parent in (0..3 + parents * spread)
                .step_by(1 + spread as usize / 3)
                .map(|it| it as usize)
                .chain(pairs.iter().map(|pair| pair[1] as usize))
            {
                let count = children(parent)
                    .filter(|&child| open.contains(child))
                    .count();
                assert_eq!(
                    kept.contains(parent),
                    starts.contains(parent) && counts.contains(&count)
                );
            }
        }
    }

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
