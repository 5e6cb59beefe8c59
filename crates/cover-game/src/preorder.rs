//! The order of the classes: which ones satisfy all the queries that another does.

use std::cmp::Reverse;

use rayon::prelude::*;
use relsep_core::{BitSet, Budget, Stop};

use crate::Board;
use crate::challenger::Challenger;
use crate::numbering::groups;

/// The most classes whose order is worked out. It takes a bit for each pair.
pub(crate) const MAX_CLASSES: usize = 1 << 16;

/// The classes of the tuples of a [`Board`], and their partial order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preorder {
    classes: Vec<u32>,
    above: Vec<BitSet>,
}

impl Preorder {
    /// The class of each tuple.
    pub fn classes(&self) -> &[u32] {
        &self.classes
    }

    /// The classes that satisfy each query that `class` does, itself among them.
    pub fn above(&self, class: usize) -> &BitSet {
        &self.above[class]
    }
}

impl Board {
    /// The preorder on the tuples. With negation in the language, no class is above another.
    pub fn preorder(&self, budget: &Budget) -> Result<Preorder, Stop> {
        /// Rows that are worked out together. Each can use those of earlier batches.
        const BATCH: usize = 32;
        let classes = self.classes(budget)?.to_vec();
        let leaders: Vec<usize> = groups(&classes).iter().map(|members| members[0]).collect();
        let count = leaders.len();
        if count > MAX_CLASSES {
            return Err(Stop::Memory);
        }
        let mut above: Vec<_> = (0..count)
            .map(|c| BitSet::from_members(count, [c]))
            .collect();
        if !self.game.is_positive() {
            return Ok(Preorder { classes, above });
        }
        // Higher classes have more walks. Their rows come first, and a win takes over a whole row.
        let signature = |class: usize| &self.signatures[leaders[class]];
        let mut order = Vec::from_iter(0..count);
        order.sort_by_key(|&class| Reverse(signature(class).count()));
        for batch in order.chunks(BATCH) {
            let row = |&class: &usize| {
                budget.spend(count as u64)?;
                let challenger = Challenger::of(&self.pointed[leaders[class]]);
                let mut row = above[class].clone();
                for &other in order.iter().rev() {
                    if !row.contains(other)
                        && self
                            .walks
                            .refutes(signature(class), signature(other))
                            .is_none()
                        && !above[other].contains(class)
                        && challenger.maps_to(self.game, &self.pointed[leaders[other]], budget)?
                    {
                        row.union_with(&above[other]);
                    }
                }
                Ok(row)
            };
            let rows: Vec<_> = batch.par_iter().map(row).collect::<Result<_, Stop>>()?;
            (batch.iter().zip(rows)).for_each(|(&class, row)| above[class] = row);
        }
        Ok(Preorder { classes, above })
    }
}
