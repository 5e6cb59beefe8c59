//! Datalog rules with stratified negation and comparisons, and the facts that they derive.

mod fixpoint;
mod order;
mod plan;
mod rule;
mod spelling;
mod strata;
#[cfg(test)]
mod tests;

pub use rule::{Call, Fault, Goal, Operator, Predicate, Rule, Term};
pub use spelling::{atom, constant, number};
pub use strata::needed;
