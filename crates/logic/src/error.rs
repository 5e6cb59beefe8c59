//! What can be wrong with a formula, or with evaluating it.

use relsep_core::Stop;

use crate::Formula;

/// A formula that cannot be read or evaluated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is no formula.
    #[error("line {line}, column {column}: {cause}\n{excerpt}")]
    Syntax {
        /// The line, from 1.
        line: usize,
        /// The character in that line, from 1.
        column: usize,
        /// What is wrong there.
        cause: String,
        /// The text around the place, with a caret on a second line.
        excerpt: String,
    },
    /// The formula breaks a rule of the logic, or names something unknown.
    #[error("{0}")]
    Formula(String),
    /// The formula is nested past [`Formula::MAX_DEPTH`].
    #[error("the formula is nested more than {} levels deep", Formula::MAX_DEPTH)]
    TooDeep,
    /// A whole number left 64 bits, or a fraction the range of a double.
    #[error("a term of the formula overflows 64 bits")]
    Overflow,
    /// The formula does not fit the database.
    #[error(transparent)]
    Data(#[from] relsep_core::Error),
    /// The budget ran out.
    #[error(transparent)]
    Stopped(#[from] Stop),
}
