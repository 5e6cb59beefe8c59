//! The answers to exact questions.

mod answer;
mod qbe;
mod separation;
mod verification;

pub use separation::refusal;
