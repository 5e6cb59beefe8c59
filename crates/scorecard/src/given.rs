//! The lines of a refit, each evaluated once for all the fits of its validation.

use rayon::prelude::*;
use relsep_core::{Band, BitSet, Database, Error, Examples, Line as Shown, Range, Subject, Tuples};

use crate::limits::Limits;
use crate::objective::Objective;
use crate::points::{as_kept, with_bands};
use crate::revision::Revision;
use crate::search::{Line, Selection};
use crate::validate::folds;

/// A revision, with the examples in each band of its lines.
pub(crate) struct Given {
    pub(crate) revision: Revision,
    /// In the order of their keys.
    tuples: Tuples,
    known: Vec<Measured>,
}

/// A line, and the rows in each of its bands.
pub(crate) type Measured = (Shown, Vec<BitSet>);

impl Given {
    pub(crate) fn blank() -> Self {
        Self {
            revision: Revision::blank(),
            tuples: Tuples::new(1, Vec::new()),
            known: Vec::new(),
        }
    }

    /// Evaluates the lines of a `revision`, but for those that an `earlier` one has on the same examples.
    pub(crate) fn new(
        db: &Database,
        examples: &Examples,
        revision: &Revision,
        earlier: Option<&Self>,
    ) -> Result<Self, Error> {
        let (tuples, mut revision) = (
            examples.tuples().select(folds::by_key(examples)),
            revision.clone(),
        );
        let measure = |line: &mut Shown| {
            line.bands
                .iter_mut()
                .for_each(|band| band.points = 0.into());
            complete(line);
            let known =
                earlier.and_then(|earlier| earlier.known.iter().find(|known| known.0 == *line));
            known
                .cloned()
                .map_or_else(|| Ok((line.clone(), line.rows(db, &tuples)?)), Ok)
        };
        let lines = Vec::from_iter(
            revision
                .lines
                .iter_mut()
                .flatten()
                .filter(|line| !line.bands.is_empty()),
        );
        let known: Vec<Result<_, Error>> =
            lines.into_par_iter().with_max_len(1).map(measure).collect();
        Ok(Self {
            known: known.into_iter().collect::<Result<_, _>>()?,
            revision,
            tuples,
        })
    }

    /// What no new line may ask.
    pub(crate) fn barred(&self) -> Vec<&Subject> {
        let own = self
            .revision
            .lines
            .iter()
            .flatten()
            .map(|line| &line.subject);
        own.chain(&self.revision.barred).collect()
    }

    /// The lines of each scorecard on some of the examples, which are in the order of their keys.
    /// Those that lack bands get them here, so that no other example has a say in them.
    pub(crate) fn on(
        &self,
        db: &Database,
        examples: &Examples,
        limits: &Limits,
        price: f64,
    ) -> Result<Vec<Vec<Measured>>, Error> {
        let (tuples, mut cards) = (examples.tuples(), Vec::new());
        let places = places(tuples, &self.tuples);
        let known = |line: &Shown| {
            let (line, rows) = self.known.iter().find(|known| known.0 == *line)?;
            let is_used = |(band, rows): &(&Band, &BitSet)| {
                !(rows.is_empty() && is_rest(&band.range) && line.bands.len() > 1)
            };
            let (bands, rows): (Vec<&Band>, Vec<&BitSet>) =
                line.bands.iter().zip(rows).filter(is_used).unzip();
            let mut line = line.clone();
            line.bands = bands.into_iter().cloned().collect();
            Some((
                line,
                rows.into_iter().map(|rows| among(rows, &places)).collect(),
            ))
        };
        for (card, lines) in self.revision.lines.iter().enumerate() {
            let mut done = Vec::from_iter(lines.iter().map(known));
            for (at, line) in lines
                .iter()
                .enumerate()
                .filter(|line| line.1.bands.is_empty())
            {
                let model = Objective::new(examples)
                    .bare(&BitSet::full(examples.len()))
                    .remove(card);
                let others = done
                    .iter()
                    .flatten()
                    .map(|(line, rows): &Measured| as_kept(db, line, rows));
                let chosen = Selection::new(model, limits, [price; 2])
                    .with(others.collect::<Result<_, _>>()?, []);
                let line = with_bands(db, tuples, line, &chosen)?;
                done[at] = Some((line.clone(), line.rows(db, tuples)?));
            }
            cards.push(done.into_iter().flatten().collect());
        }
        Ok(cards)
    }
}

/// The lines as the search holds them, on the rows at some `places`.
pub(crate) fn kept(
    db: &Database,
    cards: &[Vec<Measured>],
    places: &[usize],
) -> Result<Vec<Vec<Line>>, Error> {
    let line = |(line, rows): &Measured| {
        as_kept(
            db,
            line,
            &Vec::from_iter(rows.iter().map(|rows| among(rows, places))),
        )
    };
    cards
        .iter()
        .map(|card| card.iter().map(line).collect())
        .collect()
}

/// Where each of `some` tuples is among `all`. Both are in the order of their keys.
fn places(some: &Tuples, all: &Tuples) -> Vec<usize> {
    let mut places = 0..all.len();
    (0..some.len())
        .filter_map(|at| places.find(|&place| all.key(place) == some.key(at)))
        .collect()
}

fn among(rows: &BitSet, places: &[usize]) -> BitSet {
    BitSet::from_fn(places.len(), |at| rows.contains(places[at]))
}

fn is_rest(range: &Range) -> bool {
    matches!(range, Range::Missing | Range::Other)
}

/// Adds bands for answers that earlier data did not have.
fn complete(line: &mut Shown) {
    let rest = match line.subject {
        Subject::Rule(_) => [Range::Holds(false), Range::Holds(true)],
        _ => [Range::Other, Range::Missing],
    };
    for range in rest {
        let suits = range != Range::Other || line.listed().next().is_some();
        if suits && line.bands.iter().all(|band| band.range != range) {
            line.bands.push(Band::new(range, 0.into()));
        }
    }
}
