//! Why a question has no examples.

use std::fmt::Display;
use std::ops::Range;

/// A question that is malformed, or that the data cannot answer. The message says how to settle it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }
}

impl From<relsep_core::Error> for Error {
    fn from(error: relsep_core::Error) -> Self {
        Self::new(error)
    }
}

/// A fault at some bytes of a measure.
#[derive(Debug)]
pub(crate) struct Mistake {
    at: Range<usize>,
    pub(crate) cause: String,
}

impl Mistake {
    pub(crate) fn new(at: &Range<usize>, cause: impl Display) -> Self {
        let (at, cause) = (at.clone(), cause.to_string());
        Self { at, cause }
    }

    /// The cause, and under it the `text` of that `option` with the place marked.
    pub(crate) fn shown(self, option: &str, text: &str) -> Error {
        let line = text.replace(char::is_control, " ");
        let indent = " ".repeat(text[..self.at.start].chars().count());
        let marks = "^".repeat(text[self.at].chars().count().max(1));
        let cause = self.cause.replace(char::is_control, " ");
        Error(format!("{option}: {cause}\n  {line}\n  {indent}{marks}"))
    }
}
