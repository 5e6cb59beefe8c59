//! Datalog rules that accept just the positive examples of some typed facts.
//!
//! A rule is grown from the head by a beam search, as in FOIL, and rules are added until all
//! positives are covered. The search ranks its steps on the matches of a few examples, and tries
//! the best of them on all.

mod beam;
mod clause;
mod covering;
mod matcher;
mod polish;
mod prospect;
mod refine;
mod rows;
mod shortest;
mod table;
mod trials;
mod typed;
mod world;

pub(crate) use covering::learn;
pub(crate) use typed::typed;
