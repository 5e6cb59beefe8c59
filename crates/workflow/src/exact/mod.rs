//! Exact questions on what a class of queries can separate, and their certificates.

mod classify;
mod frontier;
mod qbe;
mod separate;
mod setting;
mod verify;

pub use classify::{Classified, classify};
pub use frontier::{Frontier, frontier};
pub use qbe::{Closure, Selection, closure, qbe};
pub use separate::{Separation, separate};
pub use setting::{Findings, Options, Setting};
pub use verify::{Verification, verify};
