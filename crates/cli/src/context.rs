//! What every command is given: the global options, the budget, and the way to its inputs.

use std::fmt::Display;
use std::path::Path;
use std::sync::Once;

use anyhow::{Context as _, Result, bail};
use relsep::io::{self, Dataset, Options};
use relsep::model::{Model, Predictor};
use relsep::{Budget, Classifier, Stop};

use crate::args::{Global, Scoring};
use crate::{output, progress};

/// The exit status of a process that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

pub(crate) struct Context {
    /// Whether the result is to be one JSON object.
    pub(crate) json: bool,
    pub(crate) quiet: bool,
    pub(crate) has_time_limit: bool,
    budget: Budget,
    handler: Once,
}

impl Context {
    pub(crate) fn new(global: Global) -> Result<Self> {
        if let Some(threads) = global.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
            pool.build_global().context("cannot start the threads")?;
        }
        if !global.quiet {
            progress::show(global.verbose);
        }
        Ok(Self {
            json: global.json,
            quiet: global.quiet,
            has_time_limit: global.time_limit.is_some(),
            budget: match global.time_limit {
                Some(limit) => Budget::default().with_time_limit(limit),
                None => Budget::default(),
            },
            handler: Once::new(),
        })
    }

    /// The budget for a search, with the time limit. Ctrl-C ends the process at once until this is
    /// called; from then on the first one cancels the budget instead.
    pub(crate) fn budget(&self) -> Budget {
        self.handler.call_once(|| {
            let budget = self.budget.clone();
            // Without a handler Ctrl-C still ends the run, so a failure here is no reason to stop.
            let _ = ctrlc::set_handler(move || match budget.check() {
                Err(Stop::Cancelled) => std::process::exit(INTERRUPTED),
                _ => budget.cancel(),
            });
            tracing::debug!("from now on, Ctrl-C gives the best answer so far");
        });
        self.budget.clone()
    }

    /// The budget for work that has no answer so far to give, and that Ctrl-C should simply end.
    pub(crate) fn time_limit(&self) -> Budget {
        self.budget.clone()
    }

    /// Reads data for training or for an exact question, and shows its warnings.
    pub(crate) fn load(&self, source: &Path, options: &Options) -> Result<Dataset> {
        Ok(self.with_warnings(io::load(source, options)?))
    }

    /// Reads what `model` uses of the data, with the keys and types of training.
    pub(crate) fn load_for(
        &self,
        model: &Model,
        source: &Path,
        scoring: &Scoring,
    ) -> Result<Dataset> {
        let data = io::load_as(source, &model.inputs(), &scoring.options())?;
        let surprises = model.surprises(data.database());
        surprises.iter().for_each(|text| self.warn(text));
        Ok(self.with_warnings(data))
    }

    fn with_warnings(&self, data: Dataset) -> Dataset {
        data.warnings().iter().for_each(|text| self.warn(text));
        data
    }

    /// A line on standard error, unless `--quiet`.
    pub(crate) fn note(&self, text: impl Display) {
        if !self.quiet {
            output::note(text);
        }
    }

    /// A warning on standard error, unless `--quiet`.
    pub(crate) fn warn(&self, text: impl Display) {
        if !self.quiet {
            output::complain("warning", text);
        }
    }
}

pub(crate) fn read_model(path: &Path) -> Result<Model> {
    io::read_json(path).context("cannot read the model")
}

/// The scorecards of a model, for a `command` that needs queries.
pub(crate) fn classifier<'a>(model: &'a Model, command: &str) -> Result<&'a Classifier> {
    let kind = match model.predictor() {
        Predictor::Scorecard(classifier) => return Ok(classifier),
        Predictor::Implicit(classifier) => classifier.to_string(),
        _ => "not".into(),
    };
    bail!("`{command}` needs a model made of queries, and this one is {kind}; use `predict`")
}
