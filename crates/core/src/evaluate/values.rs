//! The number that a line asks of each tuple.

use rayon::prelude::*;

use super::plan::Measured;
use super::select::cutoffs;
use crate::{
    Atom, BitSet, Bound, Database, Error, Kind, Measure, NEVER, NULL, Quantity, Query, Subject,
    Time, Tuples, Values,
};

impl Subject {
    /// For each of the `tuples` its number, which is NaN if it has none. A time is in milliseconds.
    pub fn values(&self, db: &Database, tuples: &Tuples) -> Result<Vec<f64>, Error> {
        if matches!(self, Self::Attribute(_, it) if it.kind == Kind::Category) {
            return Err(Error::Query("a category has no number".into()));
        }
        self.values_at(db, tuples, &cutoffs(db, tuples)?)
    }

    /// The answer for each of the `tuples`, of whichever kind. That to a rule is 1 or 0.
    pub fn answers(&self, db: &Database, tuples: &Tuples) -> Result<Values, Error> {
        if let Self::Rule(query) = self {
            let holds = query.evaluate(db, tuples)?;
            return Ok(Values::Number(
                (0..tuples.len())
                    .map(|at| holds.contains(at).into())
                    .collect(),
            ));
        }
        let values = self.values_at(db, tuples, &cutoffs(db, tuples)?)?;
        let Self::Attribute(_, it) = self else {
            return Ok(Values::Number(values));
        };
        let known = values
            .iter()
            .map(|&value| Some(value).filter(|it| !it.is_nan()));
        Ok(
            match db.attribute(&it.table, &it.column, Some(it.kind))?.1 {
                Values::Category { names, .. } => Values::Category {
                    codes: known
                        .map(|it| it.map_or(NULL, |code| code as u32))
                        .collect(),
                    names: names.clone(),
                },
                Values::Time(_) => Values::Time(
                    known
                        .map(|it| it.map_or(NEVER, |time| time as Time))
                        .collect(),
                ),
                Values::Number(_) => Values::Number(values),
            },
        )
    }

    /// The same as [`values`](Self::values), with the code of a category.
    pub(super) fn values_at(
        &self,
        db: &Database,
        tuples: &Tuples,
        cutoffs: &[Time],
    ) -> Result<Vec<f64>, Error> {
        let (position, quantity) = match self {
            Self::Quantity(position, quantity) => (position, quantity.clone()),
            Self::Attribute(position, it) => (
                position,
                Quantity::new(it.path.clone(), Measure::Max(it.column.clone())),
            ),
            Self::Rule(_) => return Err(Error::Query("a rule has no number".into())),
        };
        let aggregate = quantity.within(Bound::AtLeast(0.0));
        Query::unary(vec![Atom::Aggregate(0, aggregate.clone())]).check()?;
        let at = position.at as usize;
        if position.of as usize != tuples.arity() || at >= tuples.arity() {
            return Err(Error::Examples(
                "the line is about tuples of another length".into(),
            ));
        }
        let asked = BitSet::from_members(db.size(), tuples.iter().map(|tuple| tuple[at] as usize));
        let raw = match self {
            Self::Attribute(_, attribute) => Some(attribute.kind),
            _ => None,
        };
        let measured = Measured::reading(db, &aggregate, raw, false, asked)?;
        let rows = (0..tuples.len()).into_par_iter().with_min_len(1024);
        let values = rows.map(|i| measured.value(tuples.get(i)[at], cutoffs.get(i).copied()));
        db.unless_stopped(Ok(values.collect()))
    }
}
