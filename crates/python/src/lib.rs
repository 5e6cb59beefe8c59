//! `relsep._native`: the jobs of `workflow`, for the Python package beside this crate.
//!
//! Python turns frames into Arrow and keywords into the command's options. This half reads those,
//! runs the job without the interpreter's lock, and hands back text, JSON and Arrow.

mod error;
mod exact;
mod job;
mod jobs;
mod model;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::exact::{classify, closure, qbe, separate, verify};
    #[pymodule_export]
    use crate::job::Job;
    #[pymodule_export]
    use crate::jobs::{command, cv, examples, fit, inspect, pack};
    #[pymodule_export]
    use crate::model::Model;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
