//! The connected part of a structure around each tuple: all that a game needs to see.

use std::sync::{Arc, OnceLock};

use hashbrown::HashSet;
use rayon::prelude::*;
use relsep_core::{Budget, Element, Stop, Structure};

use crate::cover::Graph;
use crate::numbering::{Numbering, set_of};

/// The most facts in all parts together. Only tuples that span components can get near it.
const MAX_FACTS: usize = 1 << 25;

/// A structure that tuples share, with its index for the tuned game.
pub(crate) struct Part {
    pub(crate) structure: Structure,
    graph: OnceLock<Graph>,
}

impl Part {
    pub(crate) fn new(structure: Structure) -> Arc<Self> {
        let graph = OnceLock::new();
        Arc::new(Self { structure, graph })
    }

    pub(crate) fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::new(&self.structure))
    }
}

/// A tuple in its part.
#[derive(Clone)]
pub(crate) struct Pointed {
    pub(crate) part: Arc<Part>,
    pub(crate) tuple: Vec<Element>,
}

impl Pointed {
    pub(crate) fn structure(&self) -> &Structure {
        &self.part.structure
    }

    /// What is connected to `tuple`, numbered nearest first, with the old name of each element.
    pub(crate) fn around(structure: &Structure, tuple: &[Element]) -> (Self, Vec<Element>) {
        let elements = structure.component(tuple);
        (Self::within(structure, &elements, tuple), elements)
    }

    /// What lies within `radius` of the tuple, numbered nearest first, if that is a small share.
    pub(crate) fn ball(&self, radius: u32) -> Option<Self> {
        let (structure, mut seen) = (self.structure(), HashSet::new());
        let mut elements = Vec::from_iter(self.tuple.iter().copied().filter(|&e| seen.insert(e)));
        let mut rim = 0;
        for _ in 0..radius {
            let end = elements.len();
            for at in rim..end {
                for (fact, _) in structure.occurrences(elements[at]) {
                    elements.extend(structure.fact(fact).1.iter().filter(|&&e| seen.insert(e)));
                }
                if elements.len() > structure.size() / 4 {
                    return None;
                }
            }
            rim = end;
        }
        Some(Self::within(structure, &elements, &self.tuple))
    }

    fn within(structure: &Structure, elements: &[Element], tuple: &[Element]) -> Self {
        let place = |element| elements.iter().take_while(|e| *e != element).count() as Element;
        Self {
            part: Part::new(structure.induced(elements)),
            tuple: tuple.iter().map(place).collect(),
        }
    }

    /// The number of distinct elements in a tuple that [`around`](Self::around) numbered.
    pub(crate) fn pins(&self) -> Element {
        self.tuple.iter().max().map_or(0, |last| last + 1)
    }
}

/// The distinct parts of some tuples, and the index of each tuple's.
pub(crate) fn distinct_parts<'a>(
    tuples: impl IntoIterator<Item = &'a Pointed>,
) -> (Vec<&'a Part>, Vec<usize>) {
    let (mut numbering, mut parts) = (Numbering::default(), Vec::new());
    let index = |pointed: &'a Pointed| {
        let index = numbering.of(Arc::as_ptr(&pointed.part)) as usize;
        if index == parts.len() {
            parts.push(&*pointed.part);
        }
        index
    };
    let indices = tuples.into_iter().map(index).collect();
    (parts, indices)
}

/// Each tuple in the union of its elements' components. Tuples with the same components share it.
pub(crate) fn split<'a>(
    structure: &Structure,
    tuples: impl Iterator<Item = &'a [Element]> + Clone,
    budget: &Budget,
) -> Result<Vec<Pointed>, Stop> {
    let mut home = vec![u32::MAX; structure.size()];
    let mut components = Vec::new();
    for &start in tuples.clone().flatten() {
        if home[start as usize] == u32::MAX {
            let elements = structure.component(&[start]);
            let index = components.len() as u32;
            elements.iter().for_each(|&e| home[e as usize] = index);
            components.push(elements);
        }
    }
    let mut unions = Numbering::default();
    let union = |tuple: &[Element]| unions.of(set_of(tuple.iter().map(|&e| home[e as usize])));
    let union_of: Vec<_> = tuples.clone().map(union).collect();
    let unions = unions.into_values();

    let weight = |&e: &Element| 1 + structure.occurrences(e).len();
    let weights: Vec<usize> = components
        .iter()
        .map(|c| c.iter().map(weight).sum())
        .collect();
    let total: usize = unions.iter().flatten().map(|&c| weights[c as usize]).sum();
    if total > MAX_FACTS.max(2 * weights.iter().sum::<usize>()) {
        return Err(Stop::Memory);
    }
    budget.spend(total as u64)?;

    let build = |union: &Vec<u32>| {
        let elements = set_of(union.iter().flat_map(|&c| &components[c as usize]).copied());
        (Part::new(structure.induced(&elements)), elements)
    };
    let parts: Vec<_> = unions.par_iter().map(build).collect();
    let place = |(tuple, union): (&[Element], u32)| {
        let (part, elements) = &parts[union as usize];
        Pointed {
            part: part.clone(),
            tuple: places(elements, tuple),
        }
    };
    Ok(tuples.zip(union_of).map(place).collect())
}

/// Where the elements of `tuple` stand in a sorted list that has them.
pub(crate) fn places(sorted: &[Element], tuple: &[Element]) -> Vec<Element> {
    let place = |element| sorted.partition_point(|other| other < element) as Element;
    tuple.iter().map(place).collect()
}
