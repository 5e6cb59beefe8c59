//! The choices that a caller has.

use relsep_forecast::Scope;

use crate::Dialect;

/// How to write a statement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The engine that will run it.
    pub dialect: Dialect,
    /// A table with the ids to score, in the columns `arg1`, `arg2`, ...
    /// By default all rows of the entity table are scored; for facts and tuples, the table `entity`.
    /// That goes too for a model whose examples bring their own cutoffs, in a column `cutoff`.
    pub entities: Option<String>,
    /// Trusts the columns to have the right types, and nulls for missing values. The statement is
    /// then shorter and faster, and `id` has the type of the key.
    pub typed: bool,
    /// Whom to score and when, unless there is a table of [`entities`](Self::entities).
    pub scope: Option<Scope>,
    /// Adds the column `probability` to the scores.
    pub probability: bool,
    /// Adds so many columns `reason_1`, `reason_2`, ... with the bands that give the most points.
    pub reasons: usize,
}
