#![doc = include_str!("../README.md")]

mod error;
mod header;
mod inputs;
mod model;
mod prolog;
mod record;
mod surprises;

pub use error::Error;
pub use model::{Model, Predictor};
pub use record::{Figures, Omission, Protected, Proxy, Rates, Task, Training};
