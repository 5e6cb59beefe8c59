#![doc = include_str!("../README.md")]

mod card;
mod column;
mod cuts;
mod exact;
mod fit;
mod fitted;
mod given;
mod groups;
mod limits;
mod metrics;
mod objective;
mod options;
mod points;
mod progress;
mod propose;
mod revision;
mod rule;
mod rules;
mod search;
mod space;
#[cfg(test)]
mod tests;
mod tuning;
mod validate;

pub use fit::{fit, refit};
pub use fitted::{Fit, SizeScore, Tally};
pub use options::{Folds, Kinds, Options, Threshold};
#[cfg(feature = "timing")]
pub use propose::timing::time_kernels;
pub use revision::Revision;
pub use validate::{
    HeldOut, Newcomers, Period, Scheme, Validation, assess, cross_validate, periods,
};
