//! Which tuples a query is true of. No join is materialised.

mod classify;
mod join;
mod listed;
mod path;
mod plan;
mod select;
mod summary;
#[cfg(test)]
mod tests;
mod timelines;
mod values;
mod visible;
mod witness;

pub use witness::{Measurement, Witness};
