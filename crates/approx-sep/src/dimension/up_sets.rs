//! Bounded dimension where every up-set of the preorder is a feature, as in `efo+`.
//!
//! Along a chain each feature turns true once, so the label changes at most as often as there are
//! features. Nested up-sets with alternating weights reach that bound. A classifier is thus a level
//! for each class, rising with the order, whose parity is the label.

use relsep_core::{BitSet, Budget, Stop};
use relsep_cover_game::Preorder;

use super::closure::heaviest;

const MAX_EDGES: usize = 1 << 24;

pub(crate) struct Order {
    pub(super) preorder: Preorder,
    /// The number of negatives and of positives in each class.
    pub(super) counts: Vec<[usize; 2]>,
}

pub(super) struct Layers {
    pub(super) errors: usize,
    pub(super) dimension: usize,
    /// The label of level 0.
    pub(super) bottom: usize,
    pub(super) levels: Vec<usize>,
}

impl Order {
    pub(crate) fn new(preorder: Preorder, positives: &BitSet) -> Self {
        let last = preorder.classes().iter().max();
        let mut counts = vec![[0; 2]; last.map_or(0, |&last| last as usize + 1)];
        for (example, &class) in preorder.classes().iter().enumerate() {
            counts[class as usize][usize::from(positives.contains(example))] += 1;
        }
        Self { preorder, counts }
    }

    fn errors(&self, class: usize, label: usize) -> usize {
        self.counts[class][1 - label % 2]
    }

    /// The better of the two layerings, one for each label at the bottom.
    fn better(
        &self,
        mut levels: impl FnMut(usize) -> Result<Vec<usize>, Stop>,
    ) -> Result<Layers, Stop> {
        let mut layers = |bottom: usize| {
            let levels = levels(bottom)?;
            let errors = levels
                .iter()
                .enumerate()
                .map(|(class, level)| self.errors(class, bottom + level))
                .sum();
            Ok(Layers {
                errors,
                dimension: levels.iter().copied().max().unwrap_or(0),
                bottom,
                levels,
            })
        };
        Ok(std::cmp::min_by_key(layers(0)?, layers(1)?, |it| {
            (it.errors, it.dimension)
        }))
    }

    /// The fewest layers that give each class its majority label.
    pub(super) fn lowest(&self, budget: &Budget) -> Result<Layers, Stop> {
        let mut order = Vec::from_iter(0..self.counts.len());
        order.sort_by_cached_key(|&class| std::cmp::Reverse(self.preorder.above(class).count()));
        self.better(|bottom| {
            let mut levels = vec![0; order.len()];
            for &class in &order {
                budget.spend(order.len() as u64)?;
                let label = bottom + levels[class];
                let level = levels[class]
                    + usize::from(self.errors(class, label) > self.errors(class, label + 1));
                self.preorder
                    .above(class)
                    .iter()
                    .for_each(|other| levels[other] = levels[other].max(level));
            }
            Ok(levels)
        })
    }

    /// The fewest errors with at most `dimension` layers. Node (class, t) says that the class is
    /// above level t, and the nodes that are true form a closed set.
    pub(super) fn within(&self, dimension: usize, budget: &Budget) -> Result<Layers, Stop> {
        let mut edges = Vec::new();
        let node = |class: usize, level: usize| class * dimension + level;
        for class in 0..self.counts.len() {
            let mut next = self.preorder.above(class).clone();
            next.remove(class);
            budget.spend(((1 + next.count()) * (10 + self.counts.len() / 64)) as u64)?;
            for other in next.clone().iter() {
                if next.contains(other) {
                    next.subtract(self.preorder.above(other));
                    next.insert(other);
                }
            }
            edges.extend((1..dimension).map(|level| (node(class, level), node(class, level - 1))));
            edges.extend(next.iter().flat_map(|other| {
                (0..dimension).map(move |level| (node(class, level), node(other, level)))
            }));
            if edges.len() > MAX_EDGES {
                return Err(Stop::Memory);
            }
        }
        self.better(|bottom| {
            let gain = |node: usize| {
                let (class, label) = (node / dimension, bottom + node % dimension);
                self.errors(class, label) as i64 - self.errors(class, label + 1) as i64
            };
            let mut levels = vec![0; self.counts.len()];
            let gains = (0..levels.len() * dimension).map(gain).collect();
            heaviest(gains, &edges, budget)?
                .iter()
                .for_each(|node| levels[node / dimension] += 1);
            Ok(levels)
        })
    }
}
