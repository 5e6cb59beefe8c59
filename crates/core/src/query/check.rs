//! The rules that a query must keep before it is evaluated or translated.

use crate::{Aggregate, Atom, Bound, Error, Measure, Query, Test};

/// The most aggregates inside one another, and the most steps in one path.
const MAX_DEPTH: usize = 64;

impl Query {
    /// Checks that the query is well formed and within the limits on its size.
    pub fn check(&self) -> Result<(), Error> {
        self.check_at(0)?;
        if self.size() > Self::MAX_ATOMS {
            return Err(Error::Limit {
                what: "atoms in a query",
                limit: Self::MAX_ATOMS,
            });
        }
        Ok(())
    }

    fn check_at(&self, depth: usize) -> Result<(), Error> {
        require(!self.head.is_empty(), "it has no free variable")?;
        require(
            depth == 0 || self.head.len() == 1,
            "a filter must be about one row",
        )?;
        self.atoms.iter().try_for_each(|atom| match atom {
            Atom::Relation(_, args) => require(!args.is_empty(), "an atom has no arguments"),
            Atom::Condition(_, condition) => match &condition.test {
                Test::AtLeast(t) | Test::Below(t) => finite(*t),
                Test::In(names) | Test::NotIn(names) => {
                    require(!names.is_empty(), "a condition lists no category")
                }
                _ => Ok(()),
            },
            Atom::Aggregate(_, aggregate) => aggregate.check_at(depth),
        })
    }
}

impl Aggregate {
    fn check_at(&self, depth: usize) -> Result<(), Error> {
        let depth = depth + self.path.len().max(1);
        if depth > MAX_DEPTH {
            return Err(Error::Limit {
                what: "steps inside one another in a query",
                limit: MAX_DEPTH,
            });
        }
        for step in &self.path {
            require(!step.edges.is_empty(), "a step has no edge")?;
            for edge in &step.edges {
                let sound = edge.from != edge.to && edge.from.max(edge.to) < edge.arity;
                require(sound, "an edge needs two positions of its relation")?;
                require(edge.arity <= Query::MAX_ATOMS, "an edge is too wide")?;
            }
            let positive = step.window.is_none_or(|window| window > 0);
            require(positive, "a window must be positive")?;
            step.filter.iter().try_for_each(|q| q.check_at(depth))?;
        }
        if let Measure::Share(query) = &self.measure {
            query.check_at(depth)?;
        }
        let (Bound::AtLeast(threshold) | Bound::Below(threshold)) = self.bound;
        finite(threshold)
    }
}

fn finite(threshold: f64) -> Result<(), Error> {
    require(threshold.is_finite(), "a threshold is not finite")
}

fn require(holds: bool, cause: &str) -> Result<(), Error> {
    if holds {
        Ok(())
    } else {
        Err(Error::Query(cause.into()))
    }
}
