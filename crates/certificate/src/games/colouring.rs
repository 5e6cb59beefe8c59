//! Duplicator's strategy in the k-pebble game: she keeps the two placements in one colour.

use hashbrown::{HashMap, HashSet};
use relsep_core::{Element, Stop};

use super::sorted;
use crate::checker::Checker;

impl Checker<'_> {
    pub(super) fn is_colouring(
        &self,
        elements: &[Element],
        colours: &[u32],
        k: usize,
        tuples: [&[Element]; 2],
    ) -> Result<bool, Stop> {
        let (whole, facts) = self.component(&[elements, tuples[0], tuples[1]].concat())?;
        let size = elements.len();
        if whole != elements || size.checked_pow(k as u32) != Some(colours.len()) {
            return Ok(false);
        }
        let stride = |pebble: usize| size.pow((k - 1 - pebble) as u32);
        let mut starting: HashMap<Element, Vec<_>> = HashMap::new();
        facts
            .iter()
            .for_each(|fact| starting.entry(fact.1[0]).or_default().push(fact));

        let mut atoms_of = HashMap::new();
        for (index, colour) in colours.iter().enumerate() {
            let placement: Vec<_> = (0..k)
                .map(|pebble| elements[index / stride(pebble) % size])
                .collect();
            let pebbles = |args: &[Element]| {
                let first = |element| placement.iter().position(|other| other == element);
                args.iter().map(first).collect::<Option<Vec<_>>>()
            };
            let near: Vec<_> = placement
                .iter()
                .filter_map(|e| starting.get(e))
                .flatten()
                .collect();
            self.budget.spend(20 * (k + near.len()) as u64)?;
            let true_atoms = near
                .iter()
                .filter_map(|(relation, args)| Some((*relation, pebbles(args)?)));
            let atoms = (pebbles(&placement), sorted(true_atoms));
            if *atoms_of.entry(colour).or_insert_with(|| atoms.clone()) != atoms {
                return Ok(false);
            }
        }

        for step in (0..k).map(stride) {
            self.budget.spend(20 * colours.len() as u64)?;
            // The colours along a line are those that a move leads to from each of them. So two
            // lines must have the same colours or none in common.
            let starts = (0..colours.len()).filter(|index| (index / step).is_multiple_of(size));
            let line = |start: usize| sorted((0..size).map(|at| colours[start + at * step]));
            let lines: HashSet<_> = starts.map(line).collect();
            if lines.iter().map(Vec::len).sum::<usize>() != atoms_of.len() {
                return Ok(false);
            }
        }

        let colour = |tuple: &[Element]| {
            let place = |pebble: usize| {
                elements.partition_point(|&e| e < tuple[pebble.min(tuple.len() - 1)])
            };
            colours[(0..k)
                .map(|pebble| place(pebble) * stride(pebble))
                .sum::<usize>()]
        };
        Ok(colour(tuples[0]) == colour(tuples[1]))
    }
}
