//! Why a job has no result.

use std::path::PathBuf;

use relsep_core::Stop;
use relsep_focn_learner::{self as learner, Unknown};

/// Why a job has no result. The message is whole, and says how to settle the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data, the schema file or the examples cannot be read, or do not suit the task.
    #[error(transparent)]
    Data(#[from] relsep_io::Error),
    /// The examples do not suit the question, or a limit is passed.
    #[error(transparent)]
    Question(#[from] relsep_core::Error),
    /// A measure is malformed, or does not suit the data.
    #[error(transparent)]
    Measure(#[from] relsep_forecast::Error),
    /// The labels are not those that a model predicts.
    #[error("{0}")]
    Labels(String),
    /// An edit or an option does not suit the card.
    #[error("{0}")]
    Edit(String),
    /// A stored document of this kind cannot be read.
    #[error("cannot read the {0}: {1}")]
    Document(&'static str, relsep_io::Error),
    /// An output cannot be written, or would replace an input or another output.
    #[error(transparent)]
    Output(relsep_io::Error),
    /// The model does not fit the data.
    #[error(transparent)]
    Model(relsep_model::Error),
    /// This job needs queries, and the model is of the other kind named.
    #[error("`{0}` needs a model made of queries, and this one is {1}; use `predict`")]
    NeedsQueries(&'static str, String),
    /// The model has no SQL in the dialect.
    #[error(transparent)]
    Sql(#[from] relsep_sql::Error),
    /// The data is not like that of the certificate.
    #[error("cannot read the data as it was read for the certificate: {0}")]
    Uncertified(relsep_io::Error),
    /// A formula is malformed, or does not suit its variables, their values or the data.
    #[error(transparent)]
    Formula(relsep_logic::Error),
    /// An exact question was asked, and the labels are amounts.
    #[error(
        "an exact question is about two classes, and the labels are amounts; single one value out with --positive"
    )]
    Amounts,
    /// A formula was asked for under a cutoff.
    #[error(
        "`focn` takes no cutoff: a formula is about one structure, and under a cutoff each entity sees its own"
    )]
    Timed,
    /// A formula was asked for, and the labels have so many classes.
    #[error(
        "a formula tells two classes apart, and the labels have {0}; single one out with --positive"
    )]
    Classes(usize),
    /// The budget ran out before there was anything to give.
    #[error(transparent)]
    Stopped(#[from] Stop),
    /// A fit was stopped before it found anything, so this older file is kept.
    #[error("nothing was found, so {path} is as it was: {1}", path = .0.display())]
    NothingFound(PathBuf, Stop),
    /// A tuple lies near a hub, so its sphere is too large.
    #[error("{0}: {stop}", stop = Stop::Memory)]
    Hub(Unknown),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The limit that ended the job, if the fault is not in the input.
    pub fn stop(&self) -> Option<Stop> {
        match self {
            Self::Stopped(stop) | Self::NothingFound(_, stop) => Some(*stop),
            Self::Data(error) | Self::Uncertified(error) => error.stop(),
            Self::Question(relsep_core::Error::Stopped(stop)) => Some(*stop),
            Self::Hub(_) => Some(Stop::Memory),
            _ => None,
        }
    }

    pub(crate) fn formula(cause: impl Into<String>) -> Self {
        Self::Formula(relsep_logic::Error::Formula(cause.into()))
    }
}

impl From<relsep_model::Error> for Error {
    fn from(error: relsep_model::Error) -> Self {
        match error {
            relsep_model::Error::Stopped(stop) => stop.into(),
            other => Self::Model(other),
        }
    }
}

impl From<relsep_logic::Error> for Error {
    fn from(error: relsep_logic::Error) -> Self {
        match error {
            relsep_logic::Error::Stopped(stop) => stop.into(),
            other => Self::Formula(other),
        }
    }
}

impl From<learner::Error> for Error {
    fn from(error: learner::Error) -> Self {
        match error {
            learner::Error::Unknown(Unknown::Stopped(stop)) => stop.into(),
            learner::Error::Unknown(hub) => Self::Hub(hub),
            learner::Error::Data(error) => error.into(),
            learner::Error::Formula(error) => error.into(),
            other => Self::formula(other.to_string()),
        }
    }
}
