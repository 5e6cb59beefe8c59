//! Why a classifier has no SQL.

use crate::Dialect;

/// A classifier or query that cannot be written as SQL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A score could leave the range of a 64-bit integer.
    #[error("the weights are too large for SQL: a score could overflow a 64-bit integer")]
    Overflow,
    /// The dialect has no way to spell a name or a value.
    #[error("{dialect} SQL cannot hold the name or value {text:?}")]
    Text {
        /// The dialect asked for.
        dialect: Dialect,
        /// The name or value.
        text: String,
    },
    /// There are more features than a result may have columns.
    #[error("{dialect} allows {limit} columns in a result, and the features need {needed}")]
    Columns {
        /// The dialect asked for.
        dialect: Dialect,
        /// The columns that the result would have.
        needed: usize,
        /// The most that the engine allows.
        limit: usize,
    },
    /// A probability was asked of a model that has none.
    #[error("the model gives no probability: only a card that `fit` made for classes does")]
    Uncalibrated,
    /// A query does not fit the schema.
    #[error("cannot write a query as SQL: {0}")]
    Query(String),
    /// A query is malformed.
    #[error(transparent)]
    Core(#[from] relsep_core::Error),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn misfit<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Query(cause.into()))
}
