#![doc = include_str!("../README.md")]

mod card;
mod column;
mod cuts;
mod fit;
mod fitted;
mod groups;
mod kernels;
mod learn;
mod logistic;
mod matrix;
mod metrics;
mod options;
mod points;
mod progress;
mod rule;
mod search;
mod size;
mod space;
#[cfg(test)]
mod tests;
mod validate;

pub use fit::fit;
pub use fitted::{Fit, SizeScore};
pub use options::{Folds, Kinds, Options};
#[cfg(feature = "timing")]
pub use search::timing::time_kernels;
pub use validate::{HeldOut, Newcomers, Scheme, Validation, cross_validate};
