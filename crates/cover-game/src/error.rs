//! Why a classifier could not be applied.

use relsep_core::Stop;

/// Why a classifier could not be applied.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It does not fit the database or the tuples.
    #[error(transparent)]
    Data(#[from] relsep_core::Error),
    /// Its formula cannot be evaluated.
    #[error(transparent)]
    Formula(relsep_logic::Error),
    /// The budget ran out.
    #[error(transparent)]
    Stopped(#[from] Stop),
}

impl From<relsep_logic::Error> for Error {
    fn from(error: relsep_logic::Error) -> Self {
        match error {
            relsep_logic::Error::Data(error) => Self::Data(error),
            relsep_logic::Error::Stopped(stop) => Self::Stopped(stop),
            other => Self::Formula(other),
        }
    }
}
