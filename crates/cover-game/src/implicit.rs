//! A linear classifier whose features are games against saved structures.

use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::*;
use relsep_core::{
    BitSet, Budget, Database, Element, Language, Prediction, Stop, Structure, Symbol, Tuples,
    Weight,
};
use serde::{Deserialize, Serialize};

use crate::board::reduced;
use crate::challenger::Challenger;
use crate::parts::{Part, Pointed};
use crate::walks::Walks;
use crate::{Error, Game, Unwritten, first_order};

/// A linear classifier over queries that are never written down. A feature is true of a tuple if
/// Duplicator wins on it from one of the feature's prototypes, which are pieces of the training data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct ImplicitClassifier(Saved);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Saved {
    game: Game,
    classes: [String; 2],
    /// The size that the features had reached when writing them down was given up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    atoms: Option<Weight>,
    threshold: Weight,
    features: Vec<Feature>,
    symbols: Vec<Symbol>,
    structures: Vec<Structure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Feature {
    weight: Weight,
    /// If set, the game is this many rounds of the 1-cover game.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rounds: Option<u32>,
    /// The index of a structure, and a tuple in it.
    prototypes: Vec<(usize, Vec<Element>)>,
}

impl From<ImplicitClassifier> for Saved {
    fn from(classifier: ImplicitClassifier) -> Self {
        classifier.0
    }
}

impl TryFrom<Saved> for ImplicitClassifier {
    type Error = &'static str;

    fn try_from(saved: Saved) -> Result<Self, Self::Error> {
        let is_inside = |(index, tuple): &(usize, Vec<Element>)| {
            let has =
                |structure: &Structure| tuple.iter().all(|&e| (e as usize) < structure.size());
            saved.structures.get(*index).is_some_and(has)
        };
        if matches!(saved.game, Game::Cover(k) | Game::Pebble(k) if k > Language::MAX_PARAMETER) {
            return Err("the game has too many pebbles");
        }
        let is_sound = saved
            .features
            .iter()
            .flat_map(|f| &f.prototypes)
            .all(is_inside)
            && saved
                .structures
                .iter()
                .all(|structure| structure.is_over(&saved.symbols));
        is_sound
            .then_some(Self(saved))
            .ok_or("the prototypes do not fit their structures")
    }
}

/// A tuple in a structure.
type Prototype = (Structure, Vec<Element>);

/// A classifier that is being put together. It stores a shared part once.
pub(crate) struct Draft {
    saved: Saved,
    /// The parts are held, so that no address is used twice.
    stored: HashMap<*const Part, (usize, Arc<Part>)>,
}

impl Draft {
    pub(crate) fn new(
        game: Game,
        classes: [String; 2],
        symbols: Vec<Symbol>,
        threshold: Weight,
    ) -> Self {
        let (features, structures) = (Vec::new(), Vec::new());
        let saved = Saved {
            game,
            classes,
            atoms: None,
            threshold,
            features,
            symbols,
            structures,
        };
        Self {
            saved,
            stored: HashMap::new(),
        }
    }

    pub(crate) fn add(&mut self, weight: Weight, rounds: Option<u32>, prototypes: &[Pointed]) {
        let store = |prototype: &Pointed| {
            let (index, _) = self
                .stored
                .entry(Arc::as_ptr(&prototype.part))
                .or_insert_with(|| {
                    self.saved.structures.push(prototype.structure().clone());
                    (self.saved.structures.len() - 1, prototype.part.clone())
                });
            (*index, prototype.tuple.clone())
        };
        let prototypes = prototypes.iter().map(store).collect();
        self.saved.features.push(Feature {
            weight,
            rounds,
            prototypes,
        });
    }

    pub(crate) fn finish(self) -> ImplicitClassifier {
        ImplicitClassifier(self.saved)
    }
}

/// One prototype of a feature without negation.
pub(crate) struct Reach {
    pub(crate) challenger: Challenger,
    pub(crate) game: Game,
    pub(crate) rounds: Option<u32>,
}

impl Reach {
    /// Whether Duplicator wins. Spoiler may be known to win by the round `refuted`.
    pub(crate) fn fires(
        &self,
        target: &Pointed,
        refuted: Option<u32>,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        match self.rounds {
            rounds if refuted.is_some_and(|round| round <= rounds.unwrap_or(u32::MAX)) => Ok(false),
            Some(rounds) => Ok(self.challenger.lost_in(target, rounds, budget)?.is_none()),
            None => self.challenger.maps_to(self.game, target, budget),
        }
    }
}

impl ImplicitClassifier {
    /// The classifier with these weights, each for the tuples that one of its prototypes reaches.
    /// A prototype is a tuple in a structure, which numbers its symbols as [`Structure::of`] `db` does.
    ///
    /// # Panics
    /// If `classes` has fewer than two names.
    pub fn new(
        db: &Database,
        game: Game,
        classes: Vec<String>,
        features: Vec<(Weight, Vec<Prototype>)>,
        threshold: Weight,
    ) -> Self {
        let classes = [0, 1].map(|class| classes[class].clone());
        let mut draft = Draft::new(game, classes, Symbol::all(db), threshold);
        for (weight, prototypes) in features {
            let pointed = |(structure, tuple)| Pointed {
                part: Part::new(structure),
                tuple,
            };
            draft.add(
                weight,
                None,
                &Vec::from_iter(prototypes.into_iter().map(pointed)),
            );
        }
        draft.finish()
    }

    /// Notes why the features were not written down.
    #[must_use]
    pub fn instead(mut self, reason: Unwritten) -> Self {
        if let Unwritten::TooLarge { atoms } = reason {
            self.0.atoms = Some(atoms);
        }
        self
    }

    /// The class of the rejected tuples, then that of the accepted ones.
    pub fn classes(&self) -> &[String] {
        &self.0.classes
    }

    /// The weight of each feature.
    pub fn weights(&self) -> impl ExactSizeIterator<Item = &Weight> {
        self.0.features.iter().map(|feature| &feature.weight)
    }

    /// The size that the features had reached when writing them down was given up.
    pub fn atoms(&self) -> Option<&Weight> {
        self.0.atoms.as_ref()
    }

    /// The prediction for each of the `tuples`. The score is the sum of the true features' weights.
    pub fn predict(
        &self,
        db: &Database,
        tuples: &Tuples,
        budget: &Budget,
    ) -> Result<Vec<Prediction>, Error> {
        let mut scores = vec![Weight::default(); tuples.len()];
        for (weight, truth) in self.weights().zip(self.truth(db, tuples, budget)?) {
            truth.iter().for_each(|index| scores[index] += weight);
        }
        let decide = |score: Weight| Prediction::new(usize::from(score >= self.0.threshold), score);
        Ok(scores.into_iter().map(decide).collect())
    }

    /// For each feature, the indices of the `tuples` that it is true of.
    fn truth(&self, db: &Database, tuples: &Tuples, budget: &Budget) -> Result<Vec<BitSet>, Error> {
        let Saved {
            game,
            features,
            structures,
            symbols,
            ..
        } = &self.0;
        db.check(tuples)?;
        let prototypes = features
            .iter()
            .enumerate()
            .flat_map(|(f, feature)| feature.prototypes.iter().map(move |p| (f, p)));
        let mut prototypes: Vec<_> = prototypes.collect();
        if let Some((_, (_, tuple))) = prototypes.iter().find(|(_, p)| p.1.len() != tuples.arity())
        {
            let (wanted, got) = (tuple.len(), tuples.arity());
            let cause = format!("the model classifies tuples of length {wanted}, not {got}");
            return Err(relsep_core::Error::Examples(cause).into());
        }
        let whole = Structure::over(db, symbols)?;
        let mut truth = vec![BitSet::empty(tuples.len()); features.len()];
        if !game.is_positive() {
            prototypes.sort_by_key(|(_, prototype)| prototype.0);
            let same = prototypes.chunk_by(|a, b| a.1.0 == b.1.0);
            let sides = same.map(|all| {
                (
                    &structures[all[0].1.0],
                    all.iter().map(|(_, p)| &p.1[..]).collect(),
                )
            });
            let sides: Vec<_> = sides.chain([(&whole, tuples.iter().collect())]).collect();
            let classes = first_order::classes(&sides, *game, budget)?;
            let members = crate::numbering::groups(&classes);
            for ((feature, _), &class) in prototypes.iter().zip(&classes) {
                let new = members[class as usize]
                    .iter()
                    .filter_map(|i| i.checked_sub(prototypes.len()));
                new.for_each(|index| truth[*feature].insert(index));
            }
            return Ok(truth);
        }

        let parts: Vec<_> = structures.iter().cloned().map(Part::new).collect();
        let pointed = |(_, (index, tuple)): &(_, &(usize, Vec<Element>))| Pointed {
            part: parts[*index].clone(),
            tuple: tuple.clone(),
        };
        let sources: Vec<_> = prototypes.iter().map(pointed).collect();
        let (targets, walks) = (reduced(&whole, tuples, budget)?, Walks::sample(&sources));
        let (from, to) = (
            walks.signatures(&sources, budget)?,
            walks.signatures(&targets, budget)?,
        );
        let fired = |at: usize| {
            let rounds = features[prototypes[at].0].rounds;
            let reach = Reach {
                challenger: Challenger::of(&sources[at]),
                game: *game,
                rounds,
            };
            let fires = |index: usize| {
                reach.fires(
                    &targets[index],
                    walks.refutes(&from[at], &to[index]),
                    budget,
                )
            };
            let fires: Vec<bool> = (0..targets.len())
                .into_par_iter()
                .with_min_len(256)
                .map(fires)
                .collect::<Result<_, _>>()?;
            Ok(BitSet::from_fn(fires.len(), |index| fires[index]))
        };
        let fired: Vec<_> = (0..sources.len())
            .into_par_iter()
            .map(fired)
            .collect::<Result<_, Stop>>()?;
        (prototypes.iter().zip(fired))
            .for_each(|((feature, _), set)| truth[*feature].union_with(&set));
        Ok(truth)
    }
}

impl fmt::Display for ImplicitClassifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.0.features.len();
        let plural = if count == 1 { "" } else { "s" };
        write!(f, "an implicit classifier with {count} feature{plural}")?;
        match self.0.atoms.clone() {
            Some(atoms) => write!(f, ", not written down: {}", Unwritten::TooLarge { atoms }),
            None => Ok(()),
        }
    }
}
