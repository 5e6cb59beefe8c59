//! Checking a certificate against the data.

use std::path::Path;

use relsep_certificate::{Certificate, Fault, Report};
use relsep_io::{Options, Source};

use super::setting::WORK;
use crate::Control;
use crate::error::{Error, Result};

/// What the check of a certificate found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// The certificate.
    pub certificate: Certificate,
    /// What it establishes, or why it is rejected.
    pub outcome: Result<Report, String>,
}

/// Checks a saved certificate. The data is read as it was for it, unless `task` names another way.
pub fn verify(
    certificate: impl AsRef<Path>,
    source: impl Into<Source>,
    task: &Options,
    control: &Control,
) -> Result<Verification> {
    let certificate: Certificate =
        relsep_io::read_json(certificate).map_err(|error| Error::Document("certificate", error))?;
    let (mut task, schema) = (control.limit(task), certificate.schema());
    task.closed_world |= schema.background.closed_world;
    task.typed = !schema.background.arguments.is_empty();
    let data = if task.target.is_some() || task.predict.is_some() || task.schema.is_some() {
        relsep_io::load(source, &task)?
    } else {
        if task.positive.is_none() && (task.examples.is_some() || !certificate.schema().is_facts())
        {
            task.positive = certificate.positive().map(String::from);
        }
        relsep_io::load_as(source, certificate.schema(), &task).map_err(Error::Uncertified)?
    };
    let outcome = match certificate.verify(data.database(), data.examples()?, &control.search(WORK))
    {
        Err(Fault::Stopped(stop)) => return Err(stop.into()),
        outcome => outcome.map_err(|fault| fault.to_string()),
    };
    Ok(Verification {
        certificate,
        outcome,
    })
}
