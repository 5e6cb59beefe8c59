//! Seeded samples of the labelled entities, which are the same from every source.

mod audit;
mod cut;
mod draw;
mod keys;
mod outline;
mod rank;
mod reach;
mod seeds;
mod sketch;
#[cfg(test)]
mod tests;
mod warehouse;

pub(crate) use draw::{draw, hub_in_question};
pub(crate) use rank::keep;
pub use warehouse::outline;
