//! Random formulas and databases, and truth straight from the definitions.

use std::collections::BTreeMap;

use fastrand::Rng;
use relsep_core::{Database, Relation, Tuples};
use relsep_logic::{Aggregator, Comparison, Formula, Term};

pub(crate) const RELATIONS: [(&str, usize); 3] = [("P", 1), ("E", 2), ("T", 3)];

pub(crate) fn database(rng: &mut Rng, size: u32) -> Database {
    let relation = |(name, arity): (&str, usize)| {
        let elements = (0..arity * rng.usize(..7)).map(|_| rng.u32(..size));
        Relation::new(name, Tuples::new(arity, elements.collect()))
    };
    Database::from_relations(size, RELATIONS.map(relation).into())
}

fn variable(rng: &mut Rng) -> String {
    ["x", "y", "z"][rng.usize(..3)].into()
}

fn binder(rng: &mut Rng) -> Vec<String> {
    let mut variables = vec![variable(rng), variable(rng)];
    variables.truncate(rng.usize(1..=2));
    variables.dedup();
    variables
}

/// A formula in the element variables x, y and z and the number variable κ.
pub(crate) fn formula(rng: &mut Rng, depth: usize) -> Formula {
    let inner = |rng: &mut Rng| formula(rng, depth - 1);
    match rng.usize(..if depth == 0 { 6 } else { 20 }) {
        0..4 => {
            let (name, arity) = RELATIONS[rng.usize(..3)];
            Formula::Relation(name.into(), (0..arity).map(|_| variable(rng)).collect())
        }
        4 => Formula::Equal(variable(rng), variable(rng)),
        5 => Formula::Distinct((0..rng.usize(1..4)).map(|_| variable(rng)).collect()),
        6 => Formula::Not(inner(rng).into()),
        7..10 => Formula::And(vec![inner(rng), inner(rng)]),
        10 => Formula::Or(vec![inner(rng), inner(rng)]),
        11 => Formula::Implies(inner(rng).into(), inner(rng).into()),
        12 => Formula::Iff(inner(rng).into(), inner(rng).into()),
        13 | 14 => Formula::Exists(binder(rng), inner(rng).into()),
        15 => Formula::Forall(binder(rng), inner(rng).into()),
        16 => Formula::Exists(vec!["κ".into()], inner(rng).into()),
        17 => Formula::Predicate("even".into(), vec![term(rng, depth - 1)]),
        _ => {
            use Comparison::{AtLeast, Equal, Less, Unequal};
            let comparison = [Equal, Equal, Unequal, Less, AtLeast][rng.usize(..5)];
            let count = Term::Count(binder(rng), inner(rng).into());
            Formula::Compare(term(rng, depth - 1), comparison, count)
        }
    }
}

fn term(rng: &mut Rng, depth: usize) -> Term {
    let inner = |rng: &mut Rng| term(rng, depth - 1);
    match rng.usize(..if depth == 0 { 3 } else { 8 }) {
        0 => Term::Integer(rng.i64(-2..5)),
        1 | 2 => Term::Variable("κ".into()),
        3 => Term::Count(binder(rng), formula(rng, depth - 1).into()),
        4 => Term::Sum(vec![inner(rng), inner(rng)]),
        5 => Term::Product(vec![inner(rng), inner(rng)]),
        6 => Term::Negative(inner(rng).into()),
        _ => {
            let aggregator = [Aggregator::Sum, Aggregator::Min, Aggregator::Max][rng.usize(..3)];
            let body = formula(rng, depth - 1).into();
            Term::Aggregate(aggregator, binder(rng), inner(rng).into(), body)
        }
    }
}

pub(crate) type Assignment = BTreeMap<String, u32>;

pub(crate) fn extensions(db: &Database, given: &Assignment, names: &[String]) -> Vec<Assignment> {
    let Some((name, rest)) = names.split_first() else {
        return vec![given.clone()];
    };
    let with = |value| {
        let mut more = given.clone();
        more.insert(name.clone(), value);
        extensions(db, &more, rest)
    };
    (0..db.size() as u32 + u32::from(name == "κ"))
        .flat_map(with)
        .collect()
}

pub(crate) fn truth(db: &Database, formula: &Formula, at: &Assignment) -> bool {
    let holds = |inner: &Formula| truth(db, inner, at);
    let values = |names: &[String]| names.iter().map(|name| at[name]).collect::<Vec<_>>();
    match formula {
        Formula::Relation(name, args) => {
            let mut tuples = db.relation(name, args.len()).unwrap().tuples().iter();
            tuples.any(|tuple| tuple == values(args))
        }
        Formula::Equal(a, b) => at[a] == at[b],
        Formula::Distinct(args) => {
            let values = values(args);
            (0..values.len()).all(|i| !values[..i].contains(&values[i]))
        }
        Formula::Not(inner) => !holds(inner),
        Formula::And(parts) => parts.iter().all(holds),
        Formula::Or(parts) => parts.iter().any(holds),
        Formula::Implies(a, b) => !holds(a) || holds(b),
        Formula::Iff(a, b) => holds(a) == holds(b),
        Formula::Exists(bound, body) => extensions(db, at, bound)
            .iter()
            .any(|at| truth(db, body, at)),
        Formula::Forall(bound, body) => extensions(db, at, bound)
            .iter()
            .all(|at| truth(db, body, at)),
        Formula::Predicate(_, terms) => value(db, &terms[0], at).is_some_and(|n| n % 2 == 0),
        Formula::Compare(a, comparison, b) => {
            let sides = value(db, a, at).zip(value(db, b, at));
            sides.is_some_and(|(a, b)| match comparison {
                Comparison::Equal => a == b,
                Comparison::Unequal => a != b,
                Comparison::Less => a < b,
                _ => a >= b,
            })
        }
        other => unreachable!("{other} is never generated"),
    }
}

fn value(db: &Database, term: &Term, at: &Assignment) -> Option<i64> {
    let solutions = |bound, body| {
        let all = extensions(db, at, bound).into_iter();
        all.filter(move |at| truth(db, body, at))
    };
    match term {
        Term::Integer(value) => Some(*value),
        Term::Variable(name) => Some(at[name].into()),
        Term::Count(bound, body) => Some(solutions(bound, body).count() as i64),
        Term::Sum(terms) => terms.iter().map(|term| value(db, term, at)).sum(),
        Term::Product(terms) => terms.iter().map(|term| value(db, term, at)).product(),
        Term::Negative(inner) => Some(-value(db, inner, at)?),
        Term::Aggregate(aggregator, bound, term, body) => {
            let values = solutions(bound, body).filter_map(|at| value(db, term, &at));
            match aggregator {
                Aggregator::Min => values.min(),
                Aggregator::Max => values.max(),
                _ => Some(values.sum()),
            }
        }
        other => unreachable!("{other} is never generated"),
    }
}
