//! A fit's figure from its own inner searches, none of which saw the labels that it is tested on.
//!
//! Each search's last lines become a card, so their number is what their descriptions pay for, and
//! no held-out label has a say in it.

use rayon::prelude::*;
use relsep_core::{BitSet, Database, Error, Examples};

use super::split::{self, ENOUGH, Split};
use super::summary::{Run, summary};
use super::validation::{Scheme, Validation};
use crate::objective::Objective;
use crate::points::Points;
use crate::search::Outcome;

pub(crate) struct Reuse<'a> {
    examples: &'a Examples,
    /// Where each example that the searches see is among them all.
    places: Vec<usize>,
    /// Where cutoffs vary, the split that needs a search of its own.
    latest: Option<Split>,
}

impl<'a> Reuse<'a> {
    /// There is none if the latest period leaves too little to learn from.
    pub(crate) fn new(db: &Database, examples: &'a Examples, places: Vec<usize>) -> Option<Self> {
        let latest = split::latest(db, examples, None).pop();
        let reuse = Self {
            examples,
            places,
            latest,
        };
        let teaches = |unseen: BitSet| reuse.split(0, &unseen).teaches(examples);
        reuse.unseen().is_none_or(teaches).then_some(reuse)
    }

    /// What the search for the latest period must not learn from, if there is such a period.
    pub(crate) fn unseen(&self) -> Option<BitSet> {
        Some(self.among_seen(&self.latest.as_ref()?.train).complement())
    }

    fn split(&self, fold: u32, unseen: &BitSet) -> Split {
        Split {
            fold,
            train: self.among_all(&unseen.clone().complement()),
            test: self.among_all(&self.tested(unseen)),
        }
    }

    /// Between the labels that were known and the latest period, some examples are in neither set.
    fn tested(&self, unseen: &BitSet) -> BitSet {
        (self.latest.as_ref()).map_or_else(|| unseen.clone(), |it| self.among_seen(&it.test))
    }

    fn among_all(&self, rows: &BitSet) -> Vec<usize> {
        rows.iter().map(|row| self.places[row]).collect()
    }

    fn among_seen(&self, examples: &[usize]) -> BitSet {
        let listed = BitSet::from_members(self.examples.len(), examples.iter().copied());
        BitSet::from_fn(self.places.len(), |row| listed.contains(self.places[row]))
    }

    /// The figure of some `searches`, each with the examples that it did not learn from. `points` and
    /// `objective` are of all that they saw.
    pub(crate) fn validation(
        &self,
        points: Points,
        objective: &Objective,
        searches: &[(BitSet, Outcome)],
    ) -> Result<Option<Validation>, Error> {
        let _step = tracing::debug_span!("validate").entered();
        let (db, examples) = (points.db, self.examples);
        let (mut splits, mut used) = (Vec::<Split>::new(), Vec::new());
        for (fold, search) in (0..).zip(searches) {
            let split = self.split(fold, &search.0);
            let tested: usize = splits.iter().map(|split| split.test.len()).sum();
            if tested < ENOUGH && split.teaches(examples) {
                splits.push(split);
                used.push(search);
            }
        }
        let run = |(unseen, outcome): &(BitSet, Outcome)| {
            let train = Some(&unseen.clone().complement());
            let (points, lines) = (Points { train, ..points }, &outcome.stage(usize::MAX).lines);
            let card = points.of_lines(lines, objective, outcome.price, 1.0)?;
            let (truth, tested) = (card.truth(), self.tested(unseen));
            let decide = |row| card.classifier.decide(&truth, row);
            Ok(Run::new(
                &card.classifier,
                tested.iter().map(decide).collect(),
            ))
        };
        let runs: Vec<_> = used.into_par_iter().with_max_len(1).map(run).collect();
        let runs = runs.into_iter().collect::<Result<Vec<Run>, Error>>()?;
        let groups = examples.groups().unwrap_or_default();
        let scheme = match self.latest {
            Some(_) => Scheme::Time,
            None if groups.iter().any(|&group| group != groups[0]) => Scheme::Group,
            None => Scheme::Random,
        };
        Ok((!runs.is_empty()).then(|| summary(db, examples, scheme, &splits, runs)))
    }
}
