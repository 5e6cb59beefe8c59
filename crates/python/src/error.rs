//! Each kind of failure as an exception of `relsep.errors`.

use pyo3::{PyErr, import_exception};
use relsep::workflow::Error;

import_exception!(relsep.errors, DataError);
import_exception!(relsep.errors, InternalError);
import_exception!(relsep.errors, ModelError);
import_exception!(relsep.errors, OptionError);
import_exception!(relsep.errors, OutputError);
import_exception!(relsep.errors, Stopped);

/// The exception for `error`, which says `message`.
pub(crate) fn saying(error: &Error, message: String) -> PyErr {
    match error {
        _ if error.stop().is_some() => Stopped::new_err(message),
        Error::Measure(_) | Error::Edit(_) => OptionError::new_err(message),
        Error::Output(_) => OutputError::new_err(message),
        Error::Document(..) | Error::Model(_) | Error::NeedsQueries(..) | Error::Sql(_) => {
            ModelError::new_err(message)
        }
        _ => DataError::new_err(message),
    }
}

pub(crate) fn raised(error: Error) -> PyErr {
    saying(&error, error.to_string())
}
