//! A conjunction as a backtracking join that solves independent parts apart and remembers them.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::limit::Limit;
use crate::{BitSet, Database, Element, Relation, Tuples};

/// The atoms of a query that join variables, in the order in which they are matched.
pub(super) struct Join<'a> {
    elements: usize,
    parts: Vec<Part<'a>>,
    roots: Vec<usize>,
    limit: Option<Arc<Limit>>,
}

/// A connected set of atoms: one to match now, and the parts that the others then fall into.
pub(super) struct Part<'a> {
    pub(super) source: Source<'a>,
    pub(super) args: Vec<usize>,
    /// Whether each argument has its value before this atom is matched.
    pub(super) bound: Vec<bool>,
    /// The bound variables anywhere in the part, on which alone its answer depends.
    boundary: Vec<usize>,
    rest: Vec<usize>,
}

#[derive(Clone)]
pub(super) enum Source<'a> {
    Relation(Option<&'a Relation>),
    /// For a variable that is in no join.
    Universe,
    /// A test, which is made once other atoms have given all its variables their values.
    Check(Check<'a>),
}

type Check<'a> = Arc<dyn Fn(&[Element]) -> bool + Send + Sync + 'a>;

type Literal<'a> = (Source<'a>, Vec<usize>);

/// A part, with the values of its boundary.
type Goal = (usize, Vec<Element>);

struct Search<'a, F> {
    join: &'a Join<'a>,
    values: Vec<Element>,
    admits: F,
    solved: HashMap<Goal, bool>,
    /// A long cycle has an open goal for each of its atoms: too many for the thread's own stack.
    open: Vec<Frame<'a>>,
    moves: u64,
}

struct Frame<'a> {
    goal: Goal,
    untried: Candidates<'a>,
    /// The parts that have yet to be solved under the present match.
    rest: slice::Iter<'a, usize>,
}

/// The tuples that may match an atom.
enum Candidates<'a> {
    Indexed(&'a Tuples, slice::Iter<'a, u32>),
    All(&'a Tuples, Range<usize>),
    Elements(Range<Element>),
}

/// The moves between two looks at the budget.
const BATCH: u64 = 256;

/// Past this many remembered answers, the join forgets them all.
const MAX_REMEMBERED: usize = 1 << 20;

impl<'a> Join<'a> {
    /// Orders the atoms, each time taking the one with the fewest open variables.
    pub(super) fn new(db: &Database, vars: usize, head: &[usize], atoms: Vec<Literal<'a>>) -> Self {
        let (mut parts, mut roots) = (Vec::<Part>::new(), Vec::new());
        let mut bound = BitSet::from_members(vars, head.iter().copied());
        let mut pending = vec![(None::<usize>, atoms)];
        while let Some((parent, atoms)) = pending.pop() {
            for mut component in components(atoms, &bound) {
                let used = component.iter().flat_map(|(_, args)| args.iter().copied());
                let mut boundary = BitSet::from_members(vars, used);
                boundary.intersect_with(&bound);
                let rank = |&at: &usize| {
                    let args = &component[at].1;
                    let known = args.iter().filter(|&&var| bound.contains(var)).count();
                    let is_check = matches!(component[at].0, Source::Check(_));
                    (is_check, known == 0, args.len() - known)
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
                let id = parts.len();
                parent.map_or(&mut roots, |at| &mut parts[at].rest).push(id);
                parts.push(part);
                pending.push((Some(id), component));
            }
        }
        let elements = db.size();
        Self {
            elements,
            parts,
            roots,
            limit: db.limit.clone(),
        }
    }

    pub(super) fn parts(&self) -> &[Part<'a>] {
        &self.parts
    }

    /// Whether the `values` of the head extend to a match, by elements that each variable `admits`.
    pub(super) fn holds(
        &self,
        values: Vec<Element>,
        admits: impl Fn(usize, Element) -> bool,
    ) -> bool {
        let mut search = Search {
            join: self,
            values,
            admits,
            solved: HashMap::new(),
            open: Vec::new(),
            moves: 0,
        };
        let is_over = self.limit.as_ref().is_some_and(|it| it.stopped().is_some());
        !is_over && self.roots.iter().all(|&root| search.solve(root))
    }
}

impl<'a, F: Fn(usize, Element) -> bool> Search<'a, F> {
    fn solve(&mut self, root: usize) -> bool {
        let mut holds = self.enter(root);
        while let Some(frame) = self.open.last_mut() {
            self.moves += 1;
            if self.moves.is_multiple_of(BATCH)
                && (self.join.limit.as_ref()).is_some_and(|limit| !limit.allows(50 * BATCH))
            {
                return false;
            }
            let part = &self.join.parts[frame.goal.0];
            if !holds {
                holds =
                    (frame.untried).any(|tuple| part.bind(tuple, &mut self.values, &self.admits));
                frame.rest = part.rest.iter();
            }
            if holds && let Some(&next) = frame.rest.next() {
                holds = self.enter(next);
                continue;
            }
            if self.solved.len() >= MAX_REMEMBERED {
                self.solved.clear();
            }
            self.solved.insert(std::mem::take(&mut frame.goal), holds);
            self.open.pop();
        }
        holds
    }

    /// The answer for a part that is one atom or is remembered. Any other becomes the innermost open
    /// goal, and is false until it has a match.
    fn enter(&mut self, id: usize) -> bool {
        let part = &self.join.parts[id];
        if let Source::Check(check) = &part.source {
            return check(&Vec::from_iter(part.args.iter().map(|&v| self.values[v])));
        } else if part.rest.is_empty() {
            let mut candidates = self.candidates(part);
            return candidates.any(|tuple| part.bind(tuple, &mut self.values, &self.admits));
        }
        let goal = (id, part.boundary.iter().map(|&v| self.values[v]).collect());
        if let Some(&answer) = self.solved.get(&goal) {
            return answer;
        }
        let (untried, rest) = (self.candidates(part), part.rest.iter());
        self.open.push(Frame {
            goal,
            untried,
            rest,
        });
        false
    }

    #[inline]
    fn candidates(&self, part: &Part<'a>) -> Candidates<'a> {
        let relation = match part.source {
            Source::Relation(Some(relation)) => relation,
            Source::Relation(None) | Source::Check(_) => return Candidates::Elements(0..0),
            Source::Universe => return Candidates::Elements(0..self.join.elements as Element),
        };
        let known = (0..part.args.len()).filter(|&at| part.bound[at]);
        let matches = known.map(|at| relation.matches(at, self.values[part.args[at]]));
        let tuples = relation.tuples();
        match matches.min_by_key(|indices| indices.len()) {
            Some(indices) => Candidates::Indexed(tuples, indices.iter()),
            None => Candidates::All(tuples, 0..tuples.len()),
        }
    }
}

impl Candidates<'_> {
    /// Goes on to the next that `fits`, if there is one.
    #[inline]
    fn any(&mut self, mut fits: impl FnMut(&[Element]) -> bool) -> bool {
        match self {
            Self::Indexed(tuples, indices) => indices.any(|&i| fits(tuples.get(i as usize))),
            Self::All(tuples, indices) => indices.any(|i| fits(tuples.get(i))),
            Self::Elements(elements) => elements.any(|element| fits(&[element])),
        }
    }
}

impl Part<'_> {
    /// Gives the atom's open variables the values of `tuple`, and tells whether it then matches.
    #[inline]
    fn bind(
        &self,
        tuple: &[Element],
        values: &mut [Element],
        admits: impl Fn(usize, Element) -> bool,
    ) -> bool {
        let mut open = (0..tuple.len()).filter(|&at| !self.bound[at]);
        for at in open.clone() {
            values[self.args[at]] = tuple[at];
        }
        (0..tuple.len()).all(|at| values[self.args[at]] == tuple[at])
            && open.all(|at| admits(self.args[at], tuple[at]))
    }
}

/// Groups the joins that are connected through variables with no value yet.
fn components<'a>(joins: Vec<Literal<'a>>, bound: &BitSet) -> Vec<Vec<Literal<'a>>> {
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
