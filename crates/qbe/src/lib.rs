#![doc = include_str!("../README.md")]

mod answer;
mod by_size;
mod closure_test;
mod conjunctive;
mod explain;
mod first_order;
mod multiplication;
mod product;
mod selectable;

pub use answer::{Explanation, Options, Refutation};
pub use closure_test::{Gap, closure_test};
pub use explain::{explain, smallest};
pub use selectable::Selectable;
