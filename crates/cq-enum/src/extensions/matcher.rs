//! Evaluating one block, with a set of allowed values for each variable.

use relsep_core::{BitSet, Budget, Element, Stop};

use super::blocks::{Block, first_positions};
use super::world::World;

/// A join order for a block. It selects values of a root variable, or examples for a bridge.
pub(super) struct Matcher<'a> {
    world: &'a World,
    block: &'a Block,
    root: Option<usize>,
    joins: Vec<Join>,
    /// What each variable is limited to, besides its domain.
    pub(super) allowed: Vec<&'a BitSet>,
    values: Vec<Element>,
    budget: &'a Budget,
    steps: u64,
}

struct Join {
    atom: usize,
    /// Whether the variable at each position has a value before this atom is looked up.
    bound: Vec<bool>,
    first: Vec<usize>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(
        world: &'a World,
        block: &'a Block,
        root: Option<usize>,
        budget: &'a Budget,
    ) -> Self {
        let atoms = &block.body.atoms;
        let is_given = |var| var < block.body.head.len() || Some(var) == root;
        let mut bound: Vec<bool> = (0..block.sorts.len()).map(is_given).collect();
        let mut rest: Vec<usize> = (0..atoms.len()).collect();
        let mut joins = Vec::new();
        // The rows that a lookup is expected to give; none for a mere test.
        let fan_out = |atom: usize, bound: &[bool]| {
            let (args, link) = (&atoms[atom].args, &world.links[atoms[atom].relation]);
            let given = args
                .iter()
                .zip(&link.columns)
                .filter(|(var, _)| bound[**var as usize]);
            let rows = given
                .map(|(_, column)| link.rows.tuples().len() / column.count())
                .min();
            let is_test = args.iter().all(|&var| bound[var as usize]);
            if is_test {
                0
            } else {
                rows.unwrap_or(usize::MAX)
            }
        };
        while let Some(at) = (0..rest.len()).min_by_key(|&at| fan_out(rest[at], &bound)) {
            let atom = rest.remove(at);
            let args = &atoms[atom].args;
            joins.push(Join {
                atom,
                bound: args.iter().map(|&var| bound[var as usize]).collect(),
                first: first_positions(args),
            });
            args.iter().for_each(|&var| bound[var as usize] = true);
        }
        Self {
            world,
            block,
            root,
            joins,
            allowed: block.domains.iter().collect(),
            values: vec![0; block.sorts.len()],
            budget,
            steps: 0,
        }
    }

    /// The members of `among` that extend to a match.
    pub(super) fn select(&mut self, among: &BitSet) -> Result<BitSet, Stop> {
        let mut selected = BitSet::empty(among.universe());
        if let (Some(root), [_]) = (self.root, &self.joins[..]) {
            self.scan(root, &mut selected);
            selected.intersect_with(among);
        } else {
            for member in among.iter() {
                match self.root {
                    Some(root) => self.values[root] = member as Element,
                    None => {
                        let tuple = self.world.examples.get(member);
                        self.values[..tuple.len()].copy_from_slice(tuple);
                    }
                }
                if self.extend(0)? {
                    selected.insert(member);
                }
            }
        }
        self.steps += 30 + among.universe() as u64 / 32;
        self.budget.spend(std::mem::take(&mut self.steps))?;
        Ok(selected)
    }

    /// A semi-join in one pass over the only atom.
    fn scan(&mut self, root: usize, selected: &mut BitSet) {
        let atom = &self.block.body.atoms[0];
        let link = &self.world.links[atom.relation];
        let tuples = link.rows.tuples();
        match atom.args[..] {
            [_] => return selected.union_with(&link.columns[0]),
            [0, 1] => {
                let (other, allowed) = (1 - root, self.allowed[1 - root]);
                if 4 * allowed.count() < link.columns[other].count() {
                    let rows = allowed
                        .iter()
                        .flat_map(|e| link.rows.matches(other, e as Element));
                    rows.for_each(|&row| selected.insert(tuples.get(row as usize)[root] as usize));
                } else {
                    let rows = tuples
                        .iter()
                        .filter(|tuple| allowed.contains(tuple[other] as usize));
                    rows.for_each(|tuple| selected.insert(tuple[root] as usize));
                }
            }
            _ => {
                let first = &self.joins[0].first;
                let at = atom
                    .args
                    .iter()
                    .take_while(|&&var| var as usize != root)
                    .count();
                for tuple in tuples.iter() {
                    let fits = |i: usize| {
                        tuple[first[i]] == tuple[i]
                            && self.allowed[atom.args[i] as usize].contains(tuple[i] as usize)
                    };
                    if (0..tuple.len()).all(fits) {
                        selected.insert(tuple[at] as usize);
                    }
                }
            }
        }
        self.steps += (tuples.len() * tuples.arity() / 2) as u64;
    }

    fn extend(&mut self, depth: usize) -> Result<bool, Stop> {
        let Some(join) = self.joins.get(depth) else {
            return Ok(true);
        };
        let (world, block) = (self.world, self.block);
        let atom = &block.body.atoms[join.atom];
        let rows = &world.links[atom.relation].rows;
        let lookup = |at: usize| rows.matches(at, self.values[atom.args[at] as usize]);
        let given = (0..atom.args.len()).filter(|&at| join.bound[at]);
        let candidates = given
            .map(lookup)
            .min_by_key(|rows| rows.len())
            .unwrap_or_default();
        self.steps += 10 + 4 * candidates.len() as u64;
        if self.steps > 1 << 16 {
            self.budget.spend(std::mem::take(&mut self.steps))?;
        }
        for &row in candidates {
            let (tuple, join) = (rows.tuples().get(row as usize), &self.joins[depth]);
            let fits = (0..tuple.len()).all(|at| {
                let (var, element) = (atom.args[at] as usize, tuple[at]);
                if join.bound[at] || join.first[at] < at {
                    return self.values[var] == element;
                }
                self.values[var] = element;
                self.allowed[var].contains(element as usize)
                    && block.domains[var].contains(element as usize)
            });
            if fits && self.extend(depth + 1)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
