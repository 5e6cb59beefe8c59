//! The steps that a query can take from one sort to another.

use std::sync::Arc;

use rayon::prelude::*;
use relsep_core::{Argument, Atom, Database, Edge, Element, Relation, Role, Step, Time, Var};

/// From a value that more things than this have on average, no step goes to those things.
const HOLDERS: usize = 64;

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
    /// The arguments that it leaves and reaches, in facts.
    arguments: [Option<&'a Argument>; 2],
    /// Whether nothing may join with what it reaches.
    is_last: bool,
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
                if whole && from != to && !(symmetric && from == 1) {
                    ways.push((
                        relation.clone(),
                        Edge::new(relation.name(), arity, from, to),
                    ));
                }
            }
        }
        let mut hops: Vec<Self> = ways.into_par_iter().map(|way| Self::new(db, way)).collect();
        hops.retain(|hop| !hop.is_from_value(db) && !is_doubtful(db, hop.arguments[0]));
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
        let (background, predicate) = (&db.schema().background, (&*edge.relation, edge.arity));
        let arguments = [edge.from, edge.to].map(|at| background.argument(Some(predicate), at));
        let sample = relation.tuples().get(0);
        let undated = db.is_always_visible(&edge, false);
        let mut starts = relation.tuples().iter().map(|tuple| tuple[edge.from]);
        Self {
            from: db.sort_of(sample[edge.from]),
            to: db.sort_of(sample[edge.to]),
            single: starts.all(|start| relation.degree(edge.from, start) == 1),
            in_union: false,
            is_last: is_doubtful(db, arguments[1]),
            arguments,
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

    /// Whether it leads from a mere value, such as a colour, to all the things that have it.
    fn is_from_value(&self, db: &Database) -> bool {
        let ([Some(from), Some(to)], (relation, edge)) = (self.arguments, &self.ways[0]) else {
            return false;
        };
        let mut all = db.schema().background.arguments.iter();
        let is_subject =
            |it: &Argument| it.domain == from.domain && it.position == 0 && it.arity > 1;
        let holders = |tuple: &[Element]| self.fan_out(tuple[edge.from]);
        let is_common = || {
            relation.tuples().iter().map(holders).sum::<usize>() > HOLDERS * relation.tuples().len()
        };
        let is_about_things = db
            .schema()
            .background
            .argument(from.predicate(), 0)
            .is_some_and(|it| it.role == Role::Thing);
        from.role != Role::Thing
            && (to.role == Role::Thing || is_about_things)
            && (!all.any(is_subject) || is_common())
    }

    /// Whether it makes sense to take this after `before`.
    pub(super) fn may_follow(&self, before: Option<&Self>) -> bool {
        before.is_none_or(|before| {
            !before.is_last && joins(before.arguments[1], self.arguments[0]) && !self.undoes(before)
        })
    }

    /// Whether it makes sense for both to end in one element.
    pub(super) fn may_meet(&self, other: &Self) -> bool {
        let is_same = self.ways[0].1 == other.ways[0].1;
        joins(self.arguments[1], other.arguments[1])
            && (is_same || !(self.is_last || other.is_last))
    }

    /// Whether taking this after `before` only leads back to where that started.
    fn undoes(&self, before: &Self) -> bool {
        matches!((&self.ways[..], &before.ways[..]), ([(_, a)], [(_, b)])
            if self.single && a.relation == b.relation && (a.from, a.to) == (b.to, b.from))
    }

    /// Whether each of its ways leads on from at least a twentieth as many of `starts` as the other.
    pub(super) fn is_used(&self, starts: &[Element]) -> bool {
        let used = |(relation, edge): &(Relation, Edge)| {
            let leads = |&&start: &&Element| relation.degree(edge.from, start) > 0;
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
        ways.map(|(relation, edge)| relation.degree(edge.from, start))
            .sum()
    }

    pub(super) fn fan_in(&self, end: Element) -> usize {
        let ways = self.ways.iter();
        ways.map(|(relation, edge)| relation.degree(edge.to, end))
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
            relation.follow(edge.from, start, |tuple| {
                visit(if dated { clock(tuple) } else { Time::MIN }, tuple[edge.to]);
            });
        }
    }
}

fn joins(a: Option<&Argument>, b: Option<&Argument>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a.joins(b))
}

/// Whether the argument has numbers that may be ids of examples, or may be a quantity of that range.
/// Only an exact rule is evidence enough for such a join.
fn is_doubtful(db: &Database, argument: Option<&Argument>) -> bool {
    let all = &db.schema().background.arguments;
    let mut ids = all
        .iter()
        .filter(|it| it.relation.is_none() && it.role == Role::Thing);
    argument.is_some_and(|own| own.role == Role::Quantity && ids.any(|id| id.domain == own.domain))
}
