#![doc = include_str!("../README.md")]

mod aliases;
mod cells;
mod chance;
mod compile;
mod dialect;
mod draft;
mod error;
mod options;
mod output;
mod passes;
mod sample;
mod select;
mod sheet;
mod spelling;
mod statement;
mod times;

pub use dialect::Dialect;
pub use error::Error;
pub use options::Options;
pub use output::{classifier, features, query};
pub use sample::{Sampling, sample};
