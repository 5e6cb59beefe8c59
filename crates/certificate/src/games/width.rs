//! The generalized hypertree width of a query, where bags hold quantified variables only.

use hashbrown::HashSet;
use relsep_core::{Budget, Stop};

use super::sorted;
use crate::checker::Checker;
use crate::evaluate::Flat;

struct Hypergraph<'a> {
    query: &'a Flat,
    /// The atoms of each variable.
    holders: Vec<Vec<usize>>,
    k: usize,
    budget: &'a Budget,
}

impl Checker<'_> {
    /// Whether `query` has width at most `k`.
    pub(crate) fn has_width(&self, query: &Flat, k: usize) -> Result<bool, Stop> {
        let mut holders = vec![Vec::new(); query.vars];
        for (atom, (_, args)) in query.atoms.iter().enumerate() {
            args.iter().for_each(|&var| holders[var].push(atom));
        }
        let is_quantified = |var: &usize| !holders[*var].is_empty() && !query.head.contains(var);
        let quantified = (0..query.vars).filter(is_quantified).collect();
        Hypergraph {
            query,
            holders,
            k,
            budget: self.budget,
        }
        .decomposes(quantified, &mut HashSet::new())
    }
}

impl Hypergraph<'_> {
    fn neighbours(&self, var: usize) -> impl Iterator<Item = usize> {
        let all = self.holders[var]
            .iter()
            .flat_map(|&atom| &self.query.atoms[atom].1);
        all.copied().filter(|var| !self.query.head.contains(var))
    }

    /// Whether each connected part of `open` has a variable that shares a bag with the part's
    /// border, such that the rest decomposes below it.
    fn decomposes(&self, open: Vec<usize>, failed: &mut HashSet<Vec<usize>>) -> Result<bool, Stop> {
        'parts: for part in self.parts(open)? {
            let around = part.iter().flat_map(|&var| self.neighbours(var));
            let border = sorted(around.filter(|var| part.binary_search(var).is_err()));
            let beside = border.iter().flat_map(|&var| self.neighbours(var));
            let beside = sorted(beside.filter(|var| part.binary_search(var).is_ok()));
            let further = part.iter().filter(|var| beside.binary_search(var).is_err());
            if !failed.contains(&part) {
                for &var in beside.iter().chain(further) {
                    let rest = || part.iter().copied().filter(|&other| other != var).collect();
                    if self.is_covered(&[&border[..], &[var]].concat(), self.k)?
                        && self.decomposes(rest(), failed)?
                    {
                        continue 'parts;
                    }
                }
            }
            failed.insert(part);
            return Ok(false);
        }
        Ok(true)
    }

    fn parts(&self, vars: Vec<usize>) -> Result<Vec<Vec<usize>>, Stop> {
        self.budget.spend(50 * vars.len() as u64)?;
        let (mut open, mut parts) = (
            HashSet::<usize>::from_iter(vars.iter().copied()),
            Vec::new(),
        );
        for start in vars {
            let (mut part, mut next) = (Vec::from_iter(open.take(&start)), 0);
            while let Some(&var) = part.get(next) {
                part.extend(self.neighbours(var).filter(|other| open.remove(other)));
                next += 1;
            }
            parts.extend((!part.is_empty()).then(|| sorted(part)));
        }
        Ok(parts)
    }

    fn is_covered(&self, bag: &[usize], atoms: usize) -> Result<bool, Stop> {
        let Some(&first) = bag.first().filter(|_| atoms > 0) else {
            return Ok(bag.is_empty());
        };
        for &atom in &self.holders[first] {
            self.budget.spend(20)?;
            let rest = bag
                .iter()
                .filter(|var| !self.query.atoms[atom].1.contains(var));
            if self.is_covered(&Vec::from_iter(rest.copied()), atoms - 1)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
