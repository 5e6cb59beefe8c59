//! Why a model gives no predictions.

use relsep_core::Stop;

/// A model that does not fit the data, or a prediction that ran out of budget.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model is malformed, or the data lacks something that it uses.
    #[error("{0}")]
    Unfit(String),
    /// The budget ran out.
    #[error(transparent)]
    Stopped(#[from] Stop),
}

impl Error {
    /// Every learner has its own error type, and running out of budget is the one case to keep apart.
    pub(crate) fn of(error: impl ToString, budget: &relsep_core::Budget) -> Self {
        match budget.check() {
            Ok(()) => Self::Unfit(error.to_string()),
            Err(stop) => Self::Stopped(stop),
        }
    }
}

impl From<relsep_core::Error> for Error {
    fn from(error: relsep_core::Error) -> Self {
        match error {
            relsep_core::Error::Stopped(stop) => Self::Stopped(stop),
            other => Self::Unfit(other.to_string()),
        }
    }
}
