#![doc = include_str!("../README.md")]

mod definition;
mod diagram;
mod error;
mod evaluate;
mod measure;
mod parse;
mod predicates;
mod print;
mod sorts;
mod syntax;
mod translate;

pub use definition::{Definition, Parameter};
pub use error::Error;
pub use evaluate::Evaluator;
pub use predicates::Predicates;
pub use sorts::Range;
pub use syntax::{Aggregator, Comparison, Formula, Term};
