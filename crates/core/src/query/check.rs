//! The rules that a query must keep before it is evaluated or translated.

use crate::{Aggregate, Atom, Bound, Error, Measure, Query, Schema, Test};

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

    /// Checks also that a `schema` of tables has each of its joins.
    pub fn check_over(&self, schema: &Schema) -> Result<(), Error> {
        self.check()?;
        let is_known = |(name, arity): &(&str, usize)| {
            schema.is_facts()
                || schema
                    .join(name)
                    .is_some_and(|join| join.tables().len() == *arity)
        };
        match self
            .relations()
            .into_iter()
            .find(|relation| !is_known(relation))
        {
            Some((name, arity)) => Err(Error::Query(format!(
                "the schema has no join {name} of {arity} tables"
            ))),
            None => Ok(()),
        }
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
            Atom::Aggregate(var, aggregate) => {
                let is_own = depth == 0 && aggregate.path.is_empty() && self.head.contains(var);
                let is_calendar = matches!(aggregate.measure, Measure::Calendar(_));
                require(is_own || !is_calendar, "only an example has a cutoff")?;
                aggregate.check_at(depth)
            }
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
