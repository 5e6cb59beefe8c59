//! The jobs that start from data alone.

use std::ffi::OsString;
use std::path::PathBuf;

use arrow_pyarrow::PyArrowType;
use pyo3::prelude::*;
use relsep::report::Batch;
use relsep::workflow::{self, Folds};

use crate::job::{Given, Job, Shown, shown};
use crate::model::{Key, Model, Rows, key};

#[pyfunction]
pub(crate) fn fit(py: Python<'_>, job: &Job) -> PyResult<Model> {
    job.run(py, |given, control| {
        let Given { source, settings } = given;
        let fitted = workflow::fit(source, &settings.task, &settings.search, control)?;
        Ok(Model::fitted(fitted, given.inputs()))
    })
}

#[pyfunction]
pub(crate) fn cv(
    py: Python<'_>,
    job: &Job,
    count: Option<usize>,
    file: Option<PathBuf>,
) -> PyResult<(Shown, Rows, Key, Vec<String>)> {
    let folds = file.map(Folds::File).or(count.map(Folds::Count));
    job.run(py, |Given { source, settings }, control| {
        let folds = folds.unwrap_or_default();
        let found = workflow::cv(source, &settings.task, &settings.search, &folds, control)?;
        let (key, classes) = (
            key(found.data.database().schema()),
            found.examples.classes(),
        );
        Ok((
            shown(&found),
            PyArrowType(found.batch()),
            key,
            classes.into(),
        ))
    })
}

#[pyfunction]
pub(crate) fn examples(py: Python<'_>, job: &Job) -> PyResult<Rows> {
    job.run(py, |Given { source, settings }, control| {
        let made = workflow::examples(source, &settings.task, control)?;
        Ok(PyArrowType(made.batch()))
    })
}

#[pyfunction]
pub(crate) fn inspect(py: Python<'_>, job: &Job, output: Option<PathBuf>) -> PyResult<Shown> {
    job.run(py, move |Given { source, settings }, control| {
        let found = workflow::inspect(source, &settings.task, output.as_deref(), control)?;
        Ok(shown(&found))
    })
}

#[pyfunction]
pub(crate) fn pack(py: Python<'_>, job: &Job, output: PathBuf) -> PyResult<()> {
    job.run(py, |Given { source, settings }, control| {
        workflow::pack(source, &settings.task, output, control).map(drop)
    })
}

/// Runs the `relsep` command, and gives its exit status.
#[pyfunction]
pub(crate) fn command(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| relsep_cli::run(args))
}
