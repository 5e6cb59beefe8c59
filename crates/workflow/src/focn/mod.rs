//! First-order logic with counting: learning formulas, and evaluating them.

mod eval;
mod learn;
mod parameters;
mod structure;

pub use eval::{Answers, eval};
pub use learn::{Clash, Learned, Options, learn};
pub use parameters::{Fitting, Parameters, parameters};
pub use structure::qualified;
