//! Conjunctive queries by plain backtracking.

use hashbrown::HashMap;
use relsep_core::{Atom, Budget, Database, Element, Query, Stop, Var};

use crate::Fault;
use crate::fault::ensure;

/// The index of a relation, and variables.
pub(crate) type Literal = (usize, Vec<usize>);

/// A conjunctive query over the relations of one database, with variables `0..vars`.
#[derive(Clone)]
pub(crate) struct Flat {
    pub(crate) head: Vec<usize>,
    pub(crate) atoms: Vec<Literal>,
    pub(crate) vars: usize,
}

impl Flat {
    /// Rejects a query that is not conjunctive, or has a relation or condition that `db` lacks.
    pub(crate) fn new(db: &Database, query: &Query, arity: usize) -> Result<Self, Fault> {
        ensure(
            query.head.len() == arity,
            "a query has the wrong number of free variables",
        )?;
        let literal = |atom: &Atom| {
            let is_it = |&index: &usize| {
                db.relations()[index].arity() == atom.vars().len()
                    && db.atom(index, atom.vars()) == *atom
            };
            let relation = (0..db.relations().len()).find(is_it);
            let fault = || {
                Fault::Rejected(
                    "a query has an atom that is no relation or listed condition".into(),
                )
            };
            Ok((relation.ok_or_else(fault)?, numbers(atom.vars())))
        };
        let atoms: Vec<Literal> = query
            .atoms
            .iter()
            .map(literal)
            .collect::<Result<_, Fault>>()?;
        let head = numbers(&query.head);
        let all = || atoms.iter().flat_map(|(_, args)| args).chain(&head);
        let vars = all().max().map_or(0, |last| last + 1);
        ensure(
            vars <= (1 << 20) + all().count(),
            "a query numbers its variables too sparsely",
        )?;
        Ok(Self { head, atoms, vars })
    }

    pub(crate) fn most_occurrences(&self) -> usize {
        let mut counts = vec![0; self.vars];
        self.atoms
            .iter()
            .flat_map(|(_, args)| args)
            .for_each(|&var| counts[var] += 1);
        counts.into_iter().max().unwrap_or(0)
    }
}

fn numbers(vars: &[Var]) -> Vec<usize> {
    vars.iter().map(|&var| var as usize).collect()
}

/// Atoms that are connected through variables with no value yet: one to match, then the rest.
struct Part {
    atom: usize,
    /// The variables of all those atoms that have a value by then.
    given: Vec<usize>,
    rest: Vec<Part>,
}

pub(crate) struct Evaluator<'a> {
    db: &'a Database,
    query: &'a Flat,
    budget: &'a Budget,
    parts: Vec<Part>,
}

/// The answers for parts, so that a long tree is not searched once for each walk.
type Memo = HashMap<(usize, Vec<Element>), bool>;

impl<'a> Evaluator<'a> {
    pub(crate) fn new(db: &'a Database, query: &'a Flat, budget: &'a Budget) -> Result<Self, Stop> {
        let mut known = vec![false; query.vars];
        query.head.iter().for_each(|&var| known[var] = true);
        let parts = split(query, (0..query.atoms.len()).collect(), &mut known, budget)?;
        Ok(Self {
            db,
            query,
            budget,
            parts,
        })
    }

    pub(crate) fn holds(&self, tuple: &[Element]) -> Result<bool, Stop> {
        let mut values = vec![0; self.query.vars];
        let pairs = || self.query.head.iter().zip(tuple);
        pairs().for_each(|(&var, &element)| values[var] = element);
        let fits = pairs().all(|(&var, &element)| values[var] == element);
        Ok(fits && self.all(&self.parts, &mut values, &mut Memo::new())?)
    }

    fn all(&self, parts: &[Part], values: &mut [Element], memo: &mut Memo) -> Result<bool, Stop> {
        for part in parts {
            let is_deep = part.rest.iter().any(|next| !next.rest.is_empty());
            let key = is_deep.then(|| {
                (
                    part.atom,
                    part.given.iter().map(|&var| values[var]).collect(),
                )
            });
            let holds = match key.as_ref().and_then(|key| memo.get(key)) {
                Some(&holds) => holds,
                None => self.one(part, values, memo)?,
            };
            if memo.len() < 1 << 20 {
                memo.extend(key.map(|key| (key, holds)));
            }
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn one(&self, part: &Part, values: &mut [Element], memo: &mut Memo) -> Result<bool, Stop> {
        let (relation, args) = &self.query.atoms[part.atom];
        let relation = &self.db.relations()[*relation];
        let is_given = |at: &usize| part.given.binary_search(&args[*at]).is_ok();
        let lookups = (0..args.len())
            .filter(is_given)
            .map(|at| relation.matches(at, values[args[at]]));
        let rows = lookups.min_by_key(|rows| rows.len());
        let count = rows.map_or(relation.tuples().len(), <[u32]>::len);
        self.budget.spend(30 + 10 * count as u64)?;
        for at in 0..count {
            let tuple = relation
                .tuples()
                .get(rows.map_or(at, |rows| rows[at] as usize));
            let positions = || 0..args.len();
            positions()
                .filter(|at| !is_given(at))
                .for_each(|at| values[args[at]] = tuple[at]);
            if positions().all(|at| values[args[at]] == tuple[at])
                && self.all(&part.rest, values, memo)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn split(
    query: &Flat,
    mut atoms: Vec<usize>,
    known: &mut [bool],
    budget: &Budget,
) -> Result<Vec<Part>, Stop> {
    let args = |atom: usize| query.atoms[atom].1.iter().copied();
    budget.spend(100 + 50 * atoms.len() as u64)?;
    let mut holders: HashMap<usize, Vec<usize>> = HashMap::new();
    for &atom in &atoms {
        args(atom)
            .filter(|&var| !known[var])
            .for_each(|var| holders.entry(var).or_default().push(atom));
    }
    let mut groups = Vec::new();
    while let Some(first) = atoms.pop() {
        let (mut group, mut next) = (vec![first], 0);
        while let Some(&atom) = group.get(next) {
            group.extend(args(atom).filter_map(|var| holders.remove(&var)).flatten());
            next += 1;
        }
        group.sort_unstable();
        group.dedup();
        atoms.retain(|atom| group.binary_search(atom).is_err());
        groups.push(group);
    }
    drop((holders, atoms));
    groups.sort_by_key(Vec::len);
    let mut parts = Vec::new();
    for mut group in groups {
        let mut given: Vec<usize> = group
            .iter()
            .flat_map(|&atom| args(atom))
            .filter(|&var| known[var])
            .collect();
        given.sort_unstable();
        given.dedup();
        let open = |atom: usize| args(atom).filter(|&var| !known[var]).count();
        let tightness = |&at: &usize| (args(group[at]).all(|var| !known[var]), open(group[at]));
        let atom = group.remove((0..group.len()).min_by_key(tightness).unwrap_or(0));
        args(atom).for_each(|var| known[var] = true);
        let rest = split(query, group, known, budget)?;
        parts.push(Part { atom, given, rest });
    }
    Ok(parts)
}
