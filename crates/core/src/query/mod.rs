//! The one query type: a conjunction of joins, conditions and aggregates.

mod check;
mod condition;
pub(crate) mod datalog;
mod fold;
pub(crate) mod numbers;
mod syntax;

pub use condition::{Condition, Test};
pub use syntax::{Aggregate, Atom, Bound, Comparison, Edge, Measure, Quantity, Query, Step, Var};
