//! The game with one or two pebbles, in time linear in the facts for each round. The colour of a
//! pair follows from its atoms and the colours of its elements, so only elements need one.

use hashbrown::HashMap;
use relsep_core::{Budget, Element, Stop, Structure};

use super::pebble::{Literal, atoms};
use crate::numbering::{Numbering, set_of};

pub(super) struct TwoPebbles<'a> {
    k: usize,
    structures: Vec<&'a Structure>,
    /// For each element of each structure, its neighbours, each with a number for their atoms.
    neighbours: Vec<Vec<Vec<(Element, u32)>>>,
    pub(super) colours: Vec<Vec<u32>>,
    count: usize,
}

impl<'a> TwoPebbles<'a> {
    pub(super) fn new(structures: impl Iterator<Item = &'a Structure>, k: usize) -> Self {
        let structures: Vec<_> = structures.collect();
        let (mut kinds, mut labels) = (Numbering::default(), Numbering::default());
        let (mut neighbours, mut colours) = (Vec::new(), Vec::new());
        for structure in &structures {
            let elements = 0..structure.size() as Element;
            colours.push(
                elements
                    .clone()
                    .map(|e| kinds.of(atoms(structure, &[e])))
                    .collect(),
            );
            let around = |element: Element| {
                let pairs = structure.occurrences(element).filter_map(|(fact, _)| {
                    let (symbol, args) = structure.fact(fact);
                    let other = *args.iter().find(|&&e| e != element)?;
                    let pattern: Vec<_> = args.iter().map(|&e| e == element).collect();
                    let is_pair = args.iter().all(|&e| e == element || e == other);
                    (k > 1 && is_pair).then_some((other, (symbol, pattern)))
                });
                let pairs = set_of(pairs);
                let label = |same: &[(Element, (u32, Vec<bool>))]| {
                    (
                        same[0].0,
                        labels.of(Vec::from_iter(same.iter().map(|pair| pair.1.clone()))),
                    )
                };
                pairs.chunk_by(|a, b| a.0 == b.0).map(label).collect()
            };
            neighbours.push(elements.map(around).collect());
        }
        Self {
            k,
            structures,
            neighbours,
            colours,
            count: kinds.len(),
        }
    }

    /// Plays one more round. False if that changed nothing.
    pub(super) fn refine(&mut self, budget: &Budget) -> Result<bool, Stop> {
        const OWN: u32 = u32::MAX;
        const PRESENT: u32 = OWN - 1;
        const EXHAUSTED: u32 = OWN - 2;
        let (mut palettes, mut refined) = (Numbering::default(), Numbering::default());
        let (mut key, mut near) = (Vec::new(), Vec::new());
        for (colours, neighbours) in self.colours.iter_mut().zip(&self.neighbours) {
            budget.spend(
                neighbours
                    .iter()
                    .map(|around| 20 + 10 * around.len() as u64)
                    .sum(),
            )?;
            let mut sizes: HashMap<u32, usize> = HashMap::new();
            colours
                .iter()
                .for_each(|&colour| *sizes.entry(colour).or_default() += 1);
            let present = palettes.of(set_of(sizes.keys().copied()));
            let refine = |(&own, around): (&u32, &Vec<(Element, u32)>)| {
                key.extend([(OWN, own), (PRESENT, present)]);
                key.extend(
                    around
                        .iter()
                        .map(|&(other, label)| (label, colours[other as usize])),
                );
                // The second pebble can also go to a stranger of any colour that has one left.
                near.clear();
                near.extend(around.iter().map(|&(other, _)| colours[other as usize]));
                near.extend((self.k > 1).then_some(own));
                near.sort_unstable();
                let exhausted = near
                    .chunk_by(u32::eq)
                    .filter(|same| same.len() == sizes[&same[0]]);
                key.extend(exhausted.map(|same| (EXHAUSTED, same[0])));
                refined.of_set(&mut key)
            };
            *colours = colours.iter().zip(neighbours).map(refine).collect();
        }
        Ok(std::mem::replace(&mut self.count, refined.len()) < refined.len())
    }

    /// What decides the class of a tuple. For a longer one than two, equal keys prove nothing.
    pub(super) fn key(&self, structure: usize, tuple: &[Element]) -> (Vec<u32>, Vec<Literal>) {
        let colours = tuple.iter().map(|&e| self.colours[structure][e as usize]);
        (colours.collect(), atoms(self.structures[structure], tuple))
    }
}
