//! `relsep predict` on a SQLite file that is queried and not loaded.

use std::path::Path;

use anyhow::Result;
use relsep::Prediction;
use relsep::focn_learner::{Error, Unknown};
use relsep::io::LocalSqlite;
use relsep::model::{Model, Predictor};

use crate::args::Reading;
use crate::context::Context;

/// The ids and predictions, if the model needs local access only and `source` gives it.
pub(crate) fn predict_locally(
    cx: &Context,
    model: &Model,
    source: &Path,
    reading: &Reading,
) -> Result<Option<(Vec<String>, Vec<Prediction>)>> {
    let (Predictor::Local(hypothesis), true) = (model.predictor(), model.schema().is_facts())
    else {
        return Ok(None);
    };
    let Some(mut file) = LocalSqlite::open(source, &reading.options())? else {
        return Ok(None);
    };
    let entities = file.entities()?;
    let predictions = match hypothesis.predict(&mut file, &entities, &cx.time_limit()) {
        Err(Error::Unknown(Unknown::Stopped(stop))) => return Err(stop.into()),
        predictions => predictions?,
    };
    let ids = entities.iter().map(|tuple| super::id(&file, tuple));
    Ok(Some((ids.collect(), predictions)))
}
