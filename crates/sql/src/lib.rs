#![doc = include_str!("../README.md")]

mod cells;
mod compile;
mod dialect;
mod error;
mod output;
mod select;
mod spelling;
mod statement;
mod times;

pub use dialect::Dialect;
pub use error::Error;
pub use output::{Options, classifier, features, query};
