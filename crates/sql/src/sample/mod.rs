//! The statements that cut a sample out of a warehouse.

mod plan;
mod script;
#[cfg(test)]
mod tests;

pub use script::{Sampling, sample};
