//! What is settled about the keys and columns of a table.

use relsep_core::{Column, Time, Values};

use crate::finding::Reason;
use crate::schema_file::Missing;

/// What is settled so far about the keys of one table. Columns go by their position.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// No columns if the table is settled to have no key.
    pub(crate) key: Option<(Vec<usize>, Reason)>,
    pub(crate) joins: Vec<ForeignKey>,
    /// Whether more foreign keys may be inferred.
    pub(crate) is_open: bool,
    pub(crate) is_entity: bool,
    pub(crate) target: Option<usize>,
    pub(crate) weight: Option<usize>,
    /// What people call a row, and some columns.
    pub(crate) name: Option<String>,
    pub(crate) names: Vec<(usize, String)>,
    /// Holds `None` if the table is settled to be undated.
    pub(crate) time: Option<(Option<usize>, Reason)>,
    pub(crate) cutoff: Option<usize>,
    /// The time at which each row is asked about.
    pub(crate) at: Option<usize>,
    /// The columns that a question may name.
    pub(crate) asked: Vec<usize>,
    pub(crate) categorical: Vec<usize>,
    pub(crate) numeric: Vec<usize>,
    pub(crate) text: Vec<usize>,
    pub(crate) ignored: Vec<usize>,
    pub(crate) case_sensitive: Vec<usize>,
    /// For each column, what is declared to stand for a missing value.
    pub(crate) missing: Vec<Option<Vec<Missing>>>,
    /// The copies of the target.
    pub(crate) copies: Vec<usize>,
    pub(crate) known: Vec<usize>,
    /// Each delayed column with its time.
    pub(crate) known_at: Vec<(usize, usize)>,
    /// The milliseconds in a step of its times.
    pub(crate) unit: Option<Time>,
    /// The column that is declared to group the examples.
    pub(crate) group: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct ForeignKey {
    pub(crate) columns: Vec<usize>,
    pub(crate) parent: usize,
    pub(crate) reason: Reason,
    /// Whether a sample holds only some of the children of each parent.
    pub(crate) is_hub: bool,
    /// Whether the parent may date a row that has no time.
    pub(crate) dates: bool,
    /// The percentage of its values that have a parent, in training.
    pub(crate) matched: Option<u8>,
    /// Once resolved, the parent's row for each row, both in the order of the source.
    pub(crate) rows: Vec<u32>,
}

/// An attribute with its values, in the order of the source.
pub(crate) type Attribute = (Column, Values);

impl ForeignKey {
    pub(crate) fn new(columns: Vec<usize>, parent: usize, reason: Reason) -> Self {
        Self {
            columns,
            parent,
            reason,
            is_hub: false,
            dates: true,
            matched: None,
            rows: Vec::new(),
        }
    }
}

impl Layout {
    pub(crate) fn key(&self) -> &[usize] {
        self.key.as_ref().map_or(&[], |(columns, _)| columns)
    }

    pub(crate) fn refers_with(&self, column: usize) -> bool {
        self.joins.iter().any(|join| join.columns.contains(&column))
    }

    /// Whether the user has kept the column from being a key.
    pub(crate) fn is_barred(&self, column: usize) -> bool {
        self.target == Some(column) || self.ignored.contains(&column)
    }
}

/// Whether some foreign key refers to the table.
pub(crate) fn is_parent(layouts: &[Layout], table: usize) -> bool {
    let mut joins = layouts.iter().flat_map(|layout| &layout.joins);
    joins.any(|join| join.parent == table)
}
