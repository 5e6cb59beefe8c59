//! The tuples that a query or the features of a classifier select.

use rayon::prelude::*;

use super::plan::Plan;
use crate::{BitSet, Database, Error, Query, Time, Tuples};

impl Query {
    /// The indices of those `tuples` that the query is true of.
    ///
    /// Tree-shaped parts take one pass over the rows that they reach, and the rest a backtracking
    /// join. Under a cutoff the query may test the tuple's own rows, while joins reach only
    /// undated and earlier rows.
    pub fn evaluate(&self, db: &Database, tuples: &Tuples) -> Result<BitSet, Error> {
        self.evaluate_at(db, tuples, &cutoffs(db, tuples)?)
    }

    /// `cutoffs` has one for each tuple, or none at all.
    pub(super) fn evaluate_at(
        &self,
        db: &Database,
        tuples: &Tuples,
        cutoffs: &[Time],
    ) -> Result<BitSet, Error> {
        self.check()?;
        if self.head.len() != tuples.arity() {
            let (head, arity) = (self.head.len(), tuples.arity());
            return Err(Error::Examples(format!(
                "the query is about {head} elements at a time, and the examples have {arity}"
            )));
        }
        let asked = tuples.iter().flatten().map(|&element| element as usize);
        let asked = BitSet::from_members(db.size(), asked);
        let plan = Plan::among(db, &self.folded(), false, &asked)?;
        if let (Some(passing), 1) = (plan.settled(), tuples.arity()) {
            let passes = |i: usize| passing.contains(tuples.get(i)[0] as usize);
            return db.unless_stopped(Ok(BitSet::from_fn(tuples.len(), passes)));
        }
        let truth: Vec<bool> = (0..tuples.len())
            .into_par_iter()
            .with_min_len(1024)
            .map(|i| plan.holds(tuples.get(i), cutoffs.get(i).copied()))
            .collect();
        db.unless_stopped(Ok(BitSet::from_fn(truth.len(), |i| truth[i])))
    }
}

/// The cutoffs of some tuples, if they can be asked about.
pub(super) fn cutoffs(db: &Database, tuples: &Tuples) -> Result<Vec<Time>, Error> {
    db.check(tuples)?;
    let cutoffs = db.cutoffs(tuples);
    let missing = cutoffs.iter().position(|&cutoff| cutoff == Time::MIN);
    match missing.filter(|_| db.schema().clock.is_some()) {
        Some(at) => Err(Error::Examples(format!(
            "{} has no cutoff, and so no score",
            db.id(tuples.get(at))
        ))),
        None => Ok(cutoffs),
    }
}
