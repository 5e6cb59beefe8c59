//! The rules that a query must keep before it is evaluated or translated.

use crate::{Aggregate, Atom, Bound, Error, Measure, Query, Schema, Test};

/// The most aggregates inside one another, and the most steps in one path.
const MAX_DEPTH: usize = 64;

impl Query {
    /// Checks that the query is well formed and within the limits on its size.
    pub fn check(&self) -> Result<(), Error> {
        self.check_at(0, true)?;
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

    /// The head `is_example` unless some join leads to it.
    fn check_at(&self, depth: usize, is_example: bool) -> Result<(), Error> {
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
                Test::Mentions(words) => {
                    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
                    let is_word = |word: &String| !word.is_empty() && word.chars().all(is_plain);
                    require(!words.is_empty(), "a condition lists no word")?;
                    let cause = "a word must be lower-case ASCII letters and digits";
                    require(words.iter().all(is_word), cause)
                }
                _ => Ok(()),
            },
            Atom::Not(args, query) => {
                let is_simple = match &query.atoms[..] {
                    [Atom::Relation(_, own), tests @ ..] => {
                        let is_inner = |var| own.contains(var) && !query.head.contains(var);
                        query.head.iter().all(|var| own.contains(var))
                            && (tests.iter())
                                .all(|it| matches!(it, Atom::Condition(var, _) if is_inner(var)))
                    }
                    _ => false,
                };
                let cause = "a negation is of one relation, and of conditions on its own variables";
                require(is_simple && args.len() == query.head.len(), cause)?;
                query.check_at(0, false)
            }
            Atom::Compare(..) => Ok(()),
            Atom::Aggregate(var, aggregate) => {
                aggregate.check_at(depth, is_example && self.head.contains(var))
            }
        })
    }
}

impl Aggregate {
    fn check_at(&self, depth: usize, is_example: bool) -> Result<(), Error> {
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
            step.filter
                .iter()
                .try_for_each(|q| q.check_at(depth, false))?;
        }
        let is_own = is_example && self.path.is_empty();
        match &self.measure {
            Measure::Share(query) => query.check_at(depth, is_own)?,
            Measure::Calendar(_) => require(is_own, "only an example has a cutoff")?,
            Measure::Distinct(_) => require(is_example, "only an example has distinct values")?,
            Measure::Last(_, times) => {
                require(is_example, "only an example has latest values")?;
                require(!self.path.is_empty(), "latest values need a join")?;
                require(*times > 0, "latest values need at least one time")?;
            }
            Measure::Ratio(parts) | Measure::Difference(parts) => {
                require(is_own, "only an example has a ratio or a difference")?;
                for part in &parts[..] {
                    let is_plain = part.measure.parts().is_empty()
                        && !matches!(part.measure, Measure::Calendar(_));
                    require(
                        is_plain,
                        "a ratio or a difference is of two measures of rows",
                    )?;
                    part.within(self.bound).check_at(depth, true)?;
                }
            }
            _ => {}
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
