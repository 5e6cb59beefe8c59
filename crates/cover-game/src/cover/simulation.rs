//! The 1-cover game on relations of arity at most 2. Two bags then share at most one element, so
//! Duplicator's strategy is a set of answers for each element: a simulation, kept in bitsets.

use relsep_core::{Budget, Element, Stop};

use super::graph::{Label, arrivals, marks};
use super::pins::{pin, pinned_facts};
use crate::numbering::{Numbering, as_set, is_within, set_of};
use crate::parts::Pointed;

/// The most words that the answers of one game may take.
const MAX_WORDS: usize = 1 << 25;

/// What an answer must satisfy before any move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Demand {
    Mark(u32),
    /// An arc with this label into this pinned element.
    Pin(u32, Element),
}

/// Spoiler's side: the unpinned elements of a source, with bisimilar ones merged.
pub(crate) struct Automaton {
    source: Pointed,
    pinned: Vec<usize>,
    labels: Vec<Label>,
    demands: Vec<Demand>,
    states: Vec<State>,
}

#[derive(Clone, Default)]
struct State {
    demands: Vec<u32>,
    opening: bool,
    /// The label and start of each arc into the state, sorted.
    arrivals: Vec<(u32, u32)>,
}

impl Automaton {
    /// The automaton of a source, unless it has a fact of arity above 2.
    pub(crate) fn new(source: &Pointed) -> Option<Self> {
        let (structure, pins) = (source.structure(), source.pins());
        if structure.facts().any(|(_, args)| args.len() > 2) {
            return None;
        }
        let (mut labels, mut demands) = (Numbering::default(), Numbering::default());
        let mut states = vec![State::default(); structure.size() - pins as usize];
        for element in 0..structure.size() as Element {
            arrivals(structure, element, |from, label| {
                if from >= pins && from != element {
                    let (label, from) = (labels.of_list(label), from - pins);
                    match element.checked_sub(pins) {
                        Some(state) => states[state as usize].arrivals.push((label, from)),
                        None => {
                            let state = &mut states[from as usize];
                            state.demands.push(demands.of(Demand::Pin(label, element)));
                            state.opening = true;
                        }
                    }
                }
            });
        }
        for (element, state) in (pins..).zip(&mut states) {
            let marks = marks(structure, element).into_iter();
            state
                .demands
                .extend(marks.map(|mark| demands.of(Demand::Mark(mark))));
        }
        Some(Self {
            source: source.clone(),
            pinned: pinned_facts(source),
            labels: labels.into_values(),
            demands: demands.into_values(),
            states: quotient(states),
        })
    }

    /// The round in which Spoiler wins, if he does within `rounds`.
    pub(crate) fn lost_in(
        &self,
        target: &Pointed,
        rounds: u32,
        budget: &Budget,
    ) -> Result<Option<u32>, Stop> {
        let Ok(images) = pin(&self.source, &self.pinned, target) else {
            return Ok(Some(0));
        };
        let graph = target.part.graph();
        let (words, kinds) = (graph.size.div_ceil(64).max(1), graph.labels.len());
        if words * (self.states.len() + self.demands.len()) > MAX_WORDS {
            return Err(Stop::Memory);
        }
        let within = |label| {
            graph
                .labels
                .iter()
                .map(move |other: &Label| is_within(label, other))
        };
        let fits: Vec<bool> = self
            .labels
            .iter()
            .flat_map(|label| within(&label[..]))
            .collect();
        let fits = |label: u32| &fits[label as usize * kinds..][..kinds];

        let mut met = vec![0; words * self.demands.len()];
        for (demand, set) in self.demands.iter().zip(met.chunks_exact_mut(words)) {
            match *demand {
                Demand::Pin(label, pin) => {
                    _ = graph.add_starts(images[pin as usize] as usize, fits(label), set)
                }
                Demand::Mark(mark) => {
                    let from = graph.marked.partition_point(|&(other, _)| other < mark);
                    for &(_, e) in graph.marked[from..].iter().take_while(|m| m.0 == mark) {
                        set[e as usize / 64] |= 1 << (e % 64);
                    }
                }
            }
        }
        let mut answers = vec![u64::MAX; words * self.states.len()];
        for (state, set) in self.states.iter().zip(answers.chunks_exact_mut(words)) {
            set[words - 1] >>= 64 * words - graph.size;
            for &demand in &state.demands {
                intersect(set, &met[demand as usize * words..][..words]);
            }
        }

        let (mut before, mut starts) = (answers.clone(), vec![0; words]);
        let (mut changed, mut next) = (Vec::from_iter(0..self.states.len()), Vec::new());
        let mut steps = answers.len();
        for round in 1..=rounds {
            let row = |state: usize| state * words..(state + 1) * words;
            let is_empty = |state: usize| answers[row(state)].iter().all(|&word| word == 0);
            let is_lost = changed
                .iter()
                .any(|&state| self.states[state].opening && is_empty(state));
            budget.spend(std::mem::take(&mut steps) as u64)?;
            if is_lost || changed.is_empty() {
                return Ok(is_lost.then_some(round));
            }
            for &state in &changed {
                for arcs in self.states[state].arrivals.chunk_by(|a, b| a.0 == b.0) {
                    starts.fill(0);
                    for (at, mut word) in before[row(state)].iter().copied().enumerate() {
                        while word != 0 {
                            let end = 64 * at + word.trailing_zeros() as usize;
                            steps += graph.add_starts(end, fits(arcs[0].0), &mut starts);
                            word &= word - 1;
                        }
                    }
                    for &(_, from) in arcs {
                        if intersect(&mut answers[row(from as usize)], &starts) {
                            next.push(from as usize);
                        }
                    }
                    steps += words * arcs.len();
                }
            }
            for &state in as_set(&mut next) {
                before[row(state)].copy_from_slice(&answers[row(state)]);
            }
            std::mem::swap(&mut changed, &mut next);
            next.clear();
        }
        Ok(None)
    }
}

/// Keeps in `set` what `other` has too. True if that changes it.
#[inline]
fn intersect(set: &mut [u64], other: &[u64]) -> bool {
    let mut lost = 0;
    for (word, other) in set.iter_mut().zip(other) {
        lost |= *word & !other;
        *word &= other;
    }
    lost != 0
}

/// Merges the states that no number of rounds tells apart. The arcs come in both directions, so
/// arrivals say as much as departures.
fn quotient(mut states: Vec<State>) -> Vec<State> {
    /// A long path takes a pass for each step, and merges little.
    const PASSES: usize = 16;
    let mut numbering = Numbering::default();
    let mut classes: Vec<_> = states
        .iter()
        .map(|s| numbering.of(set_of(s.demands.clone())))
        .collect();
    let (mut count, mut around) = (numbering.len(), Vec::new());
    for _ in 0..PASSES {
        if count == states.len() {
            break;
        }
        let mut numbering = Numbering::default();
        let refine = |(state, &class): (&State, &u32)| {
            around.push((u32::MAX, class));
            around.extend(
                state
                    .arrivals
                    .iter()
                    .map(|&(label, from)| (label, classes[from as usize])),
            );
            numbering.of_set(&mut around)
        };
        classes = states.iter().zip(&classes).map(refine).collect();
        if numbering.len() == count {
            let mut merged = vec![State::default(); count];
            for (mut state, &class) in states.into_iter().zip(&classes) {
                (state.arrivals.iter_mut()).for_each(|(_, from)| *from = classes[*from as usize]);
                merged[class as usize] = state;
            }
            states = merged;
            break;
        }
        count = numbering.len();
    }
    states
        .iter_mut()
        .for_each(|state| _ = as_set(&mut state.arrivals));
    states
}
