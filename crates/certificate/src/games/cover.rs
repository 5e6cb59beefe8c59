//! The existential k-cover game, straight from its definition.
//!
//! Duplicator wins if each set that k facts cover has answers, all of them partial homomorphisms,
//! and any two sets have the same answers on what they share.

use hashbrown::{HashMap, HashSet};
use relsep_core::{Budget, Element, Stop};

use super::{Fact, sorted};
use crate::checker::Checker;
use crate::evaluate::Flat;

/// The most sets, and the most answers, that one game may hold.
const MAX_HELD: usize = 1 << 22;

/// Some elements of the source, and the images that Duplicator may give them.
type Bag = (Vec<Element>, Vec<Vec<Element>>);

type Map = HashMap<Element, Element>;

/// Spoiler's side.
struct Source<'a> {
    /// The facts that begin with each element.
    starting: HashMap<Element, Vec<Fact<'a>>>,
    pins: Map,
    /// The unions of k facts, less the pinned elements.
    sets: Vec<Vec<Element>>,
}

impl<'a> Source<'a> {
    /// None if `from` repeats an element where `to` does not.
    fn new(
        facts: &[Fact<'a>],
        k: usize,
        from: &[Element],
        to: &[Element],
        budget: &Budget,
    ) -> Result<Option<Self>, Stop> {
        let pins: Map = from.iter().copied().zip(to.iter().copied()).collect();
        let mut starting: HashMap<_, Vec<_>> = HashMap::new();
        facts
            .iter()
            .for_each(|fact| starting.entry(fact.1[0]).or_default().push(*fact));
        let unpinned =
            |fact: &Fact| sorted(fact.1.iter().copied().filter(|e| !pins.contains_key(e)));
        let single = sorted(facts.iter().map(unpinned));
        let mut sets = single.clone();
        for _ in 1..k {
            if sets.len() * single.len() > MAX_HELD {
                return Err(Stop::Memory);
            }
            budget.spend(20 * (sets.len() * single.len()) as u64)?;
            let unions = sets
                .iter()
                .flat_map(|a| single.iter().map(move |b| sorted([&a[..], b].concat())));
            sets = sorted(unions);
        }
        sets.retain(|set| !set.is_empty());
        let is_function = from.iter().zip(to).all(|(pin, image)| pins[pin] == *image);
        Ok(is_function.then_some(Self {
            starting,
            pins,
            sets,
        }))
    }

    /// The facts among `elements` and the pins.
    fn within(&self, elements: &[Element]) -> Vec<Fact<'a>> {
        let is_in = |e: &Element| elements.contains(e) || self.pins.contains_key(e);
        let near = elements
            .iter()
            .chain(self.pins.keys())
            .filter_map(|e| self.starting.get(e));
        sorted(
            near.flatten()
                .copied()
                .filter(|fact| fact.1.iter().all(is_in)),
        )
    }
}

impl Checker<'_> {
    /// Whether `bags` is a winning strategy on the component of `from`.
    pub(super) fn is_strategy(
        &self,
        bags: &[Bag],
        k: usize,
        from: &[Element],
        to: &[Element],
    ) -> Result<bool, Stop> {
        let Some(source) = Source::new(&self.component(from)?.1, k, from, to, self.budget)? else {
            return Ok(false);
        };
        for (elements, answers) in bags {
            let facts = source.within(elements);
            self.budget
                .spend((20 * answers.len() * (1 + facts.len())) as u64)?;
            let is_right = |answer: &Vec<Element>| {
                let mut map = source.pins.clone();
                map.extend(elements.iter().copied().zip(answer.iter().copied()));
                answer.len() == elements.len()
                    && map.len() == source.pins.len() + elements.len()
                    && self.keeps(&facts, &map)
            };
            if answers.is_empty() || !answers.iter().all(is_right) {
                return Ok(false);
            }
        }
        let holders = holders(bags);
        let is_in_a_bag = |set: &Vec<Element>| {
            let mut near = holders.get(&set[0]).into_iter().flatten();
            near.any(|&bag| set.iter().all(|e| bags[bag].0.contains(e)))
        };
        Ok(self.keeps(&source.within(&[]), &source.pins)
            && source.sets.iter().all(is_in_a_bag)
            && !self.prune(&mut bags.to_vec())?)
    }

    /// Whether Duplicator wins the k-cover game from `query` to `tuple`, within its component.
    pub(crate) fn cover_game(
        &self,
        query: &Flat,
        tuple: &[Element],
        k: usize,
    ) -> Result<bool, Stop> {
        let elements = |vars: &[usize]| Vec::from_iter(vars.iter().map(|&var| var as Element));
        let atoms: Vec<_> = query
            .atoms
            .iter()
            .map(|(relation, vars)| (*relation, elements(vars)))
            .collect();
        let facts: Vec<Fact> = atoms
            .iter()
            .map(|(relation, args)| (*relation, &args[..]))
            .collect();
        let (target, mut bags) = (self.component(tuple)?.0, Vec::<Bag>::new());
        let mut values: HashMap<Element, Vec<Element>> = HashMap::new();
        // An answer that loses with fewer facts loses with more, so the cheaper games go first.
        for k in 1..=k.min(facts.len().max(1)) {
            let Some(source) = Source::new(&facts, k, &elements(&query.head), tuple, self.budget)?
            else {
                return Ok(false);
            };
            let mut held = 0;
            bags.clear();
            for set in &source.sets {
                let answers = self.answers(&source, set, |e| values.get(&e).unwrap_or(&target))?;
                held += answers.len();
                if held > MAX_HELD {
                    return Err(Stop::Memory);
                }
                bags.push((set.clone(), answers));
            }
            while self.prune(&mut bags)? {}
            if bags.iter().any(|bag| bag.1.is_empty())
                || !self.keeps(&source.within(&[]), &source.pins)
            {
                return Ok(false);
            }
            for (elements, answers) in &bags {
                let images = |(at, &e): (usize, &Element)| {
                    (e, sorted(answers.iter().map(|answer| answer[at])))
                };
                values.extend(elements.iter().enumerate().map(images));
            }
        }
        Ok(true)
    }

    /// The partial homomorphisms on `set` that give each element one of its `values`.
    fn answers<'v>(
        &self,
        source: &Source,
        set: &[Element],
        values: impl Fn(Element) -> &'v Vec<Element>,
    ) -> Result<Vec<Vec<Element>>, Stop> {
        let mut answers = vec![Vec::new()];
        for (done, &element) in set.iter().enumerate() {
            let (facts, mut map) = (source.within(&set[..=done]), source.pins.clone());
            for answer in std::mem::take(&mut answers) {
                self.budget.spend(20 * values(element).len() as u64)?;
                map.extend(set.iter().copied().zip(answer.iter().copied()));
                for &value in values(element) {
                    map.insert(element, value);
                    answers.extend(
                        self.keeps(&facts, &map)
                            .then(|| [&answer[..], &[value]].concat()),
                    );
                }
                if answers.len() > MAX_HELD {
                    return Err(Stop::Memory);
                }
            }
        }
        Ok(answers)
    }

    fn keeps(&self, facts: &[Fact], map: &Map) -> bool {
        facts.iter().all(|(relation, args)| {
            self.db.relations()[*relation].contains(&Vec::from_iter(args.iter().map(|e| map[e])))
        })
    }

    /// Drops each answer that an overlapping bag has no match for. True if there was one.
    fn prune(&self, bags: &mut [Bag]) -> Result<bool, Stop> {
        let holders = holders(bags);
        let mut sharing: HashMap<Vec<Element>, Vec<usize>> = HashMap::new();
        for (bag, (elements, _)) in bags.iter().enumerate() {
            let others = sorted(elements.iter().flat_map(|e| &holders[e]));
            self.budget.spend(20 * others.len() as u64)?;
            let shared = |&other: &usize| {
                sorted(
                    elements
                        .iter()
                        .copied()
                        .filter(|e| bags[other].0.contains(e)),
                )
            };
            for overlap in sorted(
                others
                    .into_iter()
                    .filter(|&&other| other != bag)
                    .map(shared),
            ) {
                sharing.entry(overlap).or_default().push(bag);
            }
        }
        let mut changed = false;
        for (overlap, members) in sorted(sharing) {
            let project = |elements: &[Element], answer: &[Element]| -> Vec<Element> {
                let place = |e: &Element| elements.iter().position(|other| other == e);
                overlap
                    .iter()
                    .filter_map(place)
                    .map(|at| answer[at])
                    .collect()
            };
            let seen = |&bag: &usize| -> HashSet<_> {
                bags[bag]
                    .1
                    .iter()
                    .map(|it| project(&bags[bag].0, it))
                    .collect()
            };
            let common = members
                .iter()
                .map(seen)
                .reduce(|a, b| &a & &b)
                .unwrap_or_default();
            for bag in members {
                let (elements, answers) = &mut bags[bag];
                self.budget.spend(40 * answers.len() as u64)?;
                changed |= answers
                    .extract_if(.., |it| !common.contains(&project(elements, it)))
                    .count()
                    > 0;
            }
        }
        Ok(changed)
    }
}

/// The bags that have each element.
fn holders(bags: &[Bag]) -> HashMap<Element, Vec<usize>> {
    let mut holders: HashMap<_, Vec<_>> = HashMap::new();
    for (bag, (elements, _)) in bags.iter().enumerate() {
        elements
            .iter()
            .for_each(|&e| holders.entry(e).or_default().push(bag));
    }
    holders
}
