//! The order in which keys are inferred.

use super::{composite, directory, primary, references};
use crate::raw::RawTable;
use crate::tables::Layout;

/// Settles every table's primary key and foreign keys.
pub(crate) fn keys(tables: &[RawTable], layouts: &mut [Layout], warnings: &mut Vec<String>) {
    let directory = directory::Directory::of(tables);
    let candidates = primary::candidates(tables, &directory, layouts);
    references::infer(tables, &directory, layouts, &candidates, warnings);
    primary::adopt(layouts, candidates);
    composite::infer(tables, &directory, layouts);
}
