//! Labelling new data by a classifier that separates the training data.

use std::path::Path;

use relsep_core::{Stop, Verdict};
use relsep_io::Source;

use super::separate::Separation;
use super::setting::{Options, Setting, WORK};
use crate::error::Result;
use crate::{Control, Predictions};

/// Labels for new data, with the answer on the training data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Classified {
    /// A yes or a no.
    pub separation: Separation,
    /// There are none after a no.
    pub predictions: Option<Predictions>,
}

/// Labels the `examples` in `new`. They default to its entities, or else to those of the task.
pub fn classify(
    source: impl Into<Source>,
    task: &relsep_io::Options,
    options: &Options,
    new: impl Into<Source>,
    examples: Option<&Path>,
    control: &Control,
) -> Result<Classified> {
    let setting = Setting::load(source.into(), task, options, control)?;
    let separation = Separation::new(setting, options, true, control)?;
    let model = match (&separation.answer.verdict, separation.findings().model()) {
        (Verdict::Yes(()), Some(model)) => model,
        (Verdict::No(_), _) => {
            return Ok(Classified {
                separation,
                predictions: None,
            });
        }
        _ => return Err(separation.answer.stopped.unwrap_or(Stop::Work).into()),
    };
    let (new, mut reading) = (new.into(), control.limit(&Default::default()));
    (reading.dates, reading.decimal) = (task.dates, task.decimal);
    (reading.encoding, reading.examples) = (task.encoding.clone(), examples.map(Into::into));
    let mut data = relsep_io::load_as(&new, &model.inputs(), &reading)?;
    let arity = separation.setting.examples.tuples().arity();
    let has_own = data.entities().is_ok_and(|own| own.arity() == arity);
    if !has_own && examples.is_none() && task.examples.is_some() {
        reading.examples.clone_from(&task.examples);
        data = relsep_io::load_as(new, &model.inputs(), &reading)?;
    }
    control.warn_all(data.warnings());
    let predictions = Some(Predictions::new(&model, &data, &control.search(WORK))?);
    Ok(Classified {
        separation,
        predictions,
    })
}
