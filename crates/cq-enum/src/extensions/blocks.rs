//! The blocks that queries are glued from: single atoms, and bodies with no cut variable.
//!
//! Blocks grow an atom at a time along an ear decomposition, so a body on its way to being one is
//! a chain with at most two loose ends. A body that matches nothing is dropped with all above it.

use hashbrown::HashSet;
use relsep_core::{BitSet, Budget, Stop, Var};

use super::memory::Memory;
use super::world::{Link, World};
use crate::Options;
use crate::body::{Body, Literal};

/// A body over the links of a [`World`].
///
/// One with a head is a bridge between the parts of a tuple: it is a block once the head is
/// counted as an atom, and its atoms are connected through quantified variables.
#[derive(Clone)]
pub(super) struct Block {
    pub(super) body: Body,
    pub(super) sorts: Vec<usize>,
    /// The arc-consistent values of each variable.
    pub(super) domains: Vec<BitSet>,
    /// Whether there is no cut variable.
    pub(super) is_closed: bool,
}

impl Block {
    /// The bodies with no atoms, from which all others grow.
    pub(super) fn seeds(world: &World) -> Vec<Self> {
        let all = BitSet::full(world.examples.len());
        let seed = |arity: usize| Self {
            body: Body::empty(arity),
            sorts: world.head[..arity].to_vec(),
            domains: (0..arity).map(|at| world.column(at, &all)).collect(),
            is_closed: false,
        };
        let bridge = (world.head.len() > 1).then(|| seed(world.head.len()));
        [seed(0)].into_iter().chain(bridge).collect()
    }

    /// Removes the values that some atom has no tuple for. False if a variable has none left.
    fn propagate(&mut self, world: &World, budget: &Budget) -> Result<bool, Stop> {
        let atoms = &self.body.atoms;
        let mut pending = vec![atoms.len() - 1];
        while let Some(at) = pending.pop() {
            let Literal { args, relation } = &atoms[at];
            let tuples = world.links[*relation].rows.tuples();
            budget.spend((50 + 2 * tuples.len() * args.len()) as u64)?;
            let blank = |&var: &Var| BitSet::empty(self.domains[var as usize].universe());
            let mut kept: Vec<BitSet> = args.iter().map(blank).collect();
            let first = first_positions(args);
            for tuple in tuples.iter() {
                let fits = |i: usize| {
                    self.domains[args[i] as usize].contains(tuple[i] as usize)
                        && tuple[first[i]] == tuple[i]
                };
                if (0..args.len()).all(fits) {
                    kept.iter_mut()
                        .zip(tuple)
                        .for_each(|(set, &e)| set.insert(e as usize));
                }
            }
            for (var, set) in args.iter().zip(kept) {
                if set.is_empty() {
                    return Ok(false);
                }
                if set != self.domains[*var as usize] {
                    self.domains[*var as usize] = set;
                    for other in (0..atoms.len()).filter(|&other| other != at) {
                        if atoms[other].args.contains(var) && !pending.contains(&other) {
                            pending.push(other);
                        }
                    }
                }
            }
        }
        Ok(true)
    }

    pub(super) fn bytes(&self) -> usize {
        let domains = self.domains.iter().map(|set| 64 + set.universe() / 8);
        128 + 128 * self.body.atoms.len() + domains.sum::<usize>()
    }
}

/// For each position, the first that has its variable.
pub(super) fn first_positions(args: &[Var]) -> Vec<usize> {
    let first = |at: usize| (0..at).find(|&b| args[b] == args[at]).unwrap_or(at);
    (0..args.len()).map(first).collect()
}

/// One round of growth.
pub(super) struct Growth<'a> {
    world: &'a World,
    options: &'a Options<'a>,
    budget: &'a Budget,
    memory: &'a mut Memory,
    seen: HashSet<Body>,
    grown: Vec<Block>,
}

impl<'a> Growth<'a> {
    /// The bodies with one atom more than `parents`, up to isomorphism.
    pub(super) fn run(
        parents: &[Block],
        world: &'a World,
        options: &'a Options<'a>,
        budget: &'a Budget,
        memory: &'a mut Memory,
    ) -> Result<Vec<Block>, Stop> {
        let mut growth = Self {
            world,
            options,
            budget,
            memory,
            seen: HashSet::new(),
            grown: Vec::new(),
        };
        // An atom on one variable is a block of its own and part of no other.
        for parent in parents.iter().filter(|parent| parent.sorts.len() != 1) {
            for (relation, link) in world.links.iter().enumerate() {
                if link.sorts.len() > 1 || parent.sorts.is_empty() {
                    let mut atom = Literal {
                        args: Vec::new(),
                        relation,
                    };
                    let patterns: Vec<&[usize]> = link.patterns.iter().map(Vec::as_slice).collect();
                    growth.fill(parent, link, &mut atom, &patterns)?;
                }
            }
        }
        Ok(growth.grown)
    }

    /// Chooses the next argument of `atom`, among those that the data does not rule out.
    fn fill(
        &mut self,
        parent: &Block,
        link: &Link,
        atom: &mut Literal,
        patterns: &[&[usize]],
    ) -> Result<(), Stop> {
        let at = atom.args.len();
        if at == link.sorts.len() {
            return self.consider(parent, link, atom);
        }
        let known = parent.sorts.len() as Var;
        let fresh = atom.args.iter().fold(known, |n, &var| n.max(var + 1));
        self.budget
            .spend(u64::from(fresh + 1) * (8 + patterns.len() as u64))?;
        for var in 0..=fresh {
            let meets = |var: usize| {
                parent.sorts[var] == link.sorts[at]
                    && parent.domains[var].intersects(&link.columns[at])
            };
            if var < known && !meets(var as usize) {
                continue;
            }
            let earlier = atom.args.iter().position(|&arg| arg == var);
            let repeats = |pattern: &&[usize]| earlier.is_none_or(|b| pattern[b] == pattern[at]);
            let patterns: Vec<&[usize]> = patterns.iter().copied().filter(repeats).collect();
            if !patterns.is_empty() {
                atom.args.push(var);
                self.fill(parent, link, atom, &patterns)?;
                atom.args.pop();
            }
        }
        Ok(())
    }

    fn consider(&mut self, parent: &Block, link: &Link, atom: &Literal) -> Result<(), Stop> {
        let (known, head) = (parent.sorts.len() as Var, parent.body.head.len() as Var);
        let anchors = if parent.body.atoms.is_empty() {
            0
        } else {
            head
        }..known;
        let is_attached = atom.args.iter().any(|var| anchors.contains(var))
            && atom.args.iter().any(|&var| var != atom.args[0]);
        let is_forced = |other: &Literal| other == atom || merges(other, atom, link, head);
        if known > 0 && !is_attached || parent.body.atoms.iter().any(is_forced) {
            return Ok(());
        }
        let body = parent.body.with(atom.clone());
        self.budget.spend(100 * body.atoms.len() as u64)?;
        let (ends, spare) = (loose_ends(&body), self.options.atoms - body.atoms.len());
        if ends > if spare > 0 { 2 } else { 0 } || !body.occurs_at_most(self.options.occurrences) {
            return Ok(());
        }
        if !self.seen.insert(body.canonical(self.budget)?) {
            return Ok(());
        }
        self.memory.claim(64 + 64 * body.atoms.len())?;
        let mut block = Block {
            body,
            sorts: parent.sorts.clone(),
            domains: parent.domains.clone(),
            is_closed: ends == 0,
        };
        for (at, &var) in atom.args.iter().enumerate() {
            if var as usize == block.sorts.len() {
                block.sorts.push(link.sorts[at]);
                block.domains.push(link.columns[at].clone());
            }
        }
        if block.propagate(self.world, self.budget)? {
            let reach = spare - usize::from(ends > 0);
            let serves = |var: usize, distance| {
                self.world
                    .serves(block.sorts[var], &block.domains[var], distance)
            };
            let mut vars = 0..block.sorts.len();
            if vars.clone().all(|var| serves(var, self.options.atoms))
                && vars.any(|var| serves(var, reach))
            {
                self.memory.claim(block.bytes())?;
                self.grown.push(block);
            }
        }
        Ok(())
    }
}

/// Whether the atoms agree on a key, so that the data makes a quantified variable equal another.
/// The query with the two merged selects the same and is no larger.
fn merges(a: &Literal, b: &Literal, link: &Link, head: Var) -> bool {
    let pairs = || a.args.iter().zip(&b.args);
    a.relation == b.relation
        && pairs().zip(&link.keys).any(|((x, y), &key)| key && x == y)
        && pairs().any(|(x, y)| x != y && *x.max(y) >= head)
}

/// The leaves of the tree of blocks, with the head as an atom; 0 if there is one block.
fn loose_ends(body: &Body) -> usize {
    let edges = body.atoms.iter().map(|atom| &atom.args).chain([&body.head]);
    let mut atoms_of = vec![0u128; body.vars()];
    for (at, args) in edges.enumerate() {
        args.iter()
            .for_each(|&var| atoms_of[var as usize] |= 1 << at);
    }
    // The atoms that hold together with the first of `start` when `cut` is taken away.
    let side = |cut: usize, start: u128| {
        let mut side = start & start.wrapping_neg();
        loop {
            let others = atoms_of.iter().enumerate().filter(|(var, _)| *var != cut);
            let wider = others.fold(
                side,
                |all, (_, &atoms)| if atoms & all == 0 { all } else { all | atoms },
            );
            if std::mem::replace(&mut side, wider) == wider {
                return side;
            }
        }
    };
    let is_cut = |&var: &usize| atoms_of[var] & !side(var, atoms_of[var]) != 0;
    let cuts: Vec<usize> = (0..atoms_of.len()).filter(is_cut).collect();
    let mut ends = 0;
    for &cut in &cuts {
        let mut rest = atoms_of[cut];
        while rest != 0 {
            let side = side(cut, rest);
            rest &= !side;
            ends += usize::from(
                cuts.iter()
                    .all(|&other| other == cut || atoms_of[other] & side == 0),
            );
        }
    }
    ends
}
