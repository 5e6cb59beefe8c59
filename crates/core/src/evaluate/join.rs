//! A conjunction as a backtracking join that solves independent parts apart and remembers them.

use hashbrown::HashMap;

use super::path::Measured;
use super::{delays, is_visible};
use crate::{Atom, BitSet, Database, Element, Error, Query, Relation, Sort, Test, Time, Var};

/// A query, ready to be asked of any tuple under any cutoff. Its variables are renumbered from 0.
pub(super) struct Plan<'a> {
    db: &'a Database,
    head: Vec<usize>,
    /// The tests on each variable alone.
    tests: Vec<Vec<Unary<'a>>>,
    parts: Vec<Part<'a>>,
    roots: Vec<usize>,
    fixed: bool,
}

enum Unary<'a> {
    Rows(&'a Sort, BitSet),
    /// The same for values that are null until these times, and whether a null passes.
    Delayed(&'a Sort, BitSet, &'a [Time], bool),
    Member(Option<&'a Relation>),
    /// Those of the elements asked about that pass all tests that no cutoff affects.
    Settled(BitSet),
    Aggregate(Box<Measured<'a>>),
}

/// A connected set of atoms: one to match now, and the parts that the others then fall into.
struct Part<'a> {
    source: Source<'a>,
    args: Vec<usize>,
    /// Whether each argument has its value before this atom is matched.
    bound: Vec<bool>,
    /// The bound variables anywhere in the part, on which alone its answer depends.
    boundary: Vec<usize>,
    rest: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Relation(Option<&'a Relation>),
    /// For a variable that is in no join.
    Universe,
}

type Join<'a> = (Source<'a>, Vec<usize>);

struct State {
    values: Vec<Element>,
    cutoff: Option<Time>,
    solved: HashMap<(usize, Vec<Element>), bool>,
}

/// Past this many remembered answers, the join forgets them all.
const MAX_REMEMBERED: usize = 1 << 20;

impl<'a> Plan<'a> {
    /// If `seen`, the query will only be asked of visible elements.
    pub(super) fn new(db: &'a Database, query: &Query, seen: bool) -> Result<Self, Error> {
        Self::among(db, query, seen, &BitSet::full(db.size()))
    }

    /// The plan for tuples of the `asked` elements alone, which spares what those do not reach.
    pub(super) fn among(
        db: &'a Database,
        query: &Query,
        seen: bool,
        asked: &BitSet,
    ) -> Result<Self, Error> {
        let mut numbers: HashMap<Var, usize> = HashMap::new();
        for &var in query
            .head
            .iter()
            .chain(query.atoms.iter().flat_map(Atom::vars))
        {
            let next = numbers.len();
            numbers.entry(var).or_insert(next);
        }
        let head: Vec<usize> = query.head.iter().map(|var| numbers[var]).collect();
        let mut tests: Vec<Vec<Unary>> = numbers.iter().map(|_| Vec::new()).collect();
        let mut joins: Vec<Join> = Vec::new();
        let mut alive: Vec<Option<BitSet>> = (0..tests.len())
            .map(|var| head.contains(&var).then(|| asked.clone()))
            .collect();
        // Short tests first, so that long ones have fewer elements left to look at.
        let mut atoms: Vec<&Atom> = query.atoms.iter().collect();
        atoms.sort_by_cached_key(|atom| match atom {
            Atom::Aggregate(_, aggregate) => aggregate.size(),
            _ => 0,
        });
        for atom in atoms {
            let args: Vec<usize> = atom.vars().iter().map(|var| numbers[var]).collect();
            let test = match atom {
                Atom::Relation(name, _) if args.len() > 1 => {
                    joins.push((Source::Relation(db.relation(name, args.len())), args));
                    continue;
                }
                Atom::Relation(name, _) => Unary::Member(db.relation(name, 1)),
                Atom::Condition(_, condition) => {
                    let (sort, rows) = db.rows_where(condition)?;
                    let seen = seen || !head.contains(&args[0]);
                    match delays(db, sort, &condition.column, seen) {
                        Some(at) => Unary::Delayed(sort, rows, at, condition.test == Test::Null),
                        None => Unary::Rows(sort, rows),
                    }
                }
                Atom::Aggregate(_, aggregate) => {
                    let seen = seen || !head.contains(&args[0]);
                    let asked = alive[args[0]]
                        .get_or_insert_with(|| BitSet::full(db.size()))
                        .clone();
                    Unary::Aggregate(Box::new(Measured::new(db, aggregate, seen, asked)?))
                }
            };
            match &mut alive[args[0]] {
                Some(alive) if test.is_fixed() => test.narrow(alive),
                _ => tests[args[0]].push(test),
            }
        }
        for (tests, alive) in tests.iter_mut().zip(alive) {
            tests.splice(..0, alive.map(Unary::Settled));
        }
        let joined = joins.iter().flat_map(|(_, args)| args).chain(&head);
        let alone = BitSet::from_members(tests.len(), joined.copied()).complement();
        joins.extend(alone.iter().map(|var| (Source::Universe, vec![var])));

        let mut plan = Self {
            db,
            fixed: tests.iter().flatten().all(Unary::is_fixed),
            head,
            tests,
            parts: Vec::new(),
            roots: Vec::new(),
        };
        plan.arrange(joins, seen);
        Ok(plan)
    }

    /// Orders the joins, each time taking the one with the fewest open variables.
    fn arrange(&mut self, joins: Vec<Join<'a>>, seen: bool) {
        let mut bound = BitSet::from_members(self.tests.len(), self.head.iter().copied());
        let mut pending = vec![(None::<usize>, joins)];
        while let Some((parent, joins)) = pending.pop() {
            for mut component in components(joins, &bound) {
                let vars = component.iter().flat_map(|(_, args)| args.iter().copied());
                let mut boundary = BitSet::from_members(self.tests.len(), vars);
                boundary.intersect_with(&bound);
                let rank = |&at: &usize| {
                    let args = &component[at].1;
                    let known = args.iter().filter(|&&var| bound.contains(var)).count();
                    (known == 0, args.len() - known)
                };
                let next = (0..component.len()).min_by_key(rank).unwrap_or(0);
                let (source, args) = component.remove(next);
                let part = Part {
                    source,
                    bound: args.iter().map(|&var| bound.contains(var)).collect(),
                    boundary: boundary.iter().collect(),
                    rest: Vec::new(),
                    args,
                };
                part.args.iter().for_each(|&var| bound.insert(var));
                self.fixed = self.fixed && self.is_always_visible(&part, seen);
                let id = self.parts.len();
                parent
                    .map_or(&mut self.roots, |at| &mut self.parts[at].rest)
                    .push(id);
                self.parts.push(part);
                pending.push((Some(id), component));
            }
        }
    }

    fn is_always_visible(&self, part: &Part, seen: bool) -> bool {
        let Source::Relation(Some(relation)) = part.source else {
            return !self.db.schema().is_timed();
        };
        let from = |at: usize| {
            let seen = seen || !self.head.contains(&part.args[at]);
            part.bound[at] && self.db.is_always_joined(relation, at, seen)
        };
        !self.db.schema().is_timed() || (0..part.args.len()).any(from)
    }

    /// Whether the answers are the same under every cutoff, and so with none.
    pub(super) fn is_fixed(&self) -> bool {
        self.fixed
    }

    /// The elements that a unary query is true of, if that is known without a cutoff or a join.
    pub(super) fn settled(&self) -> Option<&BitSet> {
        match (&self.tests[..], &self.roots[..]) {
            ([tests], []) => match &tests[..] {
                [Unary::Settled(passing)] => Some(passing),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn holds(&self, tuple: &[Element], cutoff: Option<Time>) -> bool {
        let head = || self.head.iter().copied().zip(tuple.iter().copied());
        if !head().all(|(var, element)| self.passes(var, element, cutoff)) {
            return false;
        }
        if self.roots.is_empty() && tuple.len() == 1 {
            return true;
        }
        let mut state = State {
            values: vec![0; self.tests.len()],
            cutoff,
            solved: HashMap::new(),
        };
        head().for_each(|(var, element)| state.values[var] = element);
        head().all(|(var, element)| state.values[var] == element)
            && self.roots.iter().all(|&part| self.solve(part, &mut state))
    }

    fn passes(&self, var: usize, element: Element, cutoff: Option<Time>) -> bool {
        self.tests[var]
            .iter()
            .all(|test| test.passes(element, cutoff))
    }

    fn solve(&self, id: usize, state: &mut State) -> bool {
        let part = &self.parts[id];
        if part.rest.is_empty() {
            return self.search(part, state);
        }
        let key = (id, part.boundary.iter().map(|&v| state.values[v]).collect());
        if let Some(&answer) = state.solved.get(&key) {
            return answer;
        }
        // A long cycle recurses once for each of its atoms.
        let answer = stacker::maybe_grow(256 << 10, 2 << 20, || self.search(part, state));
        if state.solved.len() >= MAX_REMEMBERED {
            state.solved.clear();
        }
        state.solved.insert(key, answer);
        answer
    }

    fn search(&self, part: &Part, state: &mut State) -> bool {
        let relation = match part.source {
            Source::Relation(Some(relation)) => relation,
            Source::Relation(None) => return false,
            Source::Universe => {
                return (0..self.db.size() as Element).any(|e| self.extend(part, &[e], state));
            }
        };
        let known = (0..part.args.len()).filter(|&at| part.bound[at]);
        let matches = known.map(|at| relation.matches(at, state.values[part.args[at]]));
        let tuples = relation.tuples();
        match matches.min_by_key(|indices| indices.len()) {
            Some(indices) => {
                (indices.iter()).any(|&i| self.extend(part, tuples.get(i as usize), state))
            }
            None => tuples.iter().any(|tuple| self.extend(part, tuple, state)),
        }
    }

    /// Whether the part can be solved with `tuple` for its first atom.
    fn extend(&self, part: &Part, tuple: &[Element], state: &mut State) -> bool {
        let mut open = (0..tuple.len()).filter(|&at| !part.bound[at]);
        for at in open.clone() {
            state.values[part.args[at]] = tuple[at];
        }
        let cutoff = state.cutoff;
        (0..tuple.len()).all(|at| state.values[part.args[at]] == tuple[at])
            && open.all(|at| {
                (cutoff.is_none() || is_visible(self.db.time(tuple[at]), cutoff))
                    && self.passes(part.args[at], tuple[at], cutoff)
            })
            && part.rest.iter().all(|&next| self.solve(next, state))
    }
}

impl Unary<'_> {
    #[inline]
    fn passes(&self, element: Element, cutoff: Option<Time>) -> bool {
        match self {
            Self::Rows(sort, rows) => sort.row(element).is_some_and(|row| rows.contains(row)),
            Self::Delayed(sort, rows, delays, null) => {
                let passes = |row: usize| match is_visible(delays[row], cutoff) {
                    true => rows.contains(row),
                    false => *null,
                };
                sort.row(element).is_some_and(passes)
            }
            Self::Member(relation) => relation.is_some_and(|r| r.contains(&[element])),
            Self::Settled(passing) => passing.contains(element as usize),
            Self::Aggregate(measured) => measured.holds(element, cutoff),
        }
    }

    /// Keeps the elements that pass a test that no cutoff affects.
    fn narrow(&self, alive: &mut BitSet) {
        match self {
            Self::Member(Some(relation)) => {
                let members = relation.tuples().iter().map(|tuple| tuple[0] as usize);
                let members = members.filter(|&member| alive.contains(member));
                *alive = BitSet::from_members(alive.universe(), members);
            }
            _ => alive.retain(|element| self.passes(element as Element, None)),
        }
    }

    fn is_fixed(&self) -> bool {
        match self {
            Self::Aggregate(measured) => measured.is_fixed(),
            Self::Delayed(..) => false,
            _ => true,
        }
    }
}

/// Groups the joins that are connected through variables with no value yet.
fn components<'a>(joins: Vec<Join<'a>>, bound: &BitSet) -> Vec<Vec<Join<'a>>> {
    fn root(leader: &mut [usize], mut join: usize) -> usize {
        while leader[join] != join {
            leader[join] = leader[leader[join]];
            join = leader[join];
        }
        join
    }
    let mut leader: Vec<usize> = (0..joins.len()).collect();
    let mut first_use = vec![None; bound.universe()];
    for (join, (_, args)) in joins.iter().enumerate() {
        for &var in args.iter().filter(|&&var| !bound.contains(var)) {
            let other = root(&mut leader, *first_use[var].get_or_insert(join));
            let own = root(&mut leader, join);
            leader[own] = other;
        }
    }
    let mut groups = vec![Vec::new(); joins.len()];
    for (at, join) in joins.into_iter().enumerate() {
        groups[root(&mut leader, at)].push(join);
    }
    groups.retain(|group| !group.is_empty());
    // Small parts fail soonest.
    groups.sort_by_key(Vec::len);
    groups
}
