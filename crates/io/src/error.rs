//! What can go wrong in reading or writing.

use std::fmt::{self, Display};
use std::path::Path;

use rayon::prelude::*;
use relsep_core::Stop;

/// Input that cannot be used, or output that cannot be written.
///
/// The message names the file, row and column where there is one, the cause, and how to settle it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String, Option<Stop>);

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self(message.to_string(), None)
    }

    pub(crate) fn stopped(stop: Stop, task: &str) -> Self {
        Self(format!("{stop} while {task}"), Some(stop))
    }

    /// The limit that ended the reading, if the fault is not in the input.
    pub fn stop(&self) -> Option<Stop> {
        self.1
    }

    /// `place: cause`.
    pub(crate) fn at(place: impl Display, cause: impl Display) -> Self {
        Self::new(format_args!("{place}: {cause}"))
    }

    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::at(path.display(), cause)
    }

    pub(crate) fn line(path: &Path, line: impl Display, cause: impl Display) -> Self {
        Self::new(format_args!("{}, line {line}: {cause}", path.display()))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<relsep_core::Error> for Error {
    fn from(error: relsep_core::Error) -> Self {
        Self::new(error)
    }
}

impl From<relsep_forecast::Error> for Error {
    fn from(error: relsep_forecast::Error) -> Self {
        Self::new(error)
    }
}

/// All the values, or else the first error, which is then the same on any number of threads.
pub(crate) fn in_order<T: Send>(
    results: impl ParallelIterator<Item = Result<T>>,
) -> Result<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

/// A user's value in a message: quoted, on one line, and cut short.
pub(crate) fn quoted(value: &str) -> String {
    match value.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &value[..end]),
        None => format!("{value:?}"),
    }
}

/// The first few of `items`, with commas.
pub(crate) fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let first: Vec<_> = items.by_ref().take(20).map(|i| i.to_string()).collect();
    match items.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}
