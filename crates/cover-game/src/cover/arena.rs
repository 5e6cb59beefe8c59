//! Spoiler's side of the cover game: the sets that he can pebble, and where they overlap.

use hashbrown::HashMap;
use relsep_core::{Budget, Element, Stop};

use super::pins::pinned_facts;
use crate::numbering::{Numbering, is_within, set_of};
use crate::parts::Pointed;

/// The most bags that unions of facts may make.
const MAX_BAGS: usize = 1 << 18;

/// A set of unpinned elements that at most k facts cover.
pub(crate) struct Bag {
    pub(crate) elements: Vec<Element>,
    /// The facts within it and the pins, ordered so that each shares what it can with earlier ones.
    pub(super) facts: Vec<usize>,
    pub(super) links: Vec<usize>,
    /// Whether Spoiler may begin here.
    pub(super) opening: bool,
}

/// A bag with one of its overlaps: the pebbles that stay while Spoiler moves to another bag.
pub(super) struct Link {
    pub(super) bag: usize,
    pub(super) overlap: usize,
    /// Where the elements of the overlap stand in the bag.
    pub(super) places: Vec<usize>,
}

pub(crate) struct Arena {
    pub(super) source: Pointed,
    pub(super) pinned: Vec<usize>,
    pub(crate) bags: Vec<Bag>,
    pub(super) links: Vec<Link>,
    /// The links of each overlap.
    pub(super) overlaps: Vec<Vec<usize>>,
}

/// The facts with each set of unpinned elements.
struct Guarded {
    sets: Vec<Vec<Element>>,
    facts: Vec<Vec<usize>>,
}

impl Guarded {
    fn new(source: &Pointed) -> Self {
        let (mut sets, mut facts) = (Numbering::default(), Vec::<Vec<usize>>::new());
        for (fact, (_, args)) in source.structure().facts().enumerate() {
            let set = set_of(args.iter().copied().filter(|&e| e >= source.pins()));
            if !set.is_empty() {
                let index = sets.of(set) as usize;
                facts.resize_with(sets.len(), Vec::new);
                facts[index].push(fact);
            }
        }
        let sets = sets.into_values();
        Self { sets, facts }
    }

    /// The unions of k of the maximal sets.
    fn unions(&self, k: usize, size: usize, budget: &Budget) -> Result<Vec<Vec<Element>>, Stop> {
        let holders = holders(&self.sets, size);
        let is_maximal = |set: &&Vec<Element>| {
            let others = holders[set[0] as usize].iter().map(|&i| &self.sets[i]);
            !others
                .into_iter()
                .any(|other| other.len() > set.len() && is_within(set, other))
        };
        let maximal: Vec<_> = self.sets.iter().filter(is_maximal).collect();
        if maximal.len() <= k {
            let all = set_of(maximal.into_iter().flatten().copied());
            return Ok(Vec::from_iter((!all.is_empty()).then_some(all)));
        }
        let mut unions = vec![Vec::new()];
        for _ in 0..k {
            let mut larger = Numbering::default();
            for union in &unions {
                budget.spend(maximal.len() as u64)?;
                let before = maximal.iter().filter(|set| !is_within(set, union));
                let mut grown = before
                    .map(|set| set_of(union.iter().chain(*set).copied()))
                    .peekable();
                if grown.peek().is_none() {
                    return Ok(vec![union.clone()]);
                }
                grown.for_each(|union| _ = larger.of(union));
                if larger.len() > MAX_BAGS {
                    return Err(Stop::Memory);
                }
            }
            unions = larger.into_values();
        }
        Ok(unions)
    }
}

/// For each element, the indices of the sets that have it.
fn holders(sets: &[Vec<Element>], size: usize) -> Vec<Vec<usize>> {
    let mut holders = vec![Vec::new(); size];
    for (index, set) in sets.iter().enumerate() {
        set.iter().for_each(|&e| holders[e as usize].push(index));
    }
    holders
}

fn pairs(set: &[Element]) -> impl Iterator<Item = (Element, Element)> {
    (0..set.len()).flat_map(move |j| (0..j).map(move |i| (set[i], set[j])))
}

impl Arena {
    /// The arena of the k-cover game. For k = 1 Spoiler begins beside the tuple, so that a win in few
    /// rounds is a small connected query.
    pub(crate) fn new(source: &Pointed, k: usize, budget: &Budget) -> Result<Self, Stop> {
        let guarded = Guarded::new(source);
        if k > 1 {
            let unions = guarded.unions(k, source.structure().size(), budget)?;
            return Self::build(source, &guarded, unions, budget);
        }
        let mut arena = Self::build(source, &guarded, guarded.sets.clone(), budget)?;
        let has_pin = |&fact: &usize| {
            source
                .structure()
                .fact(fact)
                .1
                .iter()
                .any(|&e| e < source.pins())
        };
        for (bag, facts) in arena.bags.iter_mut().zip(&guarded.facts) {
            bag.opening = facts.iter().any(has_pin);
        }
        Ok(arena)
    }

    /// The arena of the k-cover game on a source that need not be connected.
    pub(crate) fn anywhere(source: &Pointed, k: usize, budget: &Budget) -> Result<Self, Stop> {
        let mut arena = Self::new(source, k, budget)?;
        arena.bags.iter_mut().for_each(|bag| bag.opening = true);
        Ok(arena)
    }

    /// The arena in which Spoiler may pebble just these sets, each a union of facts.
    pub(crate) fn with_bags(
        source: &Pointed,
        bags: Vec<Vec<Element>>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        Self::build(source, &Guarded::new(source), bags, budget)
    }

    fn build(
        source: &Pointed,
        guarded: &Guarded,
        sets: Vec<Vec<Element>>,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let structure = source.structure();
        // Each guarded set is filed under its rarest element, so that a hub is never scanned.
        let mut filed = vec![Vec::new(); structure.size()];
        for (index, set) in guarded.sets.iter().enumerate() {
            let rarest = set.iter().min_by_key(|&&e| structure.occurrences(e).len());
            rarest
                .into_iter()
                .for_each(|&e| filed[e as usize].push(index));
        }
        let holders = holders(&sets, structure.size());
        let mut sharing: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, set) in sets.iter().enumerate() {
            pairs(set).for_each(|pair| sharing.entry(pair).or_default().push(index));
        }

        let (mut bags, mut links, mut numbering) = (Vec::new(), Vec::new(), Numbering::default());
        for (bag, set) in sets.iter().enumerate() {
            let inside = set.iter().flat_map(|&e| &filed[e as usize]);
            let inside = inside.filter(|&&index| is_within(&guarded.sets[index], set));
            let facts = inside
                .flat_map(|&index| &guarded.facts[index])
                .copied()
                .collect();

            let others = set_of(pairs(set).flat_map(|pair| &sharing[&pair]).copied());
            budget.spend(((1 + others.len()) * set.len()) as u64)?;
            let common = |&other: &usize| {
                let shared = |&place: &usize| sets[other].binary_search(&set[place]).is_ok();
                (0..set.len()).filter(shared).collect::<Vec<_>>()
            };
            let single = (0..set.len()).filter(|&place| holders[set[place] as usize].len() > 1);
            let larger = others.iter().filter(|&&other| other != bag).map(common);
            let first = links.len();
            for places in set_of(single.map(|place| vec![place]).chain(larger)) {
                let elements: Vec<_> = places.iter().map(|&place| set[place]).collect();
                let overlap = numbering.of(elements) as usize;
                links.push(Link {
                    bag,
                    overlap,
                    places,
                });
            }
            bags.push(Bag {
                elements: set.clone(),
                facts: join_order(source, facts),
                links: (first..links.len()).collect(),
                opening: true,
            });
        }
        let mut overlaps = vec![Vec::new(); numbering.len()];
        (0..links.len()).for_each(|link| overlaps[links[link].overlap].push(link));
        Ok(Self {
            source: source.clone(),
            pinned: pinned_facts(source),
            bags,
            links,
            overlaps,
        })
    }
}

/// Orders facts for a join: tests as soon as they can be made, and else a fact that an index serves.
fn join_order(source: &Pointed, mut facts: Vec<usize>) -> Vec<usize> {
    let args = |fact: usize| source.structure().fact(fact).1;
    let (mut order, mut bound) = (Vec::new(), Vec::from_iter(0..source.pins()));
    let promise = |fact: usize, bound: &[Element]| {
        let known = args(fact).iter().filter(|e| bound.contains(e));
        (known.max().copied(), args(fact).len())
    };
    while let Some(&next) = facts.iter().max_by_key(|&&fact| promise(fact, &bound)) {
        bound.extend(args(next));
        order.push(next);
        let tests = facts.extract_if(.., |fact| args(*fact).iter().all(|e| bound.contains(e)));
        order.extend(tests.filter(|&fact| fact != next));
    }
    order
}
