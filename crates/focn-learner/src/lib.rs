#![doc = include_str!("../README.md")]

mod error;
mod explorer;
mod hypothesis;
mod learn;
mod parameters;
mod patch;
mod search;
#[cfg(feature = "simplify")]
mod simplify;

pub use error::{Error, Unknown};
pub use hypothesis::Hypothesis;
pub use learn::{Learned, Options, Rejection, learn, sufficient_radius};
pub use parameters::find_parameters;
