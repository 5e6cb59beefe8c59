//! Queries and their aggregates. An aggregate has queries as filters, so the two nest.

use serde::{Deserialize, Serialize};

use super::condition::Condition;
use crate::{Calendar, Time};

/// A variable of one query. A nested query numbers its own.
pub type Var = u32;

/// A yes/no question about a tuple: can the other variables be chosen so that every atom holds?
///
/// The head ranges over the tuples that the query is asked about, so the paper's `entity(X)` on the
/// free variable is understood and is not among the atoms. Under a cutoff the other variables range
/// over visible rows only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Query {
    /// The free variables, one for each position of the tuple.
    pub head: Vec<Var>,
    /// The conjuncts. With none, the query is true of every tuple.
    pub atoms: Vec<Atom>,
}

/// One conjunct of a [`Query`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Atom {
    /// The variables form a tuple of the named relation.
    Relation(String, Vec<Var>),
    /// The variable is a row that passes the condition.
    Condition(Var, Condition),
    /// What the variable leads to, counted or summed up, is within a bound.
    Aggregate(Var, Aggregate),
    /// In facts, this query is false of the variables. It is one relation atom that has all of its
    /// head, and conditions on its other variables.
    Not(Vec<Var>, Query),
    /// In facts, the first variable stands in this way to the second.
    Compare(Comparison, [Var; 2]),
}

/// How one constant stands to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Comparison {
    /// It is another constant.
    Different,
    /// Both are numbers, and it is the smaller.
    Less,
    /// Both are numbers, and it is not the larger.
    AtMost,
}

impl Comparison {
    /// The operator, as Prolog writes it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Different => "\\=",
            Self::Less => "<",
            Self::AtMost => "=<",
        }
    }

    /// Whether it holds between two elements, given the number of each.
    #[inline]
    pub fn holds(self, [first, second]: [u32; 2], number: impl Fn(u32) -> f64) -> bool {
        match self {
            Self::Different => first != second,
            Self::Less => number(first) < number(second),
            Self::AtMost => number(first) <= number(second),
        }
    }
}

/// A bound on a measure of the matches of a path: "at least 3 `trans` rows through `account`".
///
/// A match is one way to walk the whole path, as a row of an SQL join is. So a row at the end counts
/// once for each walk that reaches it. The empty path has one match, the row that it starts from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Aggregate {
    /// The joins to follow.
    pub path: Vec<Step>,
    /// What to work out from the rows at the end.
    pub measure: Measure,
    /// What that must be. A measure with no value is within no bound.
    pub bound: Bound,
}

/// A measure of the matches of a path, apart from any bound on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Quantity {
    /// The joins to follow.
    pub path: Vec<Step>,
    /// What to work out from the rows at the end.
    pub measure: Measure,
}

/// One join of a path, with the tests on the row that it reaches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Step {
    /// The ways to take the step, all between the same two sorts: usually one, or such as "citing or
    /// cited". Each tuple of each is a walk of its own.
    pub edges: Vec<Edge>,
    /// If set, the row's time is at most this many milliseconds before the cutoff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<Time>,
    /// A unary query that the row must satisfy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filter: Option<Query>,
}

/// A relation, read from one position to another.
/// Under a cutoff, a tuple can be followed if the elements at all positions but `from` are visible.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Edge {
    /// The name of the relation.
    pub relation: String,
    /// Its arity.
    pub arity: usize,
    /// The position of the row that the step leaves, from 0.
    pub from: usize,
    /// The position of the row that it reaches.
    pub to: usize,
}

/// A number worked out from the matches of a path. Columns are those of the rows at its end.
/// Nulls are skipped. With no values left a count or sum is 0, and the others have no value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The number of matches.
    Count,
    /// The fraction of the matches whose row satisfies this unary query.
    Share(Query),
    /// The sum of a number column.
    Sum(String),
    /// The mean of a number column.
    Mean(String),
    /// The least value of a number column.
    Min(String),
    /// The greatest value of a number column.
    Max(String),
    /// The milliseconds from the greatest value of a time column to the cutoff.
    Recency(String),
    /// The same from the least value.
    Tenure(String),
    /// The mean of a number column, over the matches with a value whose rows have one of so many
    /// latest times among those. The table at the end of the path has a time of its own. It needs a
    /// cutoff, and is only asked of an example.
    Last(String, usize),
    /// The number of different values of a category column, which may be 0. It is only asked of an
    /// example.
    Distinct(String),
    /// The most characters in a value of a text column.
    Length(String),
    /// One quantity of the row over another, unless that is within 1e-9 of 0. Its path is empty,
    /// and it is only asked of an example. It has no value unless both are finite. Neither is itself
    /// a ratio, a difference or a part of the cutoff.
    Ratio(Box<[Quantity; 2]>),
    /// In the same way, one quantity less another.
    Difference(Box<[Quantity; 2]>),
    /// A part of the cutoff. Its path is empty, and it is only asked of an example.
    Calendar(Calendar),
}

/// One side of a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    /// No smaller than this.
    AtLeast(f64),
    /// Smaller than this.
    Below(f64),
}

impl Quantity {
    /// The `measure` of the matches of `path`.
    pub fn new(path: Vec<Step>, measure: Measure) -> Self {
        Self { path, measure }
    }

    /// The test that it is within `bound`.
    pub fn within(&self, bound: Bound) -> Aggregate {
        Aggregate::new(self.path.clone(), self.measure.clone(), bound)
    }
}

impl Atom {
    /// The variables of the enclosing query that the atom is about.
    pub fn vars(&self) -> &[Var] {
        match self {
            Self::Relation(_, args) | Self::Not(args, _) => args,
            Self::Compare(_, pair) => pair,
            Self::Condition(var, _) | Self::Aggregate(var, _) => std::slice::from_ref(var),
        }
    }
}

impl Query {
    /// The most atoms in a query that can be evaluated.
    pub const MAX_ATOMS: usize = 4096;

    /// The query with these free variables and conjuncts.
    pub fn new(head: Vec<Var>, atoms: Vec<Atom>) -> Self {
        Self { head, atoms }
    }

    /// The query about one element, which is variable 0.
    pub fn unary(atoms: Vec<Atom>) -> Self {
        Self::new(vec![0], atoms)
    }

    /// The name and arity of each relation that it uses, nested ones included, in order and perhaps
    /// more than once.
    pub fn relations(&self) -> Vec<(&str, usize)> {
        let mut relations = Vec::new();
        for atom in &self.atoms {
            match atom {
                Atom::Relation(name, args) => relations.push((&**name, args.len())),
                Atom::Condition(..) | Atom::Compare(..) => {}
                Atom::Not(_, query) => relations.extend(query.relations()),
                Atom::Aggregate(_, it) => add_relations(&it.path, &it.measure, &mut relations),
            }
        }
        relations
    }

    /// The number of joins and conditions, nested ones included.
    /// A window counts as a condition, and so does the column that an aggregate reads.
    pub fn size(&self) -> usize {
        let size = |atom: &Atom| match atom {
            Atom::Relation(..) | Atom::Condition(..) | Atom::Compare(..) => 1,
            Atom::Not(_, query) => query.size(),
            Atom::Aggregate(_, aggregate) => aggregate.size(),
        };
        self.atoms.iter().map(size).sum()
    }
}

impl Aggregate {
    /// The query that this says does not hold, if it asks that the row itself has no share in one.
    pub fn negated(&self) -> Option<&Query> {
        match (&self.path[..], &self.measure, self.bound) {
            ([], Measure::Share(query), Bound::Below(1.0)) => Some(query),
            _ => None,
        }
    }

    /// The test that `measure`, over the matches of `path`, is within `bound`.
    pub fn new(path: Vec<Step>, measure: Measure, bound: Bound) -> Self {
        Self {
            path,
            measure,
            bound,
        }
    }

    /// The test that `path` has a match.
    pub fn exists(path: Vec<Step>) -> Self {
        Self::new(path, Measure::Count, Bound::AtLeast(1.0))
    }

    /// Whether this only asks for a match.
    pub fn is_exists(&self) -> bool {
        self.measure == Measure::Count && self.bound == Bound::AtLeast(1.0)
    }

    pub(crate) fn size(&self) -> usize {
        let step = |step: &Step| {
            1 + usize::from(step.window.is_some()) + step.filter.as_ref().map_or(0, Query::size)
        };
        let measure = match &self.measure {
            Measure::Count => 0,
            Measure::Share(query) => query.size(),
            Measure::Ratio(parts) | Measure::Difference(parts) => parts
                .iter()
                .map(|part| part.within(self.bound).size())
                .sum(),
            _ => 1,
        };
        self.path.iter().map(step).sum::<usize>() + measure
    }
}

impl Step {
    /// The step along any of `edges`, with no window or filter.
    pub fn new(edges: Vec<Edge>) -> Self {
        Self {
            edges,
            window: None,
            filter: None,
        }
    }
}

impl Edge {
    /// The relation of that name and arity, read from position `from` to position `to`.
    pub fn new(relation: impl Into<String>, arity: usize, from: usize, to: usize) -> Self {
        Self {
            relation: relation.into(),
            arity,
            from,
            to,
        }
    }
}

impl Measure {
    /// Whether it takes in that value of a column with these [`special`](crate::Column::special) codes.
    #[inline]
    pub(crate) fn takes(&self, value: f64, special: &[f64]) -> bool {
        let is_number = match self {
            Self::Sum(_) | Self::Mean(_) | Self::Last(..) => value.is_finite(),
            _ => !value.is_nan(),
        };
        is_number && !special.contains(&value)
    }

    /// The two quantities of a ratio or a difference, and otherwise none.
    pub fn parts(&self) -> &[Quantity] {
        match self {
            Self::Ratio(parts) | Self::Difference(parts) => &parts[..],
            _ => &[],
        }
    }

    /// The least size of a divisor. A sum that should be 0 may come out a little off it.
    pub const LEAST_DIVISOR: f64 = 1e-9;

    /// The ratio or difference of the values of its [`parts`](Self::parts), or else NaN.
    pub fn combine(&self, first: f64, second: f64) -> f64 {
        match self {
            _ if !(first.is_finite() && second.is_finite()) => f64::NAN,
            Self::Ratio(_) if second.abs() >= Self::LEAST_DIVISOR => first / second,
            Self::Difference(_) => first - second,
            _ => f64::NAN,
        }
    }

    /// Whether a `value` of it is within `bound`.
    #[inline]
    pub(crate) fn is_within(&self, value: f64, bound: Bound) -> bool {
        match bound {
            Bound::AtLeast(t) => value >= t - self.slack(t),
            Bound::Below(t) => value < t - self.slack(t),
        }
    }

    /// The column that it reads, if any.
    pub fn column(&self) -> Option<&str> {
        match self {
            Self::Sum(c)
            | Self::Mean(c)
            | Self::Min(c)
            | Self::Max(c)
            | Self::Recency(c)
            | Self::Tenure(c)
            | Self::Last(c, _)
            | Self::Distinct(c)
            | Self::Length(c) => Some(c),
            _ => None,
        }
    }

    /// How far below `threshold` a value still counts as reaching it.
    ///
    /// Engines add in different orders, so a sum that is exactly 0.3 may come out just under it.
    /// Sums, means, ratios and differences get a relative slack of 1e-9; the other measures are exact.
    pub fn slack(&self, threshold: f64) -> f64 {
        match self {
            Self::Sum(_)
            | Self::Mean(_)
            | Self::Last(..)
            | Self::Ratio(_)
            | Self::Difference(_) => 1e-9 * threshold.abs().max(1.0),
            _ => 0.0,
        }
    }
}

fn add_relations<'a>(path: &'a [Step], measure: &'a Measure, found: &mut Vec<(&'a str, usize)>) {
    for step in path {
        found.extend(step.edges.iter().map(|edge| (&*edge.relation, edge.arity)));
        found.extend(step.filter.iter().flat_map(Query::relations));
    }
    if let Measure::Share(query) = measure {
        found.extend(query.relations());
    }
    for part in measure.parts() {
        add_relations(&part.path, &part.measure, found);
    }
}
