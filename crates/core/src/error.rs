//! What can be wrong with a database, a query or a set of examples.

/// A database, query, classifier or set of examples that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The rows do not fit their schema.
    #[error("table {table}: {cause}")]
    Table {
        /// The table at fault.
        table: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A query reads a column that the database lacks, or holds with another type.
    #[error("the data has no {kind} column {table}.{column}")]
    MissingColumn {
        /// The table that the query names.
        table: String,
        /// The column that the query names.
        column: String,
        /// The type that the query needs.
        kind: &'static str,
    },
    /// A query or classifier breaks the rules of its type.
    #[error("malformed query: {0}")]
    Query(String),
    /// The examples do not fit each other or the database.
    #[error("{0}")]
    Examples(String),
    /// A source that is queried, and not loaded, cannot be read.
    #[error("{0}")]
    Source(String),
    /// The name is not that of a query language.
    #[error("{name:?} is no language: {cause}")]
    Language {
        /// The name as it was given.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The budget of an evaluation ran out.
    #[error(transparent)]
    Stopped(crate::Stop),
    /// The input is past a documented limit.
    #[error("more than {limit} {what}, which is the limit")]
    Limit {
        /// What there is too much of.
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
    },
}
