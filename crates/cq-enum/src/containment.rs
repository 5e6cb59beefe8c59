//! Containment, cores and a canonical form for [`Query`].

use std::collections::BTreeMap;

use hashbrown::HashMap;
use relsep_core::{Atom, Budget, Query, Stop, Var};

use crate::body::{Body, Literal};

/// Whether, in every database, each tuple that `specific` selects is one that `general` selects.
///
/// Here and in [`core()`] and [`canonical_form`], a condition or aggregate is a unary relation of
/// its own: that `x >= 5` implies `x >= 3` is not seen.
pub fn is_contained(specific: &Query, general: &Query, budget: &Budget) -> Result<bool, Stop> {
    let symbols = Symbols::of(&[specific, general]);
    symbols
        .body(general)
        .maps_to(&symbols.body(specific), budget)
}

/// The equivalent query with the fewest atoms.
pub fn core(query: &Query, budget: &Budget) -> Result<Query, Stop> {
    let symbols = Symbols::of(&[query]);
    Ok(symbols.query(&symbols.body(query).core(budget)?))
}

/// The core, with its atoms ordered and its variables named so that two queries have the same
/// form exactly if they are equivalent.
pub fn canonical_form(query: &Query, budget: &Budget) -> Result<Query, Stop> {
    let symbols = Symbols::of(&[query]);
    Ok(symbols.query(&symbols.body(query).core(budget)?.canonical(budget)?))
}

/// The atoms of some queries without their variables, numbered in the order of their names.
struct Symbols(Vec<(String, Atom)>);

impl Symbols {
    fn of(queries: &[&Query]) -> Self {
        let atoms = queries.iter().flat_map(|query| &query.atoms);
        let named: BTreeMap<_, _> = atoms.map(|atom| (name(atom), atom.clone())).collect();
        Self(named.into_iter().collect())
    }

    fn body(&self, query: &Query) -> Body {
        let mut numbers = HashMap::new();
        let mut dense = |vars: &[Var]| {
            let number = |&var: &Var| {
                let next = numbers.len() as Var;
                *numbers.entry(var).or_insert(next)
            };
            vars.iter().map(number).collect()
        };
        let head = dense(&query.head);
        let literal = |atom: &Atom| {
            let name = name(atom);
            Literal {
                args: dense(atom.vars()),
                relation: self.0.partition_point(|(other, _)| *other < name),
            }
        };
        let atoms = query.atoms.iter().map(literal).collect();
        Body { head, atoms }
    }

    fn query(&self, body: &Body) -> Query {
        let atom = |atom: &Literal| on(&self.0[atom.relation].1, &atom.args);
        Query::new(body.head.clone(), body.atoms.iter().map(atom).collect())
    }
}

fn name(atom: &Atom) -> String {
    format!("{:?}", on(atom, &vec![0; atom.vars().len()]))
}

/// The same atom on other variables.
fn on(atom: &Atom, args: &[Var]) -> Atom {
    let mut moved = atom.clone();
    match &mut moved {
        Atom::Relation(_, vars) => vars.copy_from_slice(args),
        Atom::Condition(var, _) | Atom::Aggregate(var, _) => *var = args[0],
        _ => {}
    }
    moved
}
