//! Conjunctive queries over numbered relations: homomorphisms, cores and a canonical form.

use relsep_core::{Budget, Stop, Var};

const UNSET: Var = Var::MAX;

/// An atom. The arguments come first in the order, so that the least atom is a connected one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal {
    pub(crate) args: Vec<Var>,
    pub(crate) relation: usize,
}

/// A query whose variables are small numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Body {
    pub(crate) head: Vec<Var>,
    pub(crate) atoms: Vec<Literal>,
}

/// A partial renaming of variables to 0, 1, 2, ... in order of appearance.
#[derive(Clone)]
struct Naming {
    names: Vec<Var>,
    next: Var,
}

impl Naming {
    fn name(&mut self, vars: &[Var]) -> Vec<Var> {
        let name = |&var: &Var| {
            let name = &mut self.names[var as usize];
            if *name == UNSET {
                *name = self.next;
                self.next += 1;
            }
            *name
        };
        vars.iter().map(name).collect()
    }
}

impl Body {
    /// The query with `arity` distinct free variables and no atoms.
    pub(crate) fn empty(arity: usize) -> Self {
        let (head, atoms) = ((0..arity as Var).collect(), Vec::new());
        Self { head, atoms }
    }

    pub(crate) fn with(&self, atom: Literal) -> Self {
        let mut longer = self.clone();
        longer.atoms.push(atom);
        longer
    }

    /// One more than the greatest variable.
    pub(crate) fn vars(&self) -> usize {
        let all = self.arguments().chain(self.head.iter().copied());
        all.max().map_or(0, |last| last as usize + 1)
    }

    fn arguments(&self) -> impl Iterator<Item = Var> {
        self.atoms.iter().flat_map(|atom| &atom.args).copied()
    }

    /// The number of argument positions that each variable fills.
    pub(crate) fn occurrences(&self) -> Vec<usize> {
        let mut counts = vec![0; self.vars()];
        self.arguments().for_each(|var| counts[var as usize] += 1);
        counts
    }

    pub(crate) fn occurs_at_most(&self, limit: Option<usize>) -> bool {
        limit.is_none_or(|limit| self.occurrences().iter().all(|&count| count <= limit))
    }

    /// The least way to order the atoms and name the variables. Isomorphic queries get the same.
    pub(crate) fn canonical(&self, budget: &Budget) -> Result<Self, Stop> {
        let mut naming = Naming {
            names: vec![UNSET; self.vars()],
            next: 0,
        };
        let head = naming.name(&self.head);
        let mut tied = vec![(naming, self.atoms.iter().collect::<Vec<_>>())];
        let mut atoms = Vec::new();
        for _ in &self.atoms {
            let mut least: Option<Literal> = None;
            for (naming, rest) in std::mem::take(&mut tied) {
                budget.spend((rest.len() * (40 + naming.names.len())) as u64)?;
                for (at, atom) in rest.iter().enumerate() {
                    let mut naming = naming.clone();
                    let (args, relation) = (naming.name(&atom.args), atom.relation);
                    let named = Literal { args, relation };
                    if least.as_ref().is_none_or(|least| named < *least) {
                        tied.clear();
                        least = Some(named);
                    } else if least != Some(named) {
                        continue;
                    }
                    let mut rest = rest.clone();
                    rest.swap_remove(at);
                    tied.push((naming, rest));
                }
                if tied.len() * (self.atoms.len() + 16) > 1 << 25 {
                    return Err(Stop::Memory);
                }
            }
            atoms.extend(least);
        }
        Ok(Self { head, atoms })
    }

    /// Whether there is a homomorphism to `target` that takes the head to its head.
    pub(crate) fn maps_to(&self, target: &Self, budget: &Budget) -> Result<bool, Stop> {
        let mut image = vec![UNSET; self.vars()];
        if self.head.len() != target.head.len() || !unify(&mut image, &self.head, &target.head) {
            return Ok(false);
        }
        let mut stack = vec![(image, self.atoms.iter().collect::<Vec<_>>())];
        while let Some((image, mut rest)) = stack.pop() {
            budget.spend((20 + rest.len() * target.atoms.len()) as u64)?;
            let choices = |&at: &usize| candidates(rest[at], &image, target).count();
            let Some(tightest) = (0..rest.len()).min_by_key(choices) else {
                return Ok(true);
            };
            let atom = rest.swap_remove(tightest);
            for fact in candidates(atom, &image, target) {
                let mut image = image.clone();
                if unify(&mut image, &atom.args, &fact.args) {
                    stack.push((image, rest.clone()));
                }
            }
        }
        Ok(false)
    }

    /// The equivalent subquery with the fewest atoms.
    pub(crate) fn core(&self, budget: &Budget) -> Result<Self, Stop> {
        let mut core = self.clone();
        for at in (0..core.atoms.len()).rev() {
            let mut shorter = core.clone();
            shorter.atoms.remove(at);
            if core.maps_to(&shorter, budget)? {
                core = shorter;
            }
        }
        Ok(core)
    }
}

/// The atoms of `target` that agree with `atom` wherever `image` is set.
fn candidates<'a>(
    atom: &'a Literal,
    image: &'a [Var],
    target: &'a Body,
) -> impl Iterator<Item = &'a Literal> {
    let agrees = |(&var, &to): (&Var, &Var)| [UNSET, to].contains(&image[var as usize]);
    target.atoms.iter().filter(move |fact| {
        fact.relation == atom.relation && atom.args.iter().zip(&fact.args).all(agrees)
    })
}

fn unify(image: &mut [Var], vars: &[Var], values: &[Var]) -> bool {
    vars.iter().zip(values).all(|(&var, &value)| {
        let before = std::mem::replace(&mut image[var as usize], value);
        before == UNSET || before == value
    })
}
