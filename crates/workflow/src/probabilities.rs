//! The probability of every class, where a prediction has that of one.

use relsep_io::{Options, Source};
use relsep_model::Model;

use crate::Control;
use crate::apply::{classifier, ids};
use crate::error::{Error, Result};

/// How likely each class is for each entity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probabilities {
    /// The classes.
    pub classes: Vec<String>,
    /// For each entity, a number for each class. They add up to 1.
    pub rows: Vec<Vec<f64>>,
    /// The id of each entity.
    pub ids: Vec<String>,
    /// The cutoff of each as it is written, if they bring their own.
    pub cutoffs: Option<Vec<String>>,
}

/// Applies a card that was fitted to classes. `task` counts as for [`predict`](crate::predict).
pub fn probabilities(
    model: &Model,
    source: impl Into<Source>,
    task: &Options,
    control: &Control,
) -> Result<Probabilities> {
    let classifier = classifier(model, "probabilities")?;
    if classifier.calibration().is_none() {
        return Err(Error::Labels(
            "only a card that was fitted to classes has probabilities".into(),
        ));
    }
    let data = control.load_for(model, &source.into(), task)?;
    let (truth, ids) = (
        classifier.truth(data.database(), data.entities()?)?,
        ids(&data)?,
    );
    let rows = (0..ids.len()).filter_map(|row| classifier.probabilities(&truth, row));
    Ok(Probabilities {
        classes: model.classes().into(),
        rows: rows.collect(),
        ids,
        cutoffs: data.written_cutoffs(),
    })
}
