//! Arguments that several commands share.

mod apply;
mod exact;
pub(crate) mod formula;
mod global;
mod search;
mod task;

pub(crate) use apply::Apply;
pub(crate) use exact::{Features, Limits};
pub(crate) use global::Global;
pub(crate) use search::Search;
pub(crate) use task::{DATA, Sampling, Scoring, Task};
