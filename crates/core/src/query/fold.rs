//! Turning the tree-shaped parts of a flat conjunction into nested tests.

use hashbrown::HashMap;

use crate::{Aggregate, Atom, Edge, Query, Step, Var};

/// Deeper chains stay flat, so that whatever recurses over the result has a small stack.
const MAX_ROUNDS: usize = 32;

impl Query {
    /// An equivalent query in which each join that leads to a leaf, with the tests on that leaf,
    /// has become an [`exists`](Aggregate::exists). Only joins on cycles, between free variables or
    /// with several constrained ends stay [relation atoms](Atom::Relation).
    #[must_use]
    pub fn folded(&self) -> Self {
        let mut atoms = self.atoms.clone();
        for _ in 0..MAX_ROUNDS {
            let ears = self.ears(&atoms);
            if ears.is_empty() {
                break;
            }
            let mut filters: HashMap<Var, Vec<Atom>> =
                ears.values().map(|ear| (ear.leaf, Vec::new())).collect();
            let mut kept = Vec::new();
            for (at, atom) in atoms.into_iter().enumerate() {
                match atom.vars() {
                    [var] if filters.contains_key(var) => {
                        filters.entry(*var).or_default().push(atom.about(0));
                    }
                    _ => kept.push((at, atom)),
                }
            }
            let fold = |(at, atom): (usize, Atom)| match ears.get(&at) {
                Some(ear) => {
                    let mut step = Step::new(vec![ear.edge.clone()]);
                    let tests = filters.remove(&ear.leaf).filter(|tests| !tests.is_empty());
                    step.filter = tests.map(Query::unary);
                    Atom::Aggregate(atom.vars()[ear.edge.from], Aggregate::exists(vec![step]))
                }
                None => atom,
            };
            atoms = kept.into_iter().map(fold).collect();
        }
        Self::new(self.head.clone(), atoms)
    }

    /// The joins, by index, that share just one variable with the head and the other joins, and of
    /// whose other variables at most one is tested.
    fn ears(&self, atoms: &[Atom]) -> HashMap<usize, Ear> {
        // The uses of each variable in joins or the head, and whether it is tested.
        let mut uses: HashMap<Var, (usize, bool)> = HashMap::new();
        (self.head.iter()).for_each(|&var| uses.entry(var).or_default().0 += 1);
        for atom in atoms {
            match atom.vars() {
                [var] => uses.entry(*var).or_default().1 = true,
                vars => (vars.iter()).for_each(|&var| uses.entry(var).or_default().0 += 1),
            }
        }
        let ear = |atom: &Atom| {
            let Atom::Relation(name, args) = atom else {
                return None;
            };
            let (shared, own): (Vec<_>, Vec<_>) =
                (0..args.len()).partition(|&at| uses[&args[at]].0 > 1);
            let tested: Vec<_> = own.iter().filter(|&&at| uses[&args[at]].1).collect();
            let (&[from], [] | [_]) = (&shared[..], &tested[..]) else {
                return None;
            };
            let to = *tested.first().copied().or(own.first())?;
            let edge = Edge::new(name, args.len(), from, to);
            let leaf = args[to];
            (args.len() > 1).then_some(Ear { edge, leaf })
        };
        let found = atoms.iter().enumerate();
        found.filter_map(|(at, a)| Some((at, ear(a)?))).collect()
    }
}

struct Ear {
    edge: Edge,
    leaf: Var,
}

impl Atom {
    /// The same test of one variable, about `var`.
    pub(crate) fn about(self, var: Var) -> Self {
        match self {
            Self::Relation(name, _) => Self::Relation(name, vec![var]),
            Self::Condition(_, condition) => Self::Condition(var, condition),
            Self::Aggregate(_, aggregate) => Self::Aggregate(var, aggregate),
            Self::Not(_, query) => Self::Not(vec![var], query),
            Self::Compare(comparison, _) => Self::Compare(comparison, [var; 2]),
        }
    }
}
