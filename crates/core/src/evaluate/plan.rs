//! A query made ready for one database: the tests on each variable, and the join between them.
//! A test may be an aggregate, whose filters are plans again.

use std::sync::Arc;

use hashbrown::HashMap;

use super::join::{Join, Part, Source};
use super::summary::{Fold, Summary};
use super::timelines::Timelines;
use super::visible::{delays, is_visible};
use crate::{
    Atom, BitSet, Bound, Database, Element, Error, Measure, Query, Relation, Sort, Test, Time,
    Values, Var,
};

/// A query, ready to be asked of any tuple under any cutoff. Its variables are renumbered from 0.
pub(super) struct Plan<'a> {
    db: &'a Database,
    head: Vec<usize>,
    /// The tests on each variable alone.
    tests: Vec<Vec<Unary<'a>>>,
    join: Join<'a>,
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

/// An aggregate, ready to be asked of any element under any cutoff.
pub(super) struct Measured<'a> {
    pub(super) db: &'a Database,
    pub(super) matches: Matches<'a>,
    /// The two sides of a ratio or a difference.
    pub(super) parts: Vec<Measured<'a>>,
    pub(super) measure: Measure,
    pub(super) bound: Bound,
}

/// The summary of the matches of the rest of a path, from each element.
pub(super) enum Matches<'a> {
    /// At the end of the path, each element is its own one match.
    One,
    Share(Plan<'a>),
    /// A column of whichever of these sorts the element is of, as the measure takes it.
    Column(Vec<Attribute<'a>>, Measure),
    /// The same under every cutoff, and so stored for each element from the first on.
    Fixed(Element, Vec<Summary>),
    /// Dated at the next step alone.
    Dated(Element, Timelines, Option<Time>),
    /// Followed anew each time: it is dated further on, or asked of each element once.
    Walked(Box<Walk<'a>>),
}

/// The values of a sort, when each is known if that may be after its row, and the special codes.
pub(super) type Attribute<'a> = (&'a Sort, &'a Values, Option<&'a [Time]>, &'a [f64]);

pub(super) struct Walk<'a> {
    pub(super) db: &'a Database,
    pub(super) fold: Fold,
    pub(super) ways: Vec<Way<'a>>,
    pub(super) window: Option<Time>,
    /// Whether the cutoff limits which tuples can be followed.
    pub(super) dated: bool,
    /// The elements that may be reached and pass the filter, as far as that is known.
    pub(super) open: Option<BitSet>,
    /// The filter, unless `open` says all of it.
    pub(super) filter: Option<Plan<'a>>,
    pub(super) rest: Matches<'a>,
}

pub(super) struct Way<'a> {
    pub(super) relation: &'a Relation,
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) clock: Clock<'a>,
}

/// The time after which a tuple can be followed.
type Clock<'a> = Box<dyn Fn(&[Element]) -> Time + Send + Sync + 'a>;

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
        let (mut joins, mut checks) = (Vec::new(), Vec::new());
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
                Atom::Not(..) | Atom::Compare(..) if !db.schema().is_facts() => {
                    let cause = "only facts have negated relations and compared variables";
                    return Err(Error::Query(cause.into()));
                }
                Atom::Not(_, query) => {
                    let plan = Self::new(db, query, seen)?;
                    let check = move |tuple: &[Element]| !plan.holds(tuple, None);
                    checks.push((Source::Check(Arc::new(check)), args));
                    continue;
                }
                &Atom::Compare(comparison, _) => {
                    let check = move |pair: &[Element]| {
                        comparison.holds([pair[0], pair[1]], |element| db.number(element))
                    };
                    checks.push((Source::Check(Arc::new(check)), args));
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
        joins.append(&mut checks);

        let join = Join::new(db, tests.len(), &head, joins);
        let is_always_visible = |part: &Part| {
            let Source::Relation(Some(relation)) = part.source else {
                return false;
            };
            (0..part.args.len()).any(|at| {
                let seen = seen || !head.contains(&part.args[at]);
                part.bound[at] && db.is_always_joined(relation, at, seen)
            })
        };
        let fixed = tests.iter().flatten().all(Unary::is_fixed)
            && (!db.schema().is_timed() || join.parts().iter().all(is_always_visible));
        Ok(Self {
            db,
            head,
            tests,
            join,
            fixed,
        })
    }

    /// Whether the answers are the same under every cutoff, and so with none.
    pub(super) fn is_fixed(&self) -> bool {
        self.fixed
    }

    /// The elements that a unary query is true of, if that is known without a cutoff or a join.
    pub(super) fn settled(&self) -> Option<&BitSet> {
        match (&self.tests[..], self.join.parts()) {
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
        if self.join.parts().is_empty() && tuple.len() == 1 {
            return true;
        }
        let mut values = vec![0; self.tests.len()];
        head().for_each(|(var, element)| values[var] = element);
        let admits = |var, element| {
            (cutoff.is_none() || is_visible(self.db.time(element), cutoff))
                && self.passes(var, element, cutoff)
        };
        head().all(|(var, element)| values[var] == element) && self.join.holds(values, admits)
    }

    fn passes(&self, var: usize, element: Element, cutoff: Option<Time>) -> bool {
        self.tests[var]
            .iter()
            .all(|test| test.passes(element, cutoff))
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
            Self::Aggregate(measured) => measured.narrow(alive),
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
