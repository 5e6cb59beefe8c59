//! Learning a scorecard, and cross-validating that.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use relsep_core::Examples;
use relsep_io::{Dataset, Options, Source};
use relsep_model::{Model, Task};
use relsep_scorecard::{self as scorecard, Fit, Validation};

use crate::error::{Error, Result};
use crate::inputs::would_lose;
use crate::steer::{Steered, omissions};
use crate::{Control, Event, Inputs, derived};

/// The folds unless the user chooses, or there are fewer examples.
const FOLDS: usize = 5;

/// A scorecard with what it was fitted to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fitted {
    /// What is saved and applied.
    pub model: Model,
    /// How the search went, with each held-out prediction.
    pub fit: Fit,
    /// The data.
    pub data: Dataset,
    /// Its labelled entities.
    pub examples: Examples,
    /// After a [`refit`](crate::refit) with edits, the validated figure of the lines as they were, on the same examples.
    pub before: Option<f64>,
    pub(crate) inputs: Inputs,
}

/// How [`cv`] splits the examples.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Folds {
    /// In five, or one by one if there are fewer.
    #[default]
    Usual,
    /// In so many: the latest periods where cutoffs vary, or else parts of all.
    Count(usize),
    /// As a CSV file with the columns `id,fold` says.
    File(PathBuf),
}

/// The held-out results of whole fits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CrossValidated {
    /// The figures, and each prediction.
    pub validation: Validation,
    /// The accuracy in each fold.
    pub accuracies: Vec<f64>,
    /// The data.
    pub data: Dataset,
    /// Its labelled entities.
    pub examples: Examples,
}

/// Learns a scorecard and validates it. If it is stopped, the result is the best so far.
pub fn fit(
    source: impl Into<Source>,
    task: &Options,
    search: &scorecard::Options,
    control: &Control,
) -> Result<Fitted> {
    let source = source.into();
    let (data, examples, steered) = load(&source, task, search, control)?;
    let db = data.database();
    let fit = scorecard::fit(db, &examples, &steered.search, &control.search(None))?;
    let (asked, training) = steered.record(&fit, &data, &examples)?;
    Ok(Fitted {
        model: Model::of_fit(
            db.schema(),
            &fit,
            asked,
            training,
            fit.validation.as_ref().map(Into::into),
        )
        .with_omissions(omissions(&data, &[])),
        before: None,
        inputs: Inputs::new(source, task),
        fit,
        data,
        examples,
    })
}

impl Fitted {
    /// Refuses to replace a file if the fit was stopped before it found anything.
    pub fn check_replaces(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let stop = self.fit.stopped.filter(|_| would_lose(path, &self.model));
        stop.map_or(Ok(()), |stop| Err(Error::NothingFound(path.into(), stop)))
    }

    /// Saves the model as JSON, unless that [would lose](Self::check_replaces) a file or an input.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.check_replaces(&path)?;
        self.inputs.save(path.as_ref(), Some(&self.model)).map(drop)
    }
}

/// Cross-validates the whole fit, search included.
pub fn cv(
    source: impl Into<Source>,
    task: &Options,
    search: &scorecard::Options,
    folds: &Folds,
    control: &Control,
) -> Result<CrossValidated> {
    let (data, examples, steered) = load(&source.into(), task, search, control)?;
    let folds = match folds {
        Folds::Usual => scorecard::Folds::Count(FOLDS.min(examples.len())),
        Folds::Count(count) => scorecard::Folds::Count(*count),
        Folds::File(path) => scorecard::Folds::Given(data.read_folds(path)?),
    };
    let (search, budget) = (&steered.search, control.search(None));
    let validation =
        scorecard::cross_validate(data.database(), &examples, &folds, search, &budget)?;
    let mut tally: BTreeMap<u32, (f64, f64)> = BTreeMap::new();
    for entry in &validation.held_out {
        let (right, all) = tally.entry(entry.fold).or_default();
        *right += f64::from(entry.prediction.class == examples.labels()[entry.example] as usize);
        *all += 1.0;
    }
    Ok(CrossValidated {
        accuracies: tally.values().map(|(right, all)| right / all).collect(),
        validation,
        data,
        examples,
    })
}

fn load(
    source: &Source,
    task: &Options,
    search: &scorecard::Options,
    control: &Control,
) -> Result<(Dataset, Examples, Steered)> {
    let mut data = control.load(source, task)?;
    let mut task = task.clone();
    if task.derived_labels {
        let name = task.label_name.as_deref();
        for column in derived::origins(&data, data.training_examples()?, name) {
            if !task.ignore.contains(&column) {
                control.warn(format_args!(
                    "{column} is left out, as the labels seem to be made from it"
                ));
                task.ignore.push(column);
            }
        }
    }
    let steered = Steered::new(&mut data, &task, search, &Task::default())?;
    let examples = data.training_examples()?.clone();
    control.tell(Event::Loaded(&data));
    if control.is_heard() {
        control.warn_all(&data.leaks());
    }
    Ok((data, examples, steered))
}
