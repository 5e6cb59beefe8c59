//! Homomorphisms, cores and isomorphism, on a plain list of facts.

mod canonical;
mod retract;
mod solver;
mod structure;
mod symbol;
#[cfg(test)]
mod tests;
mod witness;

pub use canonical::CanonicalForm;
pub use structure::Structure;
pub use symbol::Symbol;
pub use witness::{Clash, Witness};
