//! The tables by what a column may call them, so that no column is compared with every table.

use hashbrown::HashMap;

use crate::names::{self, folded};
use crate::raw::RawTable;

/// Of the tables whose keys share a name, only so many are tried as a parent, the likeliest first.
pub(super) const RIVALS: usize = 8;

/// Tables, in the order in which they were added, under folded names.
#[derive(Default)]
pub(super) struct Listing(HashMap<String, Vec<usize>>);

impl Listing {
    pub(super) fn add(&mut self, name: String, table: usize) {
        let tables = self.0.entry(name).or_default();
        if tables.last() != Some(&table) {
            tables.push(table);
        }
    }

    pub(super) fn get(&self, name: &str) -> &[usize] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether the name stands for a table other than `table`.
    pub(super) fn has_other(&self, name: &str, table: usize) -> bool {
        self.get(name).iter().any(|&other| other != table)
    }
}

#[derive(Default)]
pub(super) struct Directory {
    /// `customer` for `customers`.
    pub(super) by_stem: Listing,
    /// `customerid` and `customerno`.
    pub(super) by_key_name: Listing,
    /// `ship` for `shippers`.
    pub(super) by_deed: Listing,
    pub(super) by_column: Listing,
}

impl Directory {
    pub(super) fn of(tables: &[RawTable]) -> Self {
        let mut directory = Self::default();
        for (t, table) in tables.iter().enumerate() {
            for stem in names::stems(&table.name) {
                if let Some(deed) = names::deed_of_agent(&stem) {
                    directory.by_deed.add(deed, t);
                }
                directory.by_stem.add(stem, t);
            }
            for name in names::key_names(&table.name) {
                directory.by_key_name.add(name, t);
            }
            for header in &table.headers {
                directory.by_column.add(folded(header), t);
            }
        }
        directory
    }
}
