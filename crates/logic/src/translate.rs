//! Queries as formulas.

use std::collections::BTreeMap;

use relsep_core::{Aggregate, Atom, Bound, Measure, Query, Step};

use crate::{Comparison, Formula, Term};

impl Formula {
    /// The formula that says what `query` says, of the variables in `head`. Its own variables are
    /// `z1`, `z2` and so on. None if the query has a window, or a measure other than a count.
    pub fn of_query(query: &Query, head: &[String]) -> Option<Self> {
        Translator(0).query(query, head)
    }
}

/// Holds the number of variables made so far.
struct Translator(usize);

/// Variables, and what they must satisfy.
type Walk = (Vec<String>, Vec<Formula>);

impl Translator {
    fn fresh(&mut self) -> String {
        self.0 += 1;
        format!("z{}", self.0)
    }

    fn query(&mut self, query: &Query, head: &[String]) -> Option<Formula> {
        let (mut names, mut bound, mut parts) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (&var, name) in query.head.iter().zip(head) {
            let first = names.entry(var).or_insert_with(|| name.clone());
            parts.extend((first != name).then(|| Formula::Equal(first.clone(), name.clone())));
        }
        for atom in &query.atoms {
            let mut args = Vec::new();
            for &var in atom.vars() {
                let name = names.entry(var).or_insert_with(|| {
                    bound.push(self.fresh());
                    bound[bound.len() - 1].clone()
                });
                args.push(name.clone());
            }
            parts.push(match atom {
                Atom::Relation(name, _) => Formula::Relation(name.clone(), args),
                Atom::Condition(_, condition) => Formula::Condition(args.pop()?, condition.clone()),
                Atom::Aggregate(_, aggregate) => self.aggregate(aggregate, args.first()?)?,
                _ => return None,
            });
        }
        Some(Formula::exists(bound, Formula::all(parts)))
    }

    fn aggregate(&mut self, aggregate: &Aggregate, start: &str) -> Option<Formula> {
        if aggregate.measure != Measure::Count {
            return None;
        }
        let walks = self.walks(&aggregate.path, start)?.into_iter();
        let walks = walks.map(|(bound, parts)| (bound, Formula::all(parts)));
        let (comparison, bound) = match aggregate.bound {
            Bound::AtLeast(bound) => (Comparison::AtLeast, bound.ceil() as i64),
            Bound::Below(bound) => (Comparison::Less, bound.ceil() as i64),
        };
        if bound == 1 {
            let some = Formula::any(walks.map(|(bound, body)| Formula::exists(bound, body)));
            return Some(if comparison == Comparison::Less {
                some.negated()
            } else {
                some
            });
        }
        let count = |(bound, body): (Vec<_>, Formula)| {
            if bound.is_empty() {
                Term::Integer(1)
            } else {
                Term::Count(bound, body.into())
            }
        };
        let mut counts: Vec<_> = walks.map(count).collect();
        let total = if counts.len() == 1 {
            counts.remove(0)
        } else {
            Term::Sum(counts)
        };
        Some(Formula::Compare(total, comparison, Term::Integer(bound)))
    }

    /// A walk for each choice of an edge at each step.
    fn walks(&mut self, path: &[Step], start: &str) -> Option<Vec<Walk>> {
        let Some((step, rest)) = path.split_first() else {
            return Some(vec![Walk::default()]);
        };
        if step.window.is_some() {
            return None;
        }
        let end = self.fresh();
        let filter = match &step.filter {
            Some(filter) => self.query(filter, std::slice::from_ref(&end))?,
            None => Formula::Constant(true),
        };
        let (onward, mut walks) = (self.walks(rest, &end)?, Vec::new());
        for edge in &step.edges {
            let mut bound = vec![end.clone()];
            let args = (0..edge.arity).map(|position| match position {
                _ if position == edge.from => start.into(),
                _ if position == edge.to => end.clone(),
                _ => {
                    bound.push(self.fresh());
                    bound[bound.len() - 1].clone()
                }
            });
            let here = [
                Formula::Relation(edge.relation.clone(), args.collect()),
                filter.clone(),
            ];
            let extended =
                |(more, parts): &Walk| ([&bound, &more[..]].concat(), [&here, &parts[..]].concat());
            walks.extend(onward.iter().map(extended));
        }
        Some(walks)
    }
}
