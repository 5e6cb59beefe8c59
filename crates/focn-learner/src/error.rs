//! Why there is no answer.

use relsep_core::Stop;

/// A limit that was reached before the answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unknown {
    /// A sphere is too large.
    #[error(
        "a sphere of radius {radius} has more than {limit} elements and facts; in it, {element} has degree {degree}"
    )]
    #[non_exhaustive]
    Hub {
        /// The element of the sphere that has the most facts.
        element: String,
        /// The number of its neighbours.
        degree: usize,
        /// The radius of the sphere.
        radius: usize,
        /// The limit on its size.
        limit: usize,
    },
    /// The budget ran out.
    #[error(transparent)]
    Stopped(#[from] Stop),
}

/// Why a search or a prediction failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The structure cannot be read, or the examples do not fit it.
    #[error(transparent)]
    Data(#[from] relsep_core::Error),
    /// A formula cannot be evaluated.
    #[error(transparent)]
    Formula(relsep_logic::Error),
    /// A limit was reached.
    #[error(transparent)]
    Unknown(#[from] Unknown),
}

impl Error {
    pub(crate) fn examples(cause: impl Into<String>) -> Self {
        Self::Data(relsep_core::Error::Examples(cause.into()))
    }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        Self::Unknown(stop.into())
    }
}

impl From<relsep_logic::Error> for Error {
    fn from(error: relsep_logic::Error) -> Self {
        match error {
            relsep_logic::Error::Data(error) => error.into(),
            relsep_logic::Error::Stopped(stop) => stop.into(),
            other => Self::Formula(other),
        }
    }
}
