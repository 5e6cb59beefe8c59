//! Bounds and classifiers from the layers of the preorder.

use relsep_core::{BitSet, Budget, Examples, Language, Stop, Structure, Weight};
use relsep_cover_game::{Game, ImplicitClassifier, Separator, select};
use relsep_logic::{Definition, Formula};

use super::up_sets::{Layers, Order};
use crate::progress::{Model, Progress};

/// The most layers in a formula, each of which nests it deeper.
const MAX_WRITTEN: usize = 32;
/// The most facts in the prototypes of a classifier.
const MAX_FACTS: usize = 1 << 23;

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
        // An earlier search may have found as much, and not written it down.
        let is_unwritten = self.best.separator.is_none() && self.errors() == layers.errors;
        if are_features && (is_unwritten || self.wants(layers.errors, layers.dimension)) {
            let classes = order.preorder.classes();
            let is_wrong = |&i: &usize| {
                (layers.bottom + layers.levels[classes[i] as usize]) % 2
                    != self.examples.labels()[i] as usize
            };
            let misclassified = (0..classes.len()).filter(is_wrong).collect();
            self.best = Model {
                misclassified,
                dimension: layers.dimension,
                separator: None,
            };
            self.report();
            if self.is_accurate() || self.question.best_model {
                self.best.separator = Some(self.nested(order, &layers, budget)?);
            }
        }
        Ok(())
    }

    fn nested(&self, order: &Order, layers: &Layers, budget: &Budget) -> Result<Separator, Stop> {
        let is_written = !self.question.implicit && layers.dimension <= MAX_WRITTEN;
        match is_written
            .then(|| self.as_formula(order, layers, budget))
            .transpose()?
            .flatten()
        {
            Some(definition) => Ok(Separator::Formula(definition)),
            None => self.as_games(order, layers, budget),
        }
    }

    /// `A and not (B and not ...)`, with a union of queries for each layer, if those fit.
    fn as_formula(
        &self,
        order: &Order,
        layers: &Layers,
        budget: &Budget,
    ) -> Result<Option<Definition>, Stop> {
        let mut above: Option<Definition> = None;
        for level in (1..=layers.dimension).rev() {
            let label = |&class: &u32| u32::from(layers.levels[class as usize] >= level);
            let labels = order.preorder.classes().iter().map(label).collect();
            let (tuples, names) = (self.examples.tuples(), self.examples.classes());
            let examples = Examples::new(tuples.clone(), labels, names.to_vec());
            let examples = examples.expect("each example has one of two labels");
            let Separator::Formula(mut layer) =
                select(self.db, &examples, Language::EfoPositive, budget)?
            else {
                return Ok(None);
            };
            if let Some(above) = above {
                layer.formula =
                    Formula::all([layer.formula, Formula::Not(Box::new(above.formula))]);
            }
            above = Some(layer);
        }
        Ok(above.map(|mut all| {
            if layers.bottom == 1 {
                all.formula = Formula::Not(Box::new(all.formula));
            }
            all
        }))
    }

    /// Each layer is the union of the most specific queries of its lowest classes.
    fn as_games(&self, order: &Order, layers: &Layers, budget: &Budget) -> Result<Separator, Stop> {
        let (db, tuples, classes) = (self.db, self.examples.tuples(), order.preorder.classes());
        let names = self.examples.classes().to_vec();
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
                    let part = whole.induced(&elements);
                    let place = |e| elements.iter().take_while(|&other| other != e).count() as u32;
                    budget.spend(100 * part.facts().len() as u64)?;
                    facts += part.facts().len();
                    if facts > MAX_FACTS {
                        return Err(Stop::Memory);
                    }
                    prototypes.push((part, tuple.iter().map(place).collect()));
                }
            }
            let is_positive = (layers.bottom + level) % 2 == 1;
            features.push((Weight::from(if is_positive { 1 } else { -1 }), prototypes));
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
