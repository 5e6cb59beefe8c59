//! The learner against the slides: their algorithm, their theorem and their examples.

mod cases;
mod fuzz;
mod hubs;
mod parameters;
#[cfg(feature = "simplify")]
mod simplify;
mod support;
mod theorem;
