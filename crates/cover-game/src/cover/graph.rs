//! A structure of arity at most 2 as a labelled graph.

use relsep_core::{Element, Structure};

use crate::numbering::{Numbering, set_of};

/// All the facts from one element to another: each symbol with the position of the first.
pub(super) type Label = Vec<(u32, usize)>;

/// Calls `visit` with each element that has a binary fact with `element`, and the label from there.
pub(super) fn arrivals(
    structure: &Structure,
    element: Element,
    mut visit: impl FnMut(Element, &[(u32, usize)]),
) {
    let binary = structure
        .occurrences(element)
        .filter_map(|(fact, position)| {
            let (symbol, args) = structure.fact(fact);
            (args.len() == 2).then(|| (args[1 - position], (symbol, 1 - position)))
        });
    let mut label = Vec::new();
    for same in set_of(binary).chunk_by(|a, b| a.0 == b.0) {
        label.clear();
        label.extend(same.iter().map(|&(_, key)| key));
        visit(same[0].0, &label);
    }
}

/// The symbols of the facts that are about `element` alone.
pub(super) fn marks(structure: &Structure, element: Element) -> Vec<u32> {
    let facts = structure
        .occurrences(element)
        .map(|(fact, _)| structure.fact(fact));
    let own = facts.filter(|(_, args)| args.iter().all(|&e| e == element));
    set_of(own.map(|(symbol, _)| symbol))
}

/// Duplicator's side.
pub(crate) struct Graph {
    pub(super) size: usize,
    pub(super) labels: Vec<Label>,
    /// The arcs into element `e` are `arcs[offsets[e]..offsets[e + 1]]`: their start and label.
    offsets: Vec<usize>,
    arcs: Vec<(Element, u32)>,
    /// Each mark with an element that has it, sorted.
    pub(super) marked: Vec<(u32, Element)>,
    /// The marks of element `e` are `marks[starts[e]..starts[e + 1]]`.
    starts: Vec<usize>,
    marks: Vec<u32>,
    /// Whether the structure has no fact of a higher arity.
    pub(super) is_whole: bool,
}

impl Graph {
    pub(crate) fn new(structure: &Structure) -> Self {
        let (mut labels, mut offsets) = (Numbering::default(), vec![0]);
        let (mut arcs, mut marked) = (Vec::new(), Vec::new());
        let mut starts = vec![0];
        for element in 0..structure.size() as Element {
            arrivals(structure, element, |from, label| {
                arcs.push((from, labels.of_list(label)))
            });
            offsets.push(arcs.len());
            marked.extend(
                marks(structure, element)
                    .into_iter()
                    .map(|mark| (mark, element)),
            );
            starts.push(marked.len());
        }
        let marks = marked.iter().map(|&(mark, _)| mark).collect();
        marked.sort_unstable();
        let (size, labels) = (structure.size(), labels.into_values());
        Self {
            size,
            labels,
            offsets,
            arcs,
            marked,
            starts,
            marks,
            is_whole: structure.facts().all(|(_, args)| args.len() <= 2),
        }
    }

    /// The start and label of each arc into `end`, by their starts.
    #[inline]
    pub(super) fn arcs(&self, end: Element) -> &[(Element, u32)] {
        &self.arcs[self.offsets[end as usize]..self.offsets[end as usize + 1]]
    }

    /// The label of the arc between two elements, if there is one.
    #[inline]
    pub(super) fn arc(&self, start: Element, end: Element) -> Option<u32> {
        let arcs = self.arcs(end);
        Some(arcs[arcs.binary_search_by_key(&start, |arc| arc.0).ok()?].1)
    }

    #[inline]
    pub(super) fn marks(&self, element: Element) -> &[u32] {
        &self.marks[self.starts[element as usize]..self.starts[element as usize + 1]]
    }

    /// Adds to `set` the elements with an arc into `end` whose label `fits`.
    #[inline]
    pub(super) fn add_starts(&self, end: usize, fits: &[bool], set: &mut [u64]) -> usize {
        let arcs = self.arcs(end as Element);
        for &(start, label) in arcs {
            set[start as usize / 64] |= u64::from(fits[label as usize]) << (start % 64);
        }
        arcs.len()
    }
}
