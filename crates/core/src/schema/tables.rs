//! Tables, their keys, and the relations that these make.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::background::Background;
use super::clock::{Clock, Dating};
use super::column::{Column, is_default};
use crate::named::position;

/// What the tables are and how they join. A database of facts has no tables.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Schema {
    /// The tables, sorted by name.
    pub tables: Vec<Table>,
    /// The table of each position of an example: one table, unless examples are tuples.
    pub entities: Vec<String>,
    /// The column with the labels. It is never among a table's [`columns`](Table::columns).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<ColumnName>,
    /// The time column of the entity table that ends what each entity may see.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cutoff: Option<ColumnName>,
    /// How the task tells the time, if it has cutoffs. A model of format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clock: Option<Clock>,
    /// The encoding of text files that are not Unicode, if the user named one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// What is known of facts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub background: Background,
}

/// One table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Table {
    /// The name, as the source spells it.
    pub name: String,
    /// What people call one of its rows, if that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The columns of the primary key; none if rows go by their number.
    pub key: Vec<String>,
    /// The foreign keys.
    pub references: Vec<Reference>,
    /// The attributes: the columns that a query may test.
    pub columns: Vec<Column>,
    /// The attribute that dates each row.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// Whether the table is foreign keys alone, and so one relation instead of a sort.
    /// Its repeated rows count once, and a row with a null or dangling key not at all.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub link: bool,
    /// The columns of its keys, primary or foreign, that hold words and not numbers or dates.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub text_keys: Vec<String>,
    /// If no source holds the table, the column whose different values are its rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub values_of: Option<ColumnName>,
}

/// A foreign key, which refers to the primary key of `table`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Reference {
    /// The referring columns, in the order of the parent's key.
    pub columns: Vec<String>,
    /// The parent table.
    pub table: String,
    /// Whether the data is a sample with only some of the rows that refer to each parent.
    /// A search must then not go from a parent to those rows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hub: bool,
    /// In a table with no time, whether the parent dates the row.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dating: Dating,
    /// The percentage of its values that had a parent in training, rounded down.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matched: Option<u8>,
}

/// `table.column`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColumnName {
    /// The table.
    pub table: String,
    /// The column.
    pub column: String,
}

/// What a relation of a database of tables stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join<'a> {
    /// The pairs of a row of this table and the row that it refers to.
    ForeignKey(&'a Table, &'a Reference),
    /// The rows of a link table, with a position for each of its references.
    Link(&'a Table),
}

impl Schema {
    /// Whether this describes facts rather than tables.
    pub fn is_facts(&self) -> bool {
        self.tables.is_empty()
    }

    /// The table of that name.
    pub fn table(&self, name: &str) -> Option<&Table> {
        position(&self.tables, name, |table| &table.name).map(|at| &self.tables[at])
    }

    /// The [`special`](Column::special) codes of an attribute.
    pub(crate) fn special(&self, table: &str, column: &str) -> &[f64] {
        let column = self.table(table).and_then(|table| table.column(column));
        column.map_or(&[], |column| &column.special)
    }

    /// Every link table, and every foreign key of another table.
    pub fn joins(&self) -> impl Iterator<Item = Join<'_>> {
        self.tables.iter().flat_map(Table::joins)
    }

    /// The join that a query means by `relation`.
    pub fn join(&self, relation: &str) -> Option<Join<'_>> {
        // Its name begins with that of its table. A scan serves where the tables are not sorted.
        let ends = relation.match_indices('.').map(|it| it.0);
        let sorted = ends.chain([relation.len()]).filter_map(|end| {
            let found = (self.tables).binary_search_by(|it| (*it.name).cmp(&relation[..end]));
            Some(&self.tables[found.ok()?])
        });
        let scanned = (self.tables.iter()).filter(|it| relation.starts_with(&it.name));
        let mut joins = sorted.chain(scanned).flat_map(Table::joins);
        joins.find(|join| join.relation() == relation)
    }
}

impl Table {
    /// A table with no key and no columns.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// The attribute of that name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    fn joins(&self) -> impl Iterator<Item = Join<'_>> {
        let keys = self.references.iter().filter(|_| !self.link);
        let keys = keys.map(|reference| Join::ForeignKey(self, reference));
        keys.chain(self.link.then_some(Join::Link(self)))
    }
}

impl Reference {
    /// A foreign key from `columns` to the key of `table`.
    pub fn new(columns: Vec<String>, table: impl Into<String>) -> Self {
        Self {
            columns,
            table: table.into(),
            hub: false,
            dating: Dating::None,
            matched: None,
        }
    }
}

impl<'a> Join<'a> {
    /// The name of the relation: `trans.account_id` for a foreign key, or the link table's own.
    pub fn relation(self) -> String {
        match self {
            Self::Link(table) => table.name.clone(),
            Self::ForeignKey(table, key) => {
                let name = format!("{}.{}", table.name, key.columns.join("+"));
                // The same columns may refer to two tables.
                let same = table
                    .references
                    .iter()
                    .filter(|other| other.columns == key.columns);
                if same.count() > 1 {
                    format!("{name}>{}", key.table)
                } else {
                    name
                }
            }
        }
    }

    /// Whether the data has every tuple of the relation for each row at `position`.
    pub fn is_whole_from(self, position: usize) -> bool {
        match self {
            Self::ForeignKey(_, key) => position == 0 || !key.hub,
            Self::Link(table) => table.references.get(position).is_none_or(|key| !key.hub),
        }
    }

    /// The table at each position of the relation.
    pub fn tables(self) -> Vec<&'a str> {
        match self {
            Self::ForeignKey(table, key) => vec![&table.name, &key.table],
            Self::Link(table) => table.references.iter().map(|key| &*key.table).collect(),
        }
    }
}

impl fmt::Display for ColumnName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.table, self.column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_and_joins_are_found_in_any_order() {
        let mut rng = fastrand::Rng::with_seed(1);
        let table = |name: &str| Table {
            references: Vec::from(["x", "x.y"].map(|it| Reference::new(vec![it.into()], "a"))),
            link: name.ends_with('l'),
            ..Table::new(name)
        };
        let mut schema = Schema {
            tables: ["a", "a-b", "a.b", "a.l", "ab", "l"].map(table).into(),
            ..Schema::default()
        };
        for _ in 0..20 {
            assert!((schema.tables.iter()).all(|it| schema.table(&it.name) == Some(it)));
            assert!((schema.joins()).all(|it| schema.join(&it.relation()) == Some(it)));
            for name in ["", "b", "a.", "a.y", "l.x"] {
                assert_eq!((schema.table(name), schema.join(name)), (None, None));
            }
            rng.shuffle(&mut schema.tables);
        }
    }
}
