//! Why a certificate was not accepted.

use relsep_core::Stop;

/// Why a certificate was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// A claim is false, or its evidence does not show it, or the data is other data.
    #[error("{0}")]
    Rejected(String),
    /// The check did not finish.
    #[error(transparent)]
    Stopped(#[from] Stop),
}

pub(crate) fn ensure(holds: bool, otherwise: impl Into<String>) -> Result<(), Fault> {
    holds
        .then_some(())
        .ok_or_else(|| Fault::Rejected(otherwise.into()))
}
