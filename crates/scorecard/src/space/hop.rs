//! The steps that a query can take from one sort to another.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use relsep_core::datalog::Predicate;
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

/// What typed facts say of the arguments of their relations. For tables it is empty.
#[derive(Default)]
struct Typing<'a> {
    arguments: HashMap<(Predicate<'a>, usize), &'a Argument>,
    /// The domains of what facts are about, and those of the ids of the examples.
    subjects: HashSet<usize>,
    ids: HashSet<usize>,
}

impl<'a> Typing<'a> {
    fn new(db: &'a Database) -> Self {
        let mut typing = Self::default();
        for it in &db.schema().background.arguments {
            match it.predicate() {
                Some(predicate) => drop(typing.arguments.insert((predicate, it.position), it)),
                None => typing
                    .ids
                    .extend((it.role == Role::Thing).then_some(it.domain)),
            }
            let is_subject = it.position == 0 && it.arity > 1;
            typing.subjects.extend(is_subject.then_some(it.domain));
        }
        typing
    }

    fn of(&self, relation: &'a Relation, position: usize) -> Option<&'a Argument> {
        let predicate = (relation.name(), relation.arity());
        self.arguments.get(&(predicate, position)).copied()
    }

    /// Whether the argument has numbers that may be ids of examples, or may be a quantity of that
    /// range. Only an exact rule is evidence enough for such a join.
    fn is_doubtful(&self, argument: Option<&Argument>) -> bool {
        argument.is_some_and(|it| it.role == Role::Quantity && self.ids.contains(&it.domain))
    }

    /// The positions that a hop may lead to. None leads from a mere value, such as a colour, to all
    /// the things that have it.
    fn ends(&self, relation: &'a Relation, from: usize) -> Vec<usize> {
        let (start, tuples) = (self.of(relation, from), relation.tuples());
        let is_common = || {
            let holders = tuples.iter().map(|it| relation.degree(from, it[from]));
            holders.sum::<usize>() > HOLDERS * tuples.len()
        };
        let is_value = start.is_some_and(|it| {
            it.role != Role::Thing && (!self.subjects.contains(&it.domain) || is_common())
        });
        let is_thing = |at| (self.of(relation, at)).is_some_and(|it| it.role == Role::Thing);
        if self.is_doubtful(start) || is_value && is_thing(0) {
            return Vec::new();
        }
        let others = (0..relation.arity()).filter(|&to| to != from);
        others.filter(|&to| !(is_value && is_thing(to))).collect()
    }
}

impl<'a> Hop<'a> {
    pub(super) fn all(db: &'a Database, barred: &[String]) -> Vec<Self> {
        let (mut starts, typing) = (Vec::new(), &Typing::new(db));
        let is_open = |relation: &&Relation| {
            !relation.tuples().is_empty()
                && !barred
                    .iter()
                    .any(|name| db.schema().is_at(relation.name(), name))
        };
        for relation in db.relations().iter().filter(is_open) {
            let (arity, join) = (relation.arity(), db.schema().join(relation.name()));
            let turned = |tuple: &[Element]| relation.contains(&[tuple[1], tuple[0]]);
            let symmetric = arity == 2 && relation.tuples().iter().all(turned);
            // A sample has only some of the rows that refer to a hub.
            let is_whole = |&from: &usize| join.is_none_or(|join| join.is_whole_from(from));
            let positions = (0..if symmetric { 1 } else { arity }).filter(is_whole);
            starts.extend(positions.map(|from| (relation, from)));
        }
        let leaving = |(relation, from)| Self::leaving(db, typing, relation, from);
        let mut hops: Vec<Self> = starts.into_par_iter().flat_map_iter(leaving).collect();
        if !db.schema().is_facts() {
            Self::add_unions(&mut hops);
        }
        hops
    }

    /// Those that start at one position of a relation. They differ only in where they end.
    fn leaving(
        db: &'a Database,
        typing: &Typing<'a>,
        relation: &'a Relation,
        from: usize,
    ) -> Vec<Self> {
        let ends = typing.ends(relation, from);
        let edge = |to| Edge::new(relation.name(), relation.arity(), from, to);
        let Some(first) = ends.first().map(|&to| edge(to)) else {
            return Vec::new();
        };
        let (tuples, undated) = (relation.tuples(), db.is_always_visible(&first, false));
        let unlimited = [undated, undated || db.is_always_visible(&first, true)];
        let single = (tuples.iter()).all(|tuple| relation.degree(from, tuple[from]) == 1);
        let clock: Clock<'a> = Arc::new(db.clock(relation, from));
        let hop = |to| Self {
            ways: vec![(relation.clone(), edge(to))],
            clocks: vec![clock.clone()],
            from: db.sort_of(tuples.get(0)[from]),
            to: db.sort_of(tuples.get(0)[to]),
            single,
            in_union: false,
            arguments: [from, to].map(|at| typing.of(relation, at)),
            is_last: typing.is_doubtful(typing.of(relation, to)),
            unlimited,
        };
        ends.into_iter().map(hop).collect()
    }

    /// Where just two ways join the same sorts, adds both together: either end of a bond.
    fn add_unions(hops: &mut Vec<Self>) {
        let mut parallel: HashMap<_, Vec<usize>> = HashMap::new();
        for (at, hop) in hops.iter().enumerate() {
            parallel.entry((hop.from, hop.to)).or_default().push(at);
        }
        for at in 0..hops.len() {
            if let [first, second] = parallel[&(hops[at].from, hops[at].to)][..]
                && first == at
            {
                let (a, b) = (&hops[first], &hops[second]);
                let both = Self {
                    ways: [&a.ways[..], &b.ways].concat(),
                    clocks: [&a.clocks[..], &b.clocks].concat(),
                    single: false,
                    unlimited: [0, 1].map(|seen| a.unlimited[seen] && b.unlimited[seen]),
                    ..*a
                };
                hops.push(both);
                (hops[first].in_union, hops[second].in_union) = (true, true);
            }
        }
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

    /// Whether it makes sense to take this after `before`.
    pub(super) fn may_follow(&self, before: Option<&Self>) -> bool {
        before.is_none_or(|before| {
            !before.is_last && joins(before.arguments[1], self.arguments[0]) && !self.undoes(before)
        })
    }

    /// Whether it makes sense for both to end in one element.
    pub(super) fn may_meet(&self, other: &Self) -> bool {
        self.to == other.to
            && joins(self.arguments[1], other.arguments[1])
            && (!(self.is_last || other.is_last) || self.ways[0].1 == other.ways[0].1)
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
