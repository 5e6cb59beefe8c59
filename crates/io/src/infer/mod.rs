//! Inferring what nobody declared, from names and content but never from the order of rows.

mod attributes;
mod composite;
mod directory;
mod doubts;
mod lookup;
mod primary;
mod references;
mod serial;
mod time_column;
pub(crate) mod time_names;
mod use_of;

pub(crate) use attributes::{Timing, attributes};
pub(crate) use doubts::doubts;
pub(crate) use lookup::{Standing, standings};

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
