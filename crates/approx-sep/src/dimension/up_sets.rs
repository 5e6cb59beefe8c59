//! Bounded dimension where every up-set of the preorder is a feature, as in `efo+`.
//!
//! Along a chain each feature turns true once, so the label changes at most as often as there are
//! features. Nested up-sets with alternating weights reach that bound. A classifier is thus a level
//! for each class, rising with the order, whose parity is the label.

use relsep_core::{BitSet, Budget, Examples, Language, Stop, Structure, Weight};
use relsep_cover_game::{Game, ImplicitClassifier, Preorder, Separator, select};

use super::closure::heaviest;
use crate::progress::{Model, Progress};

const MAX_EDGES: usize = 1 << 24;
/// The most facts in the prototypes of a classifier.
const MAX_FACTS: usize = 1 << 23;

pub(crate) struct Order {
    preorder: Preorder,
    /// The number of negatives and of positives in each class.
    counts: Vec<[usize; 2]>,
}

struct Layers {
    errors: usize,
    dimension: usize,
    /// The label of level 0.
    bottom: usize,
    levels: Vec<usize>,
}

impl Order {
    pub(crate) fn new(preorder: Preorder, positives: &BitSet) -> Self {
        let mut counts = vec![
            [0; 2];
            preorder
                .classes()
                .iter()
                .max()
                .map_or(0, |&last| last as usize + 1)
        ];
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
    fn lowest(&self, budget: &Budget) -> Result<Layers, Stop> {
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
    fn within(&self, dimension: usize, budget: &Budget) -> Result<Layers, Stop> {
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

impl Progress<'_> {
    /// Raises the lower bounds to what up-sets need. If they `are_features`, that is the answer.
    pub(crate) fn choose_up_sets(
        &mut self,
        order: &Order,
        are_features: bool,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let mut layers = order.lowest(budget)?;
        if let Some(most) = self.bound().filter(|&most| most < layers.dimension) {
            self.exhaust(most, layers.errors + 1);
            layers = order.within(most, budget)?;
            self.exhaust(most, layers.errors);
        } else if self.minimises_dimension() {
            // Fewer layers than the lowest make more errors, so there must be some to spare.
            let has_slack = layers.errors < self.question.errors;
            while self.least_dimension < layers.dimension {
                let middle = (self.least_dimension + layers.dimension) / 2;
                let fewer = has_slack.then(|| order.within(middle, budget));
                match fewer
                    .transpose()?
                    .filter(|fewer| fewer.errors <= self.question.errors)
                {
                    Some(fewer) => layers = fewer,
                    None => self.least_dimension = middle + 1,
                }
            }
        }
        if are_features && self.wants(layers.errors, layers.dimension) {
            let classes = order.preorder.classes();
            let is_wrong = |&i: &usize| {
                (layers.bottom + layers.levels[classes[i] as usize]) % 2
                    != self.examples.labels()[i] as usize
            };
            let misclassified = (0..classes.len()).filter(is_wrong).collect();
            self.offer(Model {
                misclassified,
                dimension: layers.dimension,
                separator: None,
            });
            if self.is_accurate() || self.question.best_model {
                self.best.separator = Some(self.nested(order, &layers, budget)?);
            }
        }
        Ok(())
    }

    /// Each layer is the union of the most specific queries of its lowest classes.
    fn nested(&self, order: &Order, layers: &Layers, budget: &Budget) -> Result<Separator, Stop> {
        let (db, tuples, classes) = (self.db, self.examples.tuples(), order.preorder.classes());
        let names = self.examples.classes().to_vec();
        if (layers.dimension, layers.bottom) == (1, 0) && !self.question.implicit {
            let labels = classes
                .iter()
                .map(|&class| layers.levels[class as usize] as u32)
                .collect();
            let examples =
                Examples::new(tuples.clone(), labels, names).expect("there are two levels");
            return select(db, &examples, Language::EfoPositive, budget);
        }
        let (whole, mut facts, mut features) = (Structure::of(db), 0, Vec::new());
        let mut examples = Vec::from_iter(0..tuples.len());
        examples.sort_by_cached_key(|&i| {
            std::cmp::Reverse(order.preorder.above(classes[i] as usize).count())
        });
        for level in 1..=layers.dimension {
            let (mut covered, mut prototypes) = (BitSet::empty(order.counts.len()), Vec::new());
            for &example in &examples {
                let (class, tuple) = (classes[example] as usize, tuples.get(example));
                if layers.levels[class] >= level && !covered.contains(class) {
                    covered.union_with(order.preorder.above(class));
                    let elements = whole.component(tuple);
                    let (part, place) = (whole.induced(&elements), |e| {
                        elements.iter().take_while(|&other| other != e).count() as u32
                    });
                    budget.spend(100 * part.facts().len() as u64)?;
                    facts += part.facts().len();
                    if facts > MAX_FACTS {
                        return Err(Stop::Memory);
                    }
                    prototypes.push((part, tuple.iter().map(place).collect()));
                }
            }
            features.push((
                Weight::from(if (layers.bottom + level) % 2 == 1 {
                    1
                } else {
                    -1
                }),
                prototypes,
            ));
        }
        let threshold = Weight::from(1 - layers.bottom as i64);
        Ok(Separator::Implicit(ImplicitClassifier::new(
            db,
            Game::Homomorphism,
            names,
            features,
            threshold,
        )))
    }
}
