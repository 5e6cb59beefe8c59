//! A model, and the jobs that start from one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_pyarrow::PyArrowType;
use pyo3::prelude::*;
use relsep::io::arrow_array::RecordBatch;
use relsep::report::{self, Batch, Look};
use relsep::sql::Dialect;
use relsep::workflow::{self, Edits, Error, Fitted, Inputs};

use crate::error::{ModelError, OptionError, raised};
use crate::job::{Given, Job, Shown, shown};

pub(crate) type Rows = PyArrowType<RecordBatch>;

/// The table of the entities with its key, if they are the rows of one.
pub(crate) type Key = Option<(String, Vec<String>)>;

pub(crate) fn key(schema: &relsep::Schema) -> Key {
    let [entity] = &schema.entities[..] else {
        return None;
    };
    Some((entity.clone(), schema.table(entity)?.key.clone()))
}

#[pyclass(frozen, module = "relsep._native")]
pub(crate) struct Model {
    model: Arc<relsep::model::Model>,
    /// The fit with its data, which its report needs. A saved model has none.
    fitted: Option<Fitted>,
    /// The files that it came from.
    inputs: Inputs,
    #[pyo3(get)]
    shown: Shown,
}

impl Model {
    pub(crate) fn fitted(fitted: Fitted, inputs: Inputs) -> Self {
        Self {
            model: fitted.model.clone().into(),
            shown: shown(&fitted),
            fitted: Some(fitted),
            inputs,
        }
    }

    pub(crate) fn bare(model: relsep::model::Model, inputs: Inputs) -> Self {
        Self {
            shown: shown(&model),
            model: model.into(),
            fitted: None,
            inputs,
        }
    }
}

#[pymethods]
impl Model {
    #[new]
    fn from_json(text: &str) -> PyResult<Self> {
        let model = serde_json::from_str(text)
            .map_err(|error| ModelError::new_err(format!("cannot read the model: {error}")))?;
        Ok(Self::bare(model, Inputs::default()))
    }

    /// A pickle holds the stored format, which later releases read.
    fn __getnewargs__(&self) -> PyResult<(String,)> {
        let text = serde_json::to_string(&*self.model);
        Ok((text.map_err(|error| ModelError::new_err(error.to_string()))?,))
    }

    #[staticmethod]
    fn open(path: PathBuf) -> PyResult<Self> {
        let model = workflow::open(&path).map_err(raised)?;
        Ok(Self::bare(model, Inputs::default().and([path])))
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        let saved = match &self.fitted {
            Some(fitted) => fitted.save(path),
            None => (self.inputs.check([&path]))
                .and_then(|()| relsep::io::write_json(path, &*self.model).map_err(Error::Output)),
        };
        saved.map_err(raised)
    }

    fn html(&self) -> Option<String> {
        report::card_html(&self.model)
    }

    fn key(&self) -> Key {
        key(self.model.schema())
    }

    /// The page of the fit, which is also written to any `path`.
    fn report(
        this: Py<Self>,
        py: Python<'_>,
        job: &Job,
        path: Option<PathBuf>,
    ) -> PyResult<String> {
        this.get().inputs.check(&path).map_err(raised)?;
        let page = job.run(py, move |_, _| {
            let Some(fitted) = &this.get().fitted else {
                return Ok(None);
            };
            written(report::html(fitted)?, path.as_deref()).map(Some)
        })?;
        page.ok_or_else(|| {
            ModelError::new_err("a saved model holds no data, so its report needs some: pass data=")
        })
    }

    /// The results, and their page if that is wanted.
    fn evaluate(
        &self,
        py: Python<'_>,
        job: &Job,
        wants_page: bool,
        path: Option<PathBuf>,
    ) -> PyResult<(Shown, Option<String>)> {
        let (model, own) = (self.model.clone(), self.inputs.clone());
        job.run(py, move |given, control| {
            own.check(&path).and(given.inputs().check(&path))?;
            let found = workflow::evaluate(&model, &given.source, &given.settings.task, control)?;
            let page = || written(report::evaluation_html(&found)?, path.as_deref());
            Ok((shown(&found), wants_page.then(page).transpose()?))
        })
    }

    fn predict(&self, py: Python<'_>, job: &Job, reasons: usize) -> PyResult<Rows> {
        let model = self.model.clone();
        job.run(py, move |Given { source, settings }, control| {
            let rows = match reasons {
                0 => workflow::predict(&model, source, &settings.task, control),
                _ => {
                    workflow::predict_with_reasons(&model, source, &settings.task, reasons, control)
                }
            };
            Ok(PyArrowType(rows?.batch()))
        })
    }

    fn probabilities(&self, py: Python<'_>, job: &Job) -> PyResult<Rows> {
        let model = self.model.clone();
        job.run(py, move |Given { source, settings }, control| {
            let rows = workflow::probabilities(&model, source, &settings.task, control)?;
            Ok(PyArrowType(rows.batch()))
        })
    }

    fn features(&self, py: Python<'_>, job: &Job, measures: bool) -> PyResult<Rows> {
        let model = self.model.clone();
        job.run(py, move |Given { source, settings }, control| {
            Ok(PyArrowType(match measures {
                true => workflow::measures(&model, source, &settings.task, control)?.batch(),
                false => workflow::features(&model, source, &settings.task, control)?.batch(),
            }))
        })
    }

    fn explain(
        &self,
        py: Python<'_>,
        job: &Job,
        id: String,
        rows: usize,
        all: bool,
    ) -> PyResult<Shown> {
        let model = self.model.clone();
        job.run(py, move |Given { source, settings }, control| {
            let found = workflow::explain(&model, source, &settings.task, &id, rows, control)?;
            let text = report::explanation(&found, all, Look::default());
            Ok((text, serde_json::json!(found).to_string()))
        })
    }

    fn refit(&self, py: Python<'_>, job: &Job, edits: Changes) -> PyResult<Self> {
        let (model, mut all) = (self.model.clone(), Edits::default());
        (all.drop, all.add, all.cuts, all.names, all.fill) = edits;
        job.run(py, move |given, control| {
            let (task, search) = (&given.settings.task, &given.settings.search);
            let fitted = workflow::refit(&model, &given.source, task, &all, search, control)?;
            Ok(Self::fitted(fitted, given.inputs()))
        })
    }

    fn sql(
        &self,
        dialect: &str,
        features: bool,
        as_of: Option<&str>,
        more: Extras,
    ) -> PyResult<String> {
        let mut options = relsep::sql::Options::default();
        (
            options.probability,
            options.reasons,
            options.typed,
            options.entities,
        ) = more;
        options.dialect = match &*dialect.to_lowercase() {
            "sqlite" => Dialect::Sqlite,
            "duckdb" => Dialect::Duckdb,
            "postgres" | "postgresql" => Dialect::Postgres,
            "spark" => Dialect::Spark,
            _ => {
                return Err(OptionError::new_err(format!(
                    "the dialect {dialect:?} is none of sqlite, duckdb, postgres and spark"
                )));
            }
        };
        workflow::sql(&self.model, features, as_of, &options).map_err(raised)
    }
}

/// The fields of [`Edits`], in their order.
type Changes = (
    Vec<usize>,
    Vec<String>,
    Vec<(usize, Vec<String>)>,
    Vec<(usize, String)>,
    bool,
);
/// `--probability`, `--reasons`, `--typed` and `--entities`.
type Extras = (bool, usize, bool, Option<String>);

fn written(page: String, path: Option<&Path>) -> Result<String, Error> {
    if let Some(path) = path {
        relsep::io::write_atomically(path, |out| out.write_all(page.as_bytes()))
            .map_err(Error::Output)?;
    }
    Ok(page)
}
