//! Trying every small query. A claim about all of CQ\[m\] has no shorter check.

use hashbrown::HashSet;
use relsep_core::{Language, Query, Stop, Var};

use crate::Fault;
use crate::checker::Checker;
use crate::evaluate::{Evaluator, Flat, Literal};
use crate::fault::ensure;

/// Sees a query and the examples that it selects, and says whether to go on to longer ones.
type Visit<'a> = dyn FnMut(&Flat, &[usize]) -> Result<bool, Fault> + 'a;

const MOST_REMEMBERED: usize = 1 << 21;

struct Walk<'a, 'v> {
    checker: &'a Checker<'a>,
    atoms: usize,
    occurrences: usize,
    seen: HashSet<Vec<u32>>,
    visit: &'a mut Visit<'v>,
}

impl Checker<'_> {
    /// Visits the queries with at most `atoms` atoms in which every atom is connected to the head.
    /// Any other query selects nothing, or the same as its connected part. The variable at a
    /// position of `head` is the first position that has it.
    pub(crate) fn exhaust(
        &self,
        head: Vec<usize>,
        atoms: usize,
        among: &[usize],
        visit: &mut Visit,
    ) -> Result<(), Fault> {
        ensure(
            atoms <= Language::MAX_PARAMETER,
            "the bound on atoms is too large",
        )?;
        let occurrences = match self.language {
            Language::CqAtoms { occurrences, .. } => occurrences,
            _ => None,
        };
        let (vars, seen) = (self.examples.tuples().arity(), HashSet::new());
        let fits_head = |example| {
            let tuple = self.examples.tuples().get(example);
            Ok((0..vars).all(|at| tuple[head[at]] == tuple[at]))
        };
        let among = &filter(among, fits_head)?;
        let mut walk = Walk {
            checker: self,
            atoms,
            occurrences: occurrences.unwrap_or(usize::MAX),
            seen,
            visit,
        };
        walk.descend(
            &Flat {
                head,
                atoms: Vec::new(),
                vars,
            },
            among,
        )
    }

    pub(crate) fn query(&self, flat: &Flat) -> Query {
        let vars = |vars: &[usize]| vars.iter().map(|&var| var as Var).collect::<Vec<_>>();
        let atoms = flat
            .atoms
            .iter()
            .map(|(relation, args)| self.db.atom(*relation, &vars(args)));
        Query::new(vars(&flat.head), atoms.collect())
    }
}

impl Walk<'_, '_> {
    fn descend(&mut self, query: &Flat, selected: &[usize]) -> Result<(), Fault> {
        if (self.visit)(query, selected)? && query.atoms.len() < self.atoms {
            for relation in 0..self.checker.db.relations().len() {
                self.extend(query, selected, &mut (relation, Vec::new()))?;
            }
        }
        Ok(())
    }

    /// Tries each variable, old or new, as the next argument of `atom`.
    fn extend(
        &mut self,
        query: &Flat,
        selected: &[usize],
        atom: &mut Literal,
    ) -> Result<(), Fault> {
        let Checker {
            db,
            examples,
            budget,
            ..
        } = self.checker;
        let vars = atom
            .1
            .iter()
            .fold(query.vars, |vars, &var| vars.max(var + 1));
        if atom.1.len() < db.relations()[atom.0].arity() {
            let is_named = |&var: &usize| query.head.get(var).is_none_or(|&first| first == var);
            for var in (0..=vars).filter(is_named) {
                atom.1.push(var);
                self.extend(query, selected, atom)?;
                atom.1.pop();
            }
            return Ok(());
        }
        budget.spend(200 * (1 + query.atoms.len() as u64))?;
        if atom.1.iter().all(|&var| var >= query.vars) || query.atoms.contains(atom) {
            return Ok(());
        }
        let mut longer = Flat {
            vars,
            ..query.clone()
        };
        longer.atoms.push(atom.clone());
        let spelling = spelling(&longer);
        if longer.most_occurrences() > self.occurrences || self.seen.contains(&spelling) {
            return Ok(());
        }
        let evaluator = Evaluator::new(db, &longer, budget)?;
        let still = filter(selected, |example| {
            evaluator.holds(examples.tuples().get(example))
        })?;
        if !still.is_empty() && self.seen.len() < MOST_REMEMBERED {
            self.seen.insert(spelling);
        }
        self.descend(&longer, &still)
    }
}

pub(crate) fn filter(
    examples: &[usize],
    test: impl Fn(usize) -> Result<bool, Stop>,
) -> Result<Vec<usize>, Stop> {
    let kept = examples
        .iter()
        .map(|&example| Ok(test(example)?.then_some(example)));
    kept.filter_map(Result::transpose).collect()
}

/// The atoms, reordered and renamed greedily. Queries with one spelling are isomorphic, which is
/// all that skipping a repeat needs; some isomorphic ones are visited twice.
fn spelling(query: &Flat) -> Vec<u32> {
    let mut names = query.head.clone();
    let mut rest: Vec<&Literal> = query.atoms.iter().collect();
    let mut spelling = Vec::new();
    let name = |names: &[usize], var: usize| {
        names
            .iter()
            .position(|&named| named == var)
            .unwrap_or(names.len())
    };
    while !rest.is_empty() {
        rest.sort_by_key(|(relation, args)| {
            (args.iter().map(|&var| name(&names, var)).min(), *relation)
        });
        let (relation, args) = rest.remove(0);
        spelling.push(*relation as u32);
        for &var in args {
            spelling.push(name(&names, var) as u32);
            if !names.contains(&var) {
                names.push(var);
            }
        }
    }
    spelling
}
