//! Exact canonical forms, by individualisation and refinement.
//!
//! Elements that refinement singles out get their labels at once. The rest falls into parts that
//! are labelled one by one and then sorted, so trees and twins cost no search. Colours are hashes,
//! but they only steer the search: a form lists every fact.

use std::hash::{Hash, Hasher};

use hashbrown::HashMap;

use crate::{Budget, Element, Stop, Structure};

/// The deepest nesting of choices, which keeps the search within a thread's stack.
const MAX_DEPTH: usize = 1000;

const UNLABELLED: u32 = u32::MAX;

/// Equal for two structures with marked tuples exactly if they are isomorphic.
#[derive(Clone, Debug)]
pub struct CanonicalForm {
    code: Vec<u32>,
    order: Vec<Element>,
}

impl CanonicalForm {
    /// The elements in canonical order. Between equal forms, the map by place is an isomorphism.
    pub fn order(&self) -> &[Element] {
        &self.order
    }
}

impl PartialEq for CanonicalForm {
    fn eq(&self, other: &Self) -> bool {
        self.code == other.code
    }
}

impl Eq for CanonicalForm {}

impl PartialOrd for CanonicalForm {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for CanonicalForm {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.code.cmp(&other.code)
    }
}

impl Hash for CanonicalForm {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.code.hash(state);
    }
}

impl Structure {
    /// The canonical form of the structure with the elements of `tuple` marked in order.
    pub fn canonical_form(
        &self,
        tuple: &[Element],
        budget: &Budget,
    ) -> Result<CanonicalForm, Stop> {
        let mut labeller = Labeller::new(self, budget);
        let mut order = Vec::new();
        for &element in tuple {
            if labeller.labels[element as usize] == UNLABELLED {
                labeller.fix(element, order.len());
                order.push(element);
            }
        }
        let mut code = vec![self.size() as u32, tuple.len() as u32];
        code.extend(tuple.iter().map(|&e| labeller.labels[e as usize]));
        let elements = 0..self.size() as Element;
        let rest = elements.filter(|&e| labeller.labels[e as usize] == UNLABELLED);
        order.extend(labeller.order(rest.collect(), order.len(), Search::Full, 0)?);
        code.extend(labeller.code(&order, 0));
        Ok(CanonicalForm { code, order })
    }

    /// A colour for each element, which isomorphisms preserve: colour refinement, run until stable.
    /// Equal colours prove nothing, and the numbers may change between releases.
    pub fn colours(&self, budget: &Budget) -> Result<Vec<u64>, Stop> {
        let mut labeller = Labeller::new(self, budget);
        labeller.refine(&mut (0..self.size() as Element).collect::<Vec<_>>())?;
        Ok(labeller.colours)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Search {
    Full,
    /// Takes the first element at each choice. The order is not canonical, but two that give the
    /// same code reveal an automorphism for the price of one branch.
    FirstLeaf,
}

struct Labeller<'a> {
    structure: &'a Structure,
    budget: &'a Budget,
    colours: Vec<u64>,
    labels: Vec<u32>,
    seen: Vec<bool>,
}

fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd6e8_feb8_6659_fd93);
    product as u64 ^ (product >> 64) as u64
}

impl<'a> Labeller<'a> {
    fn new(structure: &'a Structure, budget: &'a Budget) -> Self {
        Self {
            structure,
            budget,
            colours: vec![0; structure.size()],
            labels: vec![UNLABELLED; structure.size()],
            seen: vec![false; structure.size()],
        }
    }

    fn fix(&mut self, element: Element, label: usize) {
        self.labels[element as usize] = label as u32;
        self.colours[element as usize] = mix(label as u64, u64::MAX);
    }

    /// Refines the colours of `elements` until stable. Returns those that are alone in their
    /// colour, in a canonical order, and leaves the others sorted by colour.
    fn refine(&mut self, elements: &mut Vec<Element>) -> Result<Vec<Element>, Stop> {
        let (mut alone, mut next, mut cells) = (Vec::new(), Vec::new(), 0);
        while !elements.is_empty() {
            let mut steps = 0;
            next.clear();
            for &element in elements.iter() {
                let places = self.structure.places(element);
                let around = places.iter().fold(0u64, |sum, place| {
                    let start = u64::from(place.symbol) << 32 | u64::from(place.position);
                    let args = self.structure.fact(place.fact as usize).1.iter();
                    let colour = |&e: &Element| self.colours[e as usize] ^ u64::from(e == element);
                    sum.wrapping_add(args.map(colour).fold(start, mix))
                });
                steps += 1 + places.len() as u64;
                next.push((mix(self.colours[element as usize], around), element));
            }
            self.budget.spend(steps)?;
            next.sort_unstable();
            elements.clear();
            let (before, mut shared) = (alone.len(), 0);
            for cell in next.chunk_by(|a, b| a.0 == b.0) {
                cell.iter().for_each(|&(c, e)| self.colours[e as usize] = c);
                if let [(_, element)] = cell {
                    alone.push(*element);
                } else {
                    elements.extend(cell.iter().map(|&(_, element)| element));
                    shared += 1;
                }
            }
            if shared + alone.len() - before <= cells {
                break;
            }
            cells = shared;
        }
        Ok(alone)
    }

    /// Orders unlabelled `elements`, whose other neighbours all have labels below `base`.
    fn order(
        &mut self,
        mut elements: Vec<Element>,
        base: usize,
        search: Search,
        depth: usize,
    ) -> Result<Vec<Element>, Stop> {
        if depth > MAX_DEPTH {
            return Err(Stop::Memory);
        }
        let colour = |&e: &Element| (e, self.colours[e as usize]);
        let saved: Vec<_> = elements.iter().map(colour).collect();
        let mut order = self.refine(&mut elements)?;
        for (place, &element) in order.iter().enumerate() {
            self.fix(element, base + place);
        }
        let base = base + order.len();
        let mut parts = Vec::new();
        for part in self.parts(&elements) {
            parts.push(self.choose(part, base, search, depth)?);
        }
        parts.sort_by(|a, b| a.0.cmp(&b.0));
        order.extend(parts.into_iter().flat_map(|(_, part)| part));
        for (element, colour) in saved {
            self.labels[element as usize] = UNLABELLED;
            self.colours[element as usize] = colour;
        }
        Ok(order)
    }

    /// The connected parts of the unlabelled `elements`.
    fn parts(&mut self, elements: &[Element]) -> Vec<Vec<Element>> {
        let mut parts = Vec::new();
        for &start in elements {
            if std::mem::replace(&mut self.seen[start as usize], true) {
                continue;
            }
            let (mut part, mut next) = (vec![start], 0);
            while let Some(&element) = part.get(next) {
                for (fact, _) in self.structure.occurrences(element) {
                    for &other in self.structure.fact(fact).1 {
                        if self.labels[other as usize] == UNLABELLED
                            && !std::mem::replace(&mut self.seen[other as usize], true)
                        {
                            part.push(other);
                        }
                    }
                }
                next += 1;
            }
            parts.push(part);
        }
        elements.iter().for_each(|&e| self.seen[e as usize] = false);
        parts
    }

    /// The least code of a connected part, with its order, over the choices of a first element.
    fn choose(
        &mut self,
        mut part: Vec<Element>,
        base: usize,
        search: Search,
        depth: usize,
    ) -> Result<(Vec<u32>, Vec<Element>), Stop> {
        part.sort_unstable_by_key(|&e| (self.colours[e as usize], e));
        let cells = part.chunk_by(|&a, &b| self.colours[a as usize] == self.colours[b as usize]);
        let cell = cells.min_by_key(|cell| cell.len()).unwrap_or_default();
        let mut best = self.branch(&part, cell[0], base, search, depth)?;
        if search == Search::FirstLeaf {
            return Ok(best);
        }
        let mut orbits = Orbits::default();
        let mut tried = vec![cell[0]];
        let mut leaves: HashMap<_, _> = [best.clone()].into();
        for &element in &cell[1..] {
            let known = |&other: &Element| orbits.find(other) == orbits.find(element);
            if tried.iter().any(known) || self.are_twins(cell[0], element) {
                continue;
            }
            // Each order begins with its choice, so an equal code maps a tried element to this one.
            let leaf = self.branch(&part, element, base, Search::FirstLeaf, depth)?;
            if let Some(same) = leaves.get(&leaf.0) {
                same.iter()
                    .zip(leaf.1)
                    .for_each(|(&a, b)| orbits.join(a, b));
                continue;
            }
            let least = self.branch(&part, element, base, Search::Full, depth)?;
            if let Some(same) = leaves.get(&least.0) {
                (same.iter().zip(&least.1)).for_each(|(&a, &b)| orbits.join(a, b));
            } else if least.0 < best.0 {
                best = least.clone();
            }
            leaves.extend([leaf, least]);
            tried.push(element);
        }
        Ok(best)
    }

    fn branch(
        &mut self,
        part: &[Element],
        first: Element,
        base: usize,
        search: Search,
        depth: usize,
    ) -> Result<(Vec<u32>, Vec<Element>), Stop> {
        let colour = self.colours[first as usize];
        self.fix(first, base);
        let rest = part.iter().copied().filter(|&e| e != first).collect();
        let mut order = vec![first];
        order.extend(self.order(rest, base + 1, search, depth + 1)?);
        self.colours[first as usize] = colour;
        Ok((self.code(&order, base), order))
    }

    /// Whether swapping the two, and nothing else, is an automorphism.
    fn are_twins(&self, a: Element, b: Element) -> bool {
        let swap = |&e: &Element| {
            [(a, b), (b, a)]
                .iter()
                .find(|s| s.0 == e)
                .map_or(e, |s| s.1)
        };
        let mut places = self
            .structure
            .places(a)
            .iter()
            .chain(self.structure.places(b));
        places.all(|place| {
            let (symbol, args) = self.structure.fact(place.fact as usize);
            let swapped: Vec<_> = args.iter().map(swap).collect();
            self.structure.contains(symbol, &swapped)
        })
    }

    /// The facts of the elements in `order`, labelled from `base` on. They end up unlabelled.
    fn code(&mut self, order: &[Element], base: usize) -> Vec<u32> {
        for (label, &element) in (base as u32..).zip(order) {
            self.labels[element as usize] = label;
        }
        let (mut code, mut words, mut facts) = (Vec::new(), Vec::new(), Vec::new());
        for &element in order {
            // Each fact is written once, under the argument with the greatest label.
            for (fact, position) in self.structure.occurrences(element) {
                let (symbol, args) = self.structure.fact(fact);
                let labels = args.iter().map(|&e| self.labels[e as usize]);
                if labels.clone().zip(0..).max().map(|(_, at)| at) == Some(position) {
                    let start = words.len();
                    words.extend([symbol, args.len() as u32].into_iter().chain(labels));
                    facts.push(start..words.len());
                }
            }
            facts.sort_unstable_by(|a, b| words[a.clone()].cmp(&words[b.clone()]));
            code.push(facts.len() as u32);
            facts.drain(..).for_each(|at| code.extend(&words[at]));
            words.clear();
        }
        order
            .iter()
            .for_each(|&e| self.labels[e as usize] = UNLABELLED);
        code
    }
}

/// The orbits of the automorphisms found so far, as a union-find forest.
#[derive(Default)]
struct Orbits(HashMap<Element, Element>);

impl Orbits {
    fn find(&mut self, element: Element) -> Element {
        let mut root = element;
        while let Some(&parent) = self.0.get(&root) {
            root = parent;
        }
        if root != element {
            self.0.insert(element, root);
        }
        root
    }

    fn join(&mut self, a: Element, b: Element) {
        let (a, b) = (self.find(a), self.find(b));
        if a != b {
            self.0.insert(a.max(b), a.min(b));
        }
    }
}
