//! The answers to exact questions.

mod answer;
mod frontier;
mod qbe;
mod separation;
mod verification;

pub use frontier::{frontier_notes, frontier_row};
pub use separation::refusal;
