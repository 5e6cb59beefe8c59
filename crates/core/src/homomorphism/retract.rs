//! Cores: the smallest part of a structure that all of it maps to.

use super::solver::Solver;
use crate::{Budget, Element, Stop, Structure};

impl Structure {
    /// The core of the structure with `tuple` held fixed, and the tuple in it. As a query with that
    /// head, it is the equivalent one with the fewest atoms.
    pub fn core(&self, tuple: &[Element], budget: &Budget) -> Result<(Self, Vec<Element>), Stop> {
        let (mut core, mut tuple) = (self.clone(), tuple.to_vec());
        // An element that no endomorphism avoids is in the image of every later one too.
        let mut needed = vec![false; self.size()];
        tuple.iter().for_each(|&e| needed[e as usize] = true);
        loop {
            let mut kept = core.without_dominated(&tuple, budget)?;
            if kept.len() == core.size() {
                match core.proper_image(&tuple, &mut needed, budget)? {
                    Some(image) => kept = image,
                    None => return Ok((core, tuple)),
                }
            }
            core = core.induced(&kept);
            needed = kept.iter().map(|&e| needed[e as usize]).collect();
            for element in &mut tuple {
                *element = kept.partition_point(|other| other < element) as Element;
            }
        }
    }

    /// The sorted elements left after dropping each one that another can stand in for in all its
    /// facts. The structure maps to the part that they induce, with `fixed` in place.
    pub fn without_dominated(
        &self,
        fixed: &[Element],
        budget: &Budget,
    ) -> Result<Vec<Element>, Stop> {
        /// Stand-ins tried for an element, so that the pass stays linear around a hub.
        const TRIES: usize = 64;
        let mut is_fixed = vec![false; self.size()];
        fixed.iter().for_each(|&e| is_fixed[e as usize] = true);
        let mut gone = vec![false; self.size()];
        let mut image = Vec::new();
        for element in (0..self.size() as Element).rev() {
            if is_fixed[element as usize] {
                continue;
            }
            let is_left = |args: &[Element]| !args.iter().any(|&e| gone[e as usize]);
            let facts = self.occurrences(element);
            let facts = facts
                .map(|(fact, position)| (self.fact(fact), position))
                .filter(|((_, args), _)| is_left(args));
            let beside = facts.clone().flat_map(|((symbol, args), position)| {
                let others = args.iter().enumerate().filter(|(_, e)| **e != element);
                others.map(move |(at, &other)| (self.matches(symbol, at, other), position))
            });
            let Some((tuples, position)) = beside.min_by_key(|(tuples, _)| tuples.len()) else {
                continue;
            };
            let mut steps = self.occurrences(element).len() as u64;
            let mut stands_in = |other: Element| {
                facts.clone().all(|((symbol, args), _)| {
                    steps += 1;
                    image.clear();
                    image.extend(args.iter().map(|&e| if e == element { other } else { e }));
                    self.contains(symbol, &image)
                })
            };
            let dominated = (tuples.take(TRIES))
                .filter_map(|tuple| tuple.get(position).copied())
                .any(|other| other != element && !gone[other as usize] && stands_in(other));
            gone[element as usize] = dominated;
            budget.spend(steps)?;
        }
        let elements = 0..self.size() as Element;
        Ok(elements.filter(|&e| !gone[e as usize]).collect())
    }

    /// The sorted image of an endomorphism that is not onto, if there is one.
    fn proper_image(
        &self,
        tuple: &[Element],
        needed: &mut [bool],
        budget: &Budget,
    ) -> Result<Option<Vec<Element>>, Stop> {
        let mut solver = Solver::new(self, self, budget);
        solver.pin(tuple, tuple)?;
        for element in (0..self.size() as Element).rev() {
            if !needed[element as usize]
                && !solver.is_decided(element)
                && let Some(mut image) = solver.solve(Some(element))?
            {
                image.sort_unstable();
                image.dedup();
                return Ok(Some(image));
            }
            needed[element as usize] = true;
        }
        Ok(None)
    }
}
