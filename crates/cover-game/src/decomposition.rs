//! Generalized hypertree width in the paper's form, where bags hold quantified variables only.

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use relsep_core::{
    Atom, BitSet, Budget, Database, Element, Query, Stop, Structure, Symbol, Tuples, Var,
};

use crate::Error;
use crate::cover::{Arena, Play};
use crate::numbering::{is_within, set_of};
use crate::parts::{Part, Pointed};

/// A tree decomposition of a query, or a forest where its quantified variables are not connected.
#[derive(Clone, Debug, PartialEq)]
pub struct Decomposition {
    query: Query,
    nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Node {
    parent: Option<usize>,
    bag: Vec<Var>,
    cover: Vec<usize>,
}

/// A decomposition of width at most `k`, if `query` has one.
pub fn decompose(query: &Query, k: usize, budget: &Budget) -> Result<Option<Decomposition>, Stop> {
    let nodes = search(query.atoms.iter().map(Atom::vars), &query.head, k, budget)?;
    Ok(nodes.map(|nodes| Decomposition {
        query: query.clone(),
        nodes,
    }))
}

/// A decomposition of the least width, which is the query's generalized hypertree width.
pub fn width(query: &Query, budget: &Budget) -> Result<Decomposition, Stop> {
    let mut k = 1;
    loop {
        match decompose(query, k, budget)? {
            Some(decomposition) => return Ok(decomposition),
            None => k += 1,
        }
    }
}

/// Whether the query with this body and head has width at most `k`.
pub(crate) fn has_width(body: &Pointed, k: usize, budget: &Budget) -> Result<bool, Stop> {
    let atoms = body.structure().facts().map(|(_, args)| args);
    Ok(search(atoms, &body.tuple, k, budget)?.is_some())
}

impl Decomposition {
    /// The most atoms that a bag needs as its cover; 0 without quantified variables.
    pub fn width(&self) -> usize {
        self.nodes
            .iter()
            .map(|node| node.cover.len())
            .max()
            .unwrap_or(0)
    }

    /// Each node after its parent: the parent's index, the bag, and the indices of covering atoms.
    pub fn nodes(&self) -> impl Iterator<Item = (Option<usize>, &[Var], &[usize])> {
        self.nodes
            .iter()
            .map(|node| (node.parent, &node.bag[..], &node.cover[..]))
    }

    /// The indices of the `tuples` that the query is true of, in polynomial time for a fixed width.
    /// It may have joins and conditions only.
    pub fn evaluate(
        &self,
        db: &Database,
        tuples: &Tuples,
        budget: &Budget,
    ) -> Result<BitSet, Error> {
        let malformed = |cause: &str| Error::Data(relsep_core::Error::Query(cause.into()));
        let query = &self.query;
        query.check()?;
        db.check(tuples)?;
        if query.head.len() != tuples.arity() {
            return Err(malformed("its head is not as long as the tuples"));
        }
        let symbol = |atom: &Atom| match atom {
            Atom::Relation(name, args) => Ok(Symbol::Relation(name.clone(), args.len())),
            Atom::Condition(_, condition) => Ok(Symbol::Condition(condition.clone())),
            _ => Err(malformed("only joins and conditions have a width")),
        };
        let (mut symbols, mut facts) = (Vec::new(), Vec::new());
        let mut names = crate::numbering::Numbering::default();
        let tuple: Vec<Element> = query.head.iter().map(|&var| names.of(var)).collect();
        let pins = names.len() as Element;
        for atom in &query.atoms {
            let symbol = symbol(atom)?;
            let index = symbols
                .iter()
                .position(|known| *known == symbol)
                .unwrap_or(symbols.len());
            symbols.extend((index == symbols.len()).then_some(symbol));
            facts.push((
                index as u32,
                Vec::from_iter(atom.vars().iter().map(|&var| names.of(var))),
            ));
        }
        // On a tree, positions that agree bag by bag extend to a homomorphism (Proposition 5.2).
        let bag = |node: &Node| {
            let covered = node.cover.iter().flat_map(|&atom| &facts[atom].1);
            set_of(covered.copied().filter(|&e| e >= pins))
        };
        let bags = set_of(self.nodes.iter().map(bag).filter(|bag| !bag.is_empty()));
        let part = Part::new(Structure::new(names.len(), facts));
        let arena = Arena::with_bags(&Pointed { part, tuple }, bags, budget)?;
        let part = Part::new(Structure::over(db, &symbols)?);
        let holds = |index: usize| {
            let target = Pointed {
                part: part.clone(),
                tuple: tuples.get(index).into(),
            };
            Ok(Play::new(&arena, &target, None, budget)?
                .lost_in()
                .is_none())
        };
        let truth: Vec<bool> = (0..tuples.len())
            .into_par_iter()
            .map(holds)
            .collect::<Result<_, Stop>>()?;
        Ok(BitSet::from_fn(truth.len(), |index| truth[index]))
    }
}

/// A connected set of variables is decomposed by putting one of them in a bag with the set's
/// neighbours, and then each part that is left. Sets that fail are remembered.
fn search<'a>(
    atoms: impl Iterator<Item = &'a [Var]>,
    head: &[Var],
    k: usize,
    budget: &Budget,
) -> Result<Option<Vec<Node>>, Stop> {
    let quantified = |vars: &[Var]| set_of(vars.iter().copied().filter(|var| !head.contains(var)));
    let graph = Hypergraph::new(atoms.map(quantified).collect());
    let (mut nodes, mut failed) = (Vec::new(), HashSet::new());
    let all = set_of(graph.holders.keys().copied());
    let mut stack = vec![Attempt {
        set: Vec::new(),
        choices: Vec::new(),
        node: None,
        parts: graph.parts(&all),
    }];
    while let Some(top) = stack.last_mut() {
        let Some(set) = top.parts.pop() else {
            stack.pop();
            continue;
        };
        let mut parent = top.node;
        let mut attempt = Attempt {
            choices: Vec::new(),
            node: None,
            parts: Vec::new(),
            set,
        };
        if !failed.contains(&attempt.set) {
            attempt.choices = graph.choices(&attempt.set);
        }
        // Takes the next choice for this set, or else for the nearest set above it that has one.
        while !attempt.advance(&graph, k, parent, &mut nodes, budget)? {
            failed.insert(attempt.set);
            let Some(above) = stack.pop().filter(|above| above.node.is_some()) else {
                return Ok(None);
            };
            let node = above.node.unwrap_or_default();
            parent = nodes[node].parent;
            nodes.truncate(node);
            attempt = above;
        }
        stack.push(attempt);
    }
    Ok(Some(nodes))
}

/// A connected set that is being decomposed.
struct Attempt {
    set: Vec<Var>,
    /// The variables not yet tried for its top bag, the best last.
    choices: Vec<Var>,
    node: Option<usize>,
    /// The parts below that bag that are still to do.
    parts: Vec<Vec<Var>>,
}

impl Attempt {
    fn advance(
        &mut self,
        graph: &Hypergraph,
        k: usize,
        parent: Option<usize>,
        nodes: &mut Vec<Node>,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let border = graph.border(&self.set);
        while let Some(var) = self.choices.pop() {
            budget.spend(self.set.len() as u64)?;
            let bag = set_of(border.iter().copied().chain([var]));
            if let Some(cover) = graph.least_cover(&bag, k, budget)? {
                let rest: Vec<_> = self
                    .set
                    .iter()
                    .copied()
                    .filter(|&other| other != var)
                    .collect();
                (self.node, self.parts) = (Some(nodes.len()), graph.parts(&rest));
                nodes.push(Node { parent, bag, cover });
                return Ok(true);
            }
        }
        Ok(false)
    }
}

struct Hypergraph {
    edges: Vec<Vec<Var>>,
    holders: HashMap<Var, Vec<usize>>,
}

impl Hypergraph {
    fn new(edges: Vec<Vec<Var>>) -> Self {
        let (mut holders, mut seen) = (HashMap::<Var, Vec<usize>>::new(), HashSet::new());
        for (index, edge) in edges
            .iter()
            .enumerate()
            .filter(|(_, edge)| seen.insert(*edge))
        {
            edge.iter()
                .for_each(|&var| holders.entry(var).or_default().push(index));
        }
        drop(seen);
        Self { edges, holders }
    }

    fn neighbours(&self, var: Var) -> impl Iterator<Item = Var> {
        self.holders[&var]
            .iter()
            .flat_map(|&edge| &self.edges[edge])
            .copied()
    }

    fn border(&self, set: &[Var]) -> Vec<Var> {
        let around = set.iter().flat_map(|&var| self.neighbours(var));
        set_of(around.filter(|var| set.binary_search(var).is_err()))
    }

    /// The variables of a set, with those beside its border last.
    fn choices(&self, set: &[Var]) -> Vec<Var> {
        let border = self.border(set);
        let mut choices = set.to_vec();
        choices.sort_by_cached_key(|&var| {
            let beside = self
                .neighbours(var)
                .any(|other| border.binary_search(&other).is_ok());
            (beside, self.holders[&var].len(), std::cmp::Reverse(var))
        });
        choices
    }

    fn parts(&self, set: &[Var]) -> Vec<Vec<Var>> {
        let mut open: HashSet<Var> = set.iter().copied().collect();
        let mut parts = Vec::new();
        for &start in set {
            let (mut part, mut next) = (Vec::from_iter(open.take(&start)), 0);
            while let Some(&var) = part.get(next) {
                part.extend(self.neighbours(var).filter(|other| open.remove(other)));
                next += 1;
            }
            parts.extend((!part.is_empty()).then(|| set_of(part)));
        }
        parts
    }

    fn least_cover(
        &self,
        bag: &[Var],
        k: usize,
        budget: &Budget,
    ) -> Result<Option<Vec<usize>>, Stop> {
        let covers = (1..=k.min(bag.len())).map(|most| self.cover(bag, most, budget));
        covers.filter_map(Result::transpose).next().transpose()
    }

    fn cover(&self, bag: &[Var], most: usize, budget: &Budget) -> Result<Option<Vec<usize>>, Stop> {
        let Some(rarest) = bag
            .iter()
            .map(|var| &self.holders[var])
            .min_by_key(|edges| edges.len())
        else {
            return Ok(Some(Vec::new()));
        };
        budget.spend((rarest.len() * bag.len()) as u64)?;
        if most == 1 {
            return Ok(rarest
                .iter()
                .find(|&&edge| is_within(bag, &self.edges[edge]))
                .map(|&edge| vec![edge]));
        }
        for &edge in rarest {
            let rest: Vec<_> = bag
                .iter()
                .copied()
                .filter(|var| !self.edges[edge].contains(var))
                .collect();
            if let Some(mut cover) = self.cover(&rest, most - 1, budget)? {
                cover.push(edge);
                return Ok(Some(cover));
            }
        }
        Ok(None)
    }
}
