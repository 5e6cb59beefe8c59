//! The exact questions.

use std::path::{Path, PathBuf};

use arrow_pyarrow::PyArrowType;
use pyo3::prelude::*;
use relsep::approx_sep::Goal;
use relsep::report::{self, Batch};
use relsep::workflow::Error;
use relsep::workflow::exact::{self, Findings, Options};

use crate::error::{DataError, OptionError, raised};
use crate::job::{Given, Job, Shown, shown};
use crate::model::{Key, Model, Rows, key};

/// An answer, its classifier, and whether a certificate was saved.
type Answer = (Shown, Option<Model>, bool);

fn options(job: &Job, certificate: Option<&Path>) -> PyResult<Options> {
    let options = job.given.settings.exact.clone();
    let mut options = options.ok_or_else(|| OptionError::new_err("name a language"))?;
    job.given.inputs().check(certificate).map_err(raised)?;
    (options.model, options.certificate) = (true, certificate.is_some());
    Ok(options)
}

fn answer(
    shown: Shown,
    findings: Findings<'_>,
    given: &Given,
    certificate: Option<PathBuf>,
) -> Result<Answer, Error> {
    let is_saved = certificate.map_or(Ok(false), |path| findings.save_certificate(path))?;
    let model = findings.model().map(|it| Model::bare(it, given.inputs()));
    Ok((shown, model, is_saved))
}

#[pyfunction]
pub(crate) fn separate(
    py: Python<'_>,
    job: &Job,
    min_errors: bool,
    min_dimension: bool,
    certificate: Option<PathBuf>,
) -> PyResult<Answer> {
    let mut options = options(job, certificate.as_deref())?;
    options.goal = match (min_errors, min_dimension) {
        (true, true) => {
            return Err(OptionError::new_err(
                "give min_errors or min_dimension, not both",
            ));
        }
        (true, _) => Goal::FewestErrors,
        (_, true) => Goal::FewestFeatures,
        _ => Goal::Verdict,
    };
    job.run(py, move |given, control| {
        let found = exact::separate(&given.source, &given.settings.task, &options, control)?;
        answer(shown(&found), found.findings(), given, certificate)
    })
}

#[pyfunction]
pub(crate) fn qbe(py: Python<'_>, job: &Job, certificate: Option<PathBuf>) -> PyResult<Answer> {
    let options = options(job, certificate.as_deref())?;
    job.run(py, move |given, control| {
        let found = exact::qbe(&given.source, &given.settings.task, &options, control)?;
        answer(shown(&found), found.findings(), given, certificate)
    })
}

#[pyfunction]
pub(crate) fn closure(py: Python<'_>, job: &Job) -> PyResult<Shown> {
    let options = options(job, None)?;
    job.run(py, move |Given { source, settings }, control| {
        Ok(shown(&exact::closure(
            source,
            &settings.task,
            &options,
            control,
        )?))
    })
}

/// The labels of the `new` data.
#[pyfunction]
pub(crate) fn classify(py: Python<'_>, job: &Job, new: &Job) -> PyResult<(Rows, Key, Vec<String>)> {
    let (options, new) = (options(job, None)?, new.given.clone());
    let found = job.run(py, move |Given { source, settings }, control| {
        let examples = new.settings.task.examples.as_deref();
        exact::classify(
            source,
            &settings.task,
            &options,
            &new.source,
            examples,
            control,
        )
    })?;
    let key = key(found.separation.setting.db.schema());
    match &found.predictions {
        Some(rows) => Ok((PyArrowType(rows.batch()), key, rows.classes.clone())),
        None => Err(DataError::new_err(
            report::refusal(&found).unwrap_or_default(),
        )),
    }
}

#[pyfunction]
pub(crate) fn verify(py: Python<'_>, job: &Job, certificate: PathBuf) -> PyResult<Shown> {
    job.run(py, |Given { source, settings }, control| {
        Ok(shown(&exact::verify(
            certificate,
            source,
            &settings.task,
            control,
        )?))
    })
}
