//! The order in which keys are inferred.

use super::{composite, directory, primary, references};
use crate::raw::RawTable;
use crate::tables::Layout;

/// Settles every table's primary key and foreign keys.
pub(crate) fn keys(tables: &[RawTable], layouts: &mut [Layout], warnings: &mut Vec<String>) {
    let directory = single(tables, layouts, warnings);
    composite::infer(tables, &directory, layouts);
}

/// Settles those of one column. The columns of a table may be samples of different lengths.
pub(crate) fn single_keys(tables: &[RawTable], layouts: &mut [Layout], warnings: &mut Vec<String>) {
    single(tables, layouts, warnings);
}

fn single(
    tables: &[RawTable],
    layouts: &mut [Layout],
    warnings: &mut Vec<String>,
) -> directory::Directory {
    let directory = directory::Directory::of(tables);
    let candidates = primary::candidates(tables, &directory, layouts);
    references::infer(tables, &directory, layouts, &candidates, warnings);
    primary::adopt(layouts, candidates);
    directory
}
