#![doc = include_str!("../README.md")]

mod answer;
mod bounded;
mod dimension;
mod easier;
mod error_rate;
mod evidence;
mod family;
mod frontier;
mod games;
mod linear;
mod progress;
mod question;
mod sample;
mod separate;
mod single;

pub use answer::{Answer, Bounds, Reason};
pub use error_rate::ErrorRate;
pub use frontier::{Cell, frontier};
pub use question::{Goal, Question};
pub use separate::separate;
