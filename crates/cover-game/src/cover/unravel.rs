//! The query that Spoiler's strategy spells out, kept as a DAG so that its size is known first.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use relsep_core::{Budget, Element, Stop, Structure, Weight};

use super::pins::Mismatch;
use super::play::{Loss, Play};
use crate::numbering::set_of;
use crate::parts::Pointed;

/// Past this many nodes each answers one position, which bounds their number by the game's.
const MAX_MERGED: usize = 1 << 16;

/// A move of Spoiler that beats a set of Duplicator's positions: a subquery.
struct Node {
    bag: usize,
    /// The elements that keep their variables from the parent.
    kept: Vec<Element>,
    /// The facts that the parent has not already stated.
    facts: Vec<usize>,
    /// The positions to beat, and the last round in which one of them fell.
    positions: Vec<usize>,
    round: u32,
    children: Vec<usize>,
}

pub(crate) struct Unravelling<'a> {
    play: &'a Play<'a>,
    /// The root comes first. With none, the pinned elements alone lose.
    nodes: Vec<Node>,
}

impl<'a> Unravelling<'a> {
    /// Reads the strategy off a game that Spoiler won with no limit on Duplicator's values.
    pub(crate) fn new(play: &'a Play<'a>, budget: &Budget) -> Result<Self, Stop> {
        let mut this = Self {
            play,
            nodes: Vec::new(),
        };
        if let Some(Loss::Opening { bag, .. }) = play.loss {
            this.add(bag, &[], (0..play.falls[bag].len()).collect());
        }
        let (mut known, mut next) = (HashMap::new(), 0);
        while let Some(node) = this.nodes.get(next) {
            let mut moves: BTreeMap<_, Vec<u32>> = BTreeMap::new();
            for &position in &node.positions {
                let exit = play.falls[node.bag][position].link as usize;
                let key = play.keys[exit][position];
                let entry = play.blockers[play.arena.links[exit].overlap][key as usize] as usize;
                let apart = (this.nodes.len() > MAX_MERGED).then_some(key);
                moves.entry((entry, apart)).or_default().push(key);
            }
            for ((entry, _), keys) in moves {
                budget.spend(1 + play.keys[entry].len() as u64)?;
                let child = *known
                    .entry((entry, set_of(keys)))
                    .or_insert_with_key(|(_, keys)| {
                        let link = &play.arena.links[entry];
                        let answers = |&p: &usize| keys.binary_search(&play.keys[entry][p]).is_ok();
                        let positions = (0..play.keys[entry].len()).filter(answers).collect();
                        this.add(link.bag, &link.places, positions)
                    });
                this.nodes[next].children.push(child);
            }
            next += 1;
        }
        Ok(this)
    }

    fn add(&mut self, bag: usize, places: &[usize], positions: Vec<usize>) -> usize {
        let (source, pebbled) = (&self.play.arena.source, &self.play.arena.bags[bag]);
        let kept: Vec<_> = places
            .iter()
            .map(|&place| pebbled.elements[place])
            .collect();
        let is_new = |e: &Element| *e >= source.pins() && !kept.contains(e);
        let facts = pebbled.facts.iter().copied();
        let facts = facts.filter(|&fact| source.structure().fact(fact).1.iter().any(is_new));
        let rounds = positions.iter().map(|&p| self.play.falls[bag][p].round);
        self.nodes.push(Node {
            bag,
            facts: facts.collect(),
            round: rounds.max().unwrap_or(0),
            kept,
            positions,
            children: Vec::new(),
        });
        self.nodes.len() - 1
    }

    /// The number of atoms of the query.
    pub(crate) fn size(&self) -> Weight {
        let mut order = Vec::from_iter(0..self.nodes.len());
        order.sort_by_key(|&node| self.nodes[node].round);
        let mut sizes = vec![Weight::from(1); self.nodes.len().max(1)];
        for index in order {
            let node = &self.nodes[index];
            let below: Weight = node.children.iter().map(|&child| &sizes[child]).sum();
            sizes[index] = &below + &Weight::from(node.facts.len() as i64);
        }
        sizes.swap_remove(0)
    }

    /// The body of the query, whose head is the source's tuple.
    pub(crate) fn expand(&self) -> Structure {
        self.body().structure()
    }

    /// As [`expand`](Self::expand), with every atom tied to the head. The source must be connected.
    pub(crate) fn expand_connected(&self) -> Structure {
        self.body().connect()
    }

    fn body(&self) -> Body<'a> {
        let source = &self.play.arena.source;
        let mut body = Body {
            source,
            origins: (0..source.pins()).collect(),
            facts: Vec::new(),
        };
        if let Some(Loss::Pins(Mismatch::Fact(fact))) = self.play.loss {
            body.copy(fact, &mut BTreeMap::new());
        }
        let mut stack = Vec::from_iter(self.nodes.first().map(|root| (root, BTreeMap::new())));
        while let Some((node, mut variables)) = stack.pop() {
            node.facts
                .iter()
                .for_each(|&fact| body.copy(fact, &mut variables));
            for child in node.children.iter().map(|&child| &self.nodes[child]) {
                stack.push((
                    child,
                    child.kept.iter().map(|e| (*e, variables[e])).collect(),
                ));
            }
        }
        body
    }
}

struct Body<'a> {
    source: &'a Pointed,
    /// The element of the source that each variable is a copy of.
    origins: Vec<Element>,
    facts: Vec<(u32, Vec<Element>)>,
}

impl Body<'_> {
    fn structure(&self) -> Structure {
        Structure::new(
            self.origins.len(),
            self.facts.iter().map(|(symbol, args)| (*symbol, args)),
        )
    }

    /// Adds a fact of the source, with new variables for the elements that have none.
    fn copy(&mut self, fact: usize, variables: &mut BTreeMap<Element, Element>) {
        let (symbol, elements) = self.source.structure().fact(fact);
        let variable = |&element: &Element| match element {
            pin if pin < self.source.pins() => pin,
            _ => *variables.entry(element).or_insert_with(|| {
                self.origins.push(element);
                self.origins.len() as Element - 1
            }),
        };
        let args = elements.iter().map(variable).collect();
        self.facts.push((symbol, args));
    }

    /// Ties each detached part to the head by a path of the source. The game saw only the target's
    /// own component, and a detached part could be satisfied elsewhere.
    fn connect(mut self) -> Structure {
        let structure = self.source.structure();
        loop {
            let body = self.structure();
            let reached = set_of(body.component(&self.source.tuple));
            let variables = 0..body.size() as Element;
            let detached = variables.filter(|variable| reached.binary_search(variable).is_err());
            let Some(mut variable) = detached.min_by_key(|&v| self.origins[v as usize]) else {
                return body;
            };
            while variable >= self.source.pins() {
                // Elements are numbered nearest first, so the least neighbour leads to the head.
                let element = self.origins[variable as usize];
                let around = structure.occurrences(element);
                let around = around
                    .flat_map(|(fact, _)| structure.fact(fact).1.iter().map(move |&e| (e, fact)));
                let Some((nearer, fact)) = around.min() else {
                    return body;
                };
                let mut variables = BTreeMap::from([(element, variable)]);
                self.copy(fact, &mut variables);
                variable = variables.get(&nearer).copied().unwrap_or(nearer);
            }
        }
    }
}
