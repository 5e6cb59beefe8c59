//! What a database gave.

use crate::raw::RawTable;
use crate::tables::Layout;

/// What a database gave.
#[derive(Default)]
pub(crate) struct Fetched {
    pub(crate) tables: Vec<RawTable>,
    /// The keys of the tables, if they were cut out for a sample.
    pub(crate) cut: Option<Vec<Layout>>,
    /// The views that were not read.
    pub(crate) views: Vec<String>,
    pub(crate) warnings: Vec<String>,
}
