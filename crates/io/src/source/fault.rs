//! Errors that several readers give.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::error::{Error, Result};

#[cfg(not(all(
    feature = "sqlite",
    feature = "parquet",
    feature = "postgres",
    feature = "workbooks"
)))]
pub(super) fn not_built(feature: &str) -> Error {
    Error::new(format_args!(
        "this source needs a build of relsep with the cargo feature `{feature}`"
    ))
}

/// The libraries panic on some damaged files.
pub(super) fn guarded<T>(path: &Path, read: impl FnOnce() -> Result<T>) -> Result<T> {
    let damaged = |_| Err(Error::file(path, "the file is damaged"));
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(damaged)
}
