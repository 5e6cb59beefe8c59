//! The features and predictions of a classifier. Each of its lines is evaluated once.

use rayon::prelude::*;

use super::select::cutoffs;
use crate::{
    Band, BitSet, Bound, Classifier, Database, Error, Line, LinearClassifier, Prediction, Range,
    Subject, Time, Tuples, Values,
};

impl Classifier {
    /// For each of the [`features`](Self::features), the indices of the `tuples` that it is true of.
    pub fn truth(&self, db: &Database, tuples: &Tuples) -> Result<Vec<BitSet>, Error> {
        let cutoffs = cutoffs(db, tuples)?;
        let cards = self.scorecards().par_iter();
        joined(cards.map(|card| card.truth(db, tuples, &cutoffs)))
    }

    /// The prediction for each of the `tuples`.
    pub fn predict(&self, db: &Database, tuples: &Tuples) -> Result<Vec<Prediction>, Error> {
        let truth = self.truth(db, tuples)?;
        let indices = (0..tuples.len()).into_par_iter().with_min_len(256);
        Ok(indices.map(|i| self.decide(&truth, i)).collect())
    }
}

type Truth = Result<Vec<BitSet>, Error>;

fn joined(parts: impl IndexedParallelIterator<Item = Truth>) -> Truth {
    // Collected in order first, so that the error is the same on any number of threads.
    let parts: Vec<Truth> = parts.with_max_len(1).collect();
    Ok(parts.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
}

impl LinearClassifier {
    fn truth(&self, db: &Database, tuples: &Tuples, cutoffs: &[Time]) -> Truth {
        let features = self.features.par_iter();
        match self.lines() {
            [] => joined(features.map(|it| Ok(vec![it.query.evaluate_at(db, tuples, cutoffs)?]))),
            lines => joined(lines.par_iter().map(|line| line.truth(db, tuples, cutoffs))),
        }
    }
}

impl Line {
    /// The indices of the `tuples` in each band.
    pub fn rows(&self, db: &Database, tuples: &Tuples) -> Result<Vec<BitSet>, Error> {
        self.within(
            &Vec::from_iter(&self.bands),
            db,
            tuples,
            &cutoffs(db, tuples)?,
        )
    }

    /// The same for each band that has points.
    fn truth(&self, db: &Database, tuples: &Tuples, cutoffs: &[Time]) -> Truth {
        self.within(&Vec::from_iter(self.scoring()), db, tuples, cutoffs)
    }

    fn within(&self, bands: &[&Band], db: &Database, tuples: &Tuples, cutoffs: &[Time]) -> Truth {
        let scoring = bands.iter().filter(|band| band.scores());
        scoring
            .filter_map(|band| self.query(&band.range))
            .try_for_each(|query| query.check())?;
        if bands.is_empty() || !self.subject.has_one_answer(db.schema()) {
            let queries = bands.iter().filter_map(|band| self.query(&band.range));
            return queries
                .map(|query| query.evaluate_at(db, tuples, cutoffs))
                .collect();
        }
        let each = |set: &dyn Fn(&Range) -> BitSet| {
            Ok(bands.iter().map(|band| set(&band.range)).collect())
        };
        match &self.subject {
            Subject::Rule(query) => {
                let holds = query.evaluate_at(db, tuples, cutoffs)?;
                each(&|range| match range {
                    Range::Holds(true) => holds.clone(),
                    _ => holds.clone().complement(),
                })
            }
            Subject::Quantity(_, quantity) => {
                let values = self.subject.values_at(db, tuples, cutoffs)?;
                each(&|range| {
                    between(&values, range, |value, bound| {
                        quantity.measure.is_within(value, bound)
                    })
                })
            }
            Subject::Attribute(_, it) => {
                let values = self.subject.values_at(db, tuples, cutoffs)?;
                let column = db.attribute(&it.table, &it.column, Some(it.kind))?.1;
                each(&|range| match (range, column) {
                    (Range::In(listed), Values::Category { names, .. }) => {
                        among(&values, names, |name| listed.contains(name))
                    }
                    (Range::Other, Values::Category { names, .. }) => {
                        among(&values, names, |name| self.listed().all(|own| own != name))
                    }
                    _ => between(&values, range, |value, bound| match bound {
                        Bound::AtLeast(cut) => value >= it.cut(cut),
                        Bound::Below(cut) => value < it.cut(cut),
                    }),
                })
            }
        }
    }
}

/// The `values` in a `range` that lists no category.
fn between(values: &[f64], range: &Range, is_within: impl Fn(f64, Bound) -> bool) -> BitSet {
    let (bounds, is_missing) = (range.bounds(), *range == Range::Missing);
    BitSet::from_fn(values.len(), |i| {
        values[i].is_nan() == is_missing && bounds.iter().all(|&bound| is_within(values[i], bound))
    })
}

/// The `codes` whose `names` pass.
fn among(codes: &[f64], names: &[String], passes: impl Fn(&String) -> bool) -> BitSet {
    let passing = Vec::from_iter(names.iter().map(passes));
    BitSet::from_fn(codes.len(), |i| {
        !codes[i].is_nan() && passing[codes[i] as usize]
    })
}
