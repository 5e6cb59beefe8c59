//! What is known of a table beyond its schema.

use crate::error::Error;

/// What the user declared of a table and what its cells showed, beyond its schema.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    /// Its file, for messages.
    pub(crate) place: String,
    /// Whether `time` is declared, if only as none.
    pub(crate) is_settled: bool,
    pub(crate) known: Vec<String>,
    pub(crate) known_at: Vec<(String, String)>,
    /// The time at which each row is asked about.
    pub(crate) at: Option<String>,
    /// The columns that a question may name, which are kept even if they are left out.
    pub(crate) asked: Vec<String>,
    pub(crate) ignored: Vec<String>,
    /// The foreign keys whose parents do not date the rows.
    pub(crate) undating: Vec<Vec<String>>,
    /// The columns that may hold times and are not read as such.
    pub(crate) suspects: Vec<Suspect>,
    /// The columns that are only read to put the examples in groups.
    pub(crate) ids: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Suspect {
    pub(crate) column: String,
    /// Whether its name or its cells leave little doubt.
    pub(crate) is_likely: bool,
    /// Names its first cell that is no time.
    pub(crate) error: Error,
}
