//! Homomorphisms, cores and isomorphism, on a plain list of facts.

mod canonical;
mod retract;
mod solver;
mod strategy;
mod structure;
mod symbol;
#[cfg(test)]
mod tests;

pub use canonical::CanonicalForm;
pub use strategy::{Clash, Strategy};
pub use structure::Structure;
pub use symbol::Symbol;
