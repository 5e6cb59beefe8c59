//! What a schema says of time: how cutoffs are told, and which rows date which.

use serde::{Deserialize, Serialize};

use super::column::is_default;
use crate::{Calendar, Coding, Time};

/// How a task tells the time. Under a clock, an example with no cutoff has no score.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Clock {
    /// The cutoff of every example. With neither this nor a [column](crate::Schema::cutoff), each
    /// example brings its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constant: Option<Time>,
    /// How cutoffs are written.
    #[serde(skip_serializing_if = "is_default")]
    pub coding: Coding,
    /// The parts of the cutoff that a learnt feature may test.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calendar: Vec<Calendar>,
}

/// What a foreign key says of when a row with no time of its own is visible.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Dating {
    /// Nothing.
    #[default]
    None,
    /// The row is visible only when its parent is.
    Parent,
    /// The same, and all keys of this kind lead to one entity. To whoever comes by one of them,
    /// that entity counts as visible: it is the example's own, or one that has been seen.
    Owner,
}
