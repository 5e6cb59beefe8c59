//! The one query type: a conjunction of joins, conditions and aggregates.

mod aggregate;
mod check;
mod condition;
pub(crate) mod datalog;
mod fold;
pub(crate) mod numbers;

use serde::{Deserialize, Serialize};

pub use aggregate::{Aggregate, Bound, Edge, Measure, Quantity, Step};
pub use condition::{Condition, Test};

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
}

impl Atom {
    /// The variables of the enclosing query that the atom is about.
    pub fn vars(&self) -> &[Var] {
        match self {
            Self::Relation(_, args) => args,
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
                Atom::Condition(..) => {}
                Atom::Aggregate(_, it) => add_relations(&it.path, &it.measure, &mut relations),
            }
        }
        relations
    }

    /// The number of joins and conditions, nested ones included.
    /// A window counts as a condition, and so does the column that an aggregate reads.
    pub fn size(&self) -> usize {
        let size = |atom: &Atom| match atom {
            Atom::Relation(..) | Atom::Condition(..) => 1,
            Atom::Aggregate(_, aggregate) => aggregate.size(),
        };
        self.atoms.iter().map(size).sum()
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
