//! Linear separation of examples by listed sets, with any number of features.
//!
//! An interior-point solver proposes weights, and they count once they have been rounded and checked
//! in integers. Whatever that leaves open goes to a simplex method that works in integers throughout.

mod classes;
mod errors;
mod hitting;
mod relaxation;
mod rule;
mod short;
mod simplex;

pub(crate) use classes::{Balance, Classes};
pub(crate) use errors::{Fit, Target};
pub(crate) use rule::{Rule, weight};
pub(crate) use simplex::{Outcome, decide};
