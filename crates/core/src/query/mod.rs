//! The one query type: a conjunction of joins, conditions and aggregates.

mod calendar;
mod check;
mod condition;
mod datalog;
mod fold;
mod syntax;
mod words;

pub use condition::{Condition, Test};
pub use syntax::{Aggregate, Atom, Bound, Edge, Measure, Query, Step, Var};
