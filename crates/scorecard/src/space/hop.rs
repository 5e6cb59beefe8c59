//! The steps that a query can take from one sort to another.

use std::sync::Arc;

use rayon::prelude::*;
use relsep_core::{Atom, Database, Edge, Element, Relation, Step, Time, Var};

use super::numbering::Numbering;

/// The relation that lists the examples of a fact file, which says nothing about them.
pub(crate) const ENTITY: &str = "entity";

/// The time after which a tuple can be followed.
type Clock<'a> = Arc<dyn Fn(&[Element]) -> Time + Send + Sync + 'a>;

pub(super) struct Hop<'a> {
    ways: Vec<(Relation, Edge)>,
    clocks: Vec<Clock<'a>>,
    pub(super) from: usize,
    pub(super) to: usize,
    /// Whether it leads to at most one row.
    pub(super) single: bool,
    /// Whether another hop takes this way together with its counterpart.
    pub(super) in_union: bool,
    /// The numbers that it leaves and reaches, in facts.
    pub(super) numberings: [Option<Numbering>; 2],
    /// Whether no cutoff limits it: from any row, and from a visible row.
    unlimited: [bool; 2],
}

impl<'a> Hop<'a> {
    pub(super) fn all(db: &'a Database, barred: &[String]) -> Vec<Self> {
        let mut ways = Vec::new();
        let is_open = |relation: &&Relation| {
            !relation.tuples().is_empty()
                && !barred
                    .iter()
                    .any(|name| db.schema().is_at(relation.name(), name))
        };
        for relation in db.relations().iter().filter(is_open) {
            let arity = relation.arity();
            let turned = |tuple: &[Element]| relation.contains(&[tuple[1], tuple[0]]);
            let symmetric = arity == 2 && relation.tuples().iter().all(turned);
            for (from, to) in (0..arity).flat_map(|a| (0..arity).map(move |b| (a, b))) {
                // A sample has only some of the rows that refer to a hub.
                let join = db.schema().join(relation.name());
                let whole = join.is_none_or(|join| join.is_whole_from(from));
                if whole && from != to && !(symmetric && from == 1) && relation.name() != ENTITY {
                    ways.push((
                        relation.clone(),
                        Edge::new(relation.name(), arity, from, to),
                    ));
                }
            }
        }
        let mut hops: Vec<Self> = ways.into_par_iter().map(|way| Self::new(db, way)).collect();
        if !db.schema().is_facts() {
            let unions = Self::unions(&hops);
            for hop in &mut hops {
                hop.in_union =
                    (unions.iter()).any(|both| (both.from, both.to) == (hop.from, hop.to));
            }
            hops.extend(unions);
        }
        hops
    }

    fn new(db: &'a Database, (relation, edge): (Relation, Edge)) -> Self {
        let sample = relation.tuples().get(0);
        let undated = db.is_always_visible(&edge, false);
        let mut starts = relation.tuples().iter().map(|tuple| tuple[edge.from]);
        Self {
            from: db.sort_of(sample[edge.from]),
            to: db.sort_of(sample[edge.to]),
            single: starts.all(|start| relation.matches(edge.from, start).len() == 1),
            in_union: false,
            numberings: [edge.from, edge.to]
                .map(|at| Numbering::of(db, relation.tuples().iter().map(|tuple| tuple[at]))),
            clocks: vec![Arc::new(db.clock(&relation, edge.from))],
            unlimited: [undated, undated || db.is_always_visible(&edge, true)],
            ways: vec![(relation.clone(), edge)],
        }
    }

    /// Where just two ways join the same sorts, both together: either end of a bond.
    fn unions(hops: &[Self]) -> Vec<Self> {
        let mut unions = Vec::new();
        for (at, a) in hops.iter().enumerate() {
            let parallel = |b: &&Self| (b.from, b.to) == (a.from, a.to);
            if let [b] = hops[at + 1..].iter().filter(parallel).collect::<Vec<_>>()[..]
                && !hops[..at].iter().any(|b| parallel(&b))
            {
                unions.push(Self {
                    ways: [&a.ways[..], &b.ways].concat(),
                    clocks: [&a.clocks[..], &b.clocks].concat(),
                    single: false,
                    unlimited: [0, 1].map(|seen| a.unlimited[seen] && b.unlimited[seen]),
                    ..*a
                });
            }
        }
        unions
    }

    pub(super) fn is_union(&self) -> bool {
        self.ways.len() > 1
    }

    pub(super) fn is_bond(&self) -> bool {
        self.in_union || self.is_union()
    }

    pub(super) fn step(&self) -> Step {
        Step::new(self.ways.iter().map(|(_, edge)| edge.clone()).collect())
    }

    pub(super) fn is_dated(&self, from_visible: bool) -> bool {
        !self.unlimited[usize::from(from_visible)]
    }

    /// Whether it makes sense to take this after `before`, or else from an example's `start`.
    pub(super) fn may_follow(&self, before: Option<&Self>, start: Option<Numbering>) -> bool {
        let clash = |ends| Numbering::clash(ends, self.numberings[0]);
        match before {
            Some(before) if self.ways[0].1.relation == before.ways[0].1.relation => {
                !self.undoes(before)
            }
            Some(before) => !clash(before.numberings[1]),
            None => !clash(start),
        }
    }

    /// Whether taking this after `before` only leads back to where that started.
    fn undoes(&self, before: &Self) -> bool {
        matches!((&self.ways[..], &before.ways[..]), ([(_, a)], [(_, b)])
            if self.single && a.relation == b.relation && (a.from, a.to) == (b.to, b.from))
    }

    /// Whether each of its ways leads on from at least a twentieth as many of `starts` as the other.
    pub(super) fn is_used(&self, starts: &[Element]) -> bool {
        let used = |(relation, edge): &(Relation, Edge)| {
            let leads = |&&start: &&Element| !relation.matches(edge.from, start).is_empty();
            starts.iter().filter(leads).count()
        };
        let uses: Vec<usize> = self.ways.iter().map(used).collect();
        uses.iter()
            .all(|&a| a > 0 && uses.iter().all(|&b| 20 * a >= b))
    }

    /// An even sample of its tuples: where each starts, and the time after which it can be followed.
    pub(super) fn some_times(&self) -> impl Iterator<Item = (Element, Time)> {
        self.ways
            .iter()
            .zip(&self.clocks)
            .flat_map(|((relation, edge), clock)| {
                let tuples = relation.tuples();
                let sample = tuples.iter().step_by(1 + tuples.len() / 1000);
                sample.map(|tuple| (tuple[edge.from], clock(tuple)))
            })
    }

    pub(super) fn fan_out(&self, start: Element) -> usize {
        let ways = self.ways.iter();
        ways.map(|(relation, edge)| relation.matches(edge.from, start).len())
            .sum()
    }

    pub(super) fn fan_in(&self, end: Element) -> usize {
        let ways = self.ways.iter();
        ways.map(|(relation, edge)| relation.matches(edge.to, end).len())
            .sum()
    }

    /// Its first way as an atom. Other positions get new variables from `spare` on.
    pub(super) fn atom(&self, from: Var, to: Var, spare: &mut Var) -> Atom {
        let edge = &self.ways[0].1;
        let var = |at: usize| match at {
            _ if at == edge.from => from,
            _ if at == edge.to => to,
            _ => std::mem::replace(spare, *spare + 1),
        };
        Atom::Relation(edge.relation.clone(), (0..edge.arity).map(var).collect())
    }

    /// Calls `visit` with the time after which each row is reached (if `dated`), and that row.
    #[inline]
    pub(super) fn follow(&self, start: Element, dated: bool, mut visit: impl FnMut(Time, Element)) {
        for ((relation, edge), clock) in self.ways.iter().zip(&self.clocks) {
            for &index in relation.matches(edge.from, start) {
                let tuple = relation.tuples().get(index as usize);
                visit(if dated { clock(tuple) } else { Time::MIN }, tuple[edge.to]);
            }
        }
    }
}
