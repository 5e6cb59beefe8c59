//! What a database gave.

use crate::raw::RawTable;

/// What a database gave.
#[derive(Default)]
pub(crate) struct Fetched {
    pub(crate) tables: Vec<RawTable>,
    /// The views that were not read.
    pub(crate) views: Vec<String>,
    pub(crate) warnings: Vec<String>,
}
