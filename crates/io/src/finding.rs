//! What was made of each column, and why.

use relsep_core::{Coding, Column, Kind};
use serde::{Deserialize, Serialize};

/// One decision about some columns of a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The table.
    pub table: String,
    /// The columns: one, unless they are a composite key.
    pub columns: Vec<String>,
    /// What they are taken for.
    pub role: Role,
    /// For a foreign key, the table that it refers to.
    pub parent: Option<String>,
    /// Whether this was inferred rather than declared.
    pub inferred: bool,
    /// Why, in words.
    pub reason: String,
    /// The time column that must have passed for the value to be known, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_at: Option<String>,
    /// What to write for the table in a schema file, to decide otherwise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overrule: Option<String>,
}

/// What a column is taken for. A column may have several roles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// The primary key.
    Key,
    /// A foreign key.
    Reference,
    /// The labels.
    Target,
    /// The time that dates each row.
    RowTime,
    /// A foreign key by which a row with no time takes its parent's.
    Inherited,
    /// An attribute with numbers.
    Number,
    /// An attribute with categories.
    Category,
    /// An attribute with times.
    Time,
    /// Nothing: no feature can use it.
    LeftOut,
    /// An attribute with free text.
    Text,
}

impl Role {
    pub(crate) fn of(column: &Column) -> Self {
        match column.kind {
            _ if column.coding == Coding::Text => Self::Text,
            Kind::Number => Self::Number,
            Kind::Time => Self::Time,
            _ => Self::Category,
        }
    }
}

/// Where a decision came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    SchemaFile,
    Catalogue,
    Task,
    Model,
    Inferred(String),
}

impl Reason {
    pub(crate) fn inferred(why: impl Into<String>) -> Self {
        Self::Inferred(why.into())
    }

    pub(crate) fn finding(&self, table: &str, columns: Vec<String>, role: Role) -> Finding {
        let reason = match self {
            Self::SchemaFile => "declared in the schema file",
            Self::Catalogue => "declared in the database",
            Self::Task => "named by the task",
            Self::Model => "as in training",
            Self::Inferred(why) => why,
        };
        Finding {
            table: table.into(),
            columns,
            role,
            parent: None,
            inferred: matches!(self, Self::Inferred(_)),
            reason: reason.into(),
            known_at: None,
            overrule: None,
        }
    }
}
