//! `relsep predict` by local access. A SQLite file of relations is queried and not loaded.

use std::path::Path;

use anyhow::{Result, anyhow};
use relsep::focn_learner::{Error, Unknown};
use relsep::io::LocalSqlite;
use relsep::model::{Model, Predictor};
use relsep::{InMemory, LocalAccess, Prediction, Stop, Tuples};

use super::marked::{Marked, entity};
use crate::args::Scoring;
use crate::context::Context;

/// The ids and predictions, if the model is a hypothesis of the learner.
pub(crate) fn predict_locally(
    cx: &Context,
    model: &Model,
    source: &Path,
    scoring: &Scoring,
) -> Result<Option<(Vec<String>, Vec<Prediction>)>> {
    let Predictor::Local(hypothesis) = model.predictor() else {
        return Ok(None);
    };
    let predict = |access: &mut dyn LocalAccess, tuples: &Tuples| {
        let predictions = match hypothesis.predict(access, tuples, &cx.time_limit()) {
            Err(Error::Unknown(Unknown::Stopped(stop))) => return Err(stop.into()),
            Err(Error::Unknown(hub)) => return Err(anyhow!(Stop::Memory).context(hub)),
            predictions => predictions?,
        };
        let ids = tuples.iter().map(|tuple| super::id(access, tuple));
        Ok(Some((ids.collect(), predictions)))
    };
    if model.schema().is_facts()
        && let Some(mut file) = LocalSqlite::open(source, &scoring.options())?
    {
        let entities = file.entities()?;
        let is_default = !file.symbols().contains(&entity()) && entities.arity() == 1;
        return match is_default && hypothesis.symbols().contains(&entity()) {
            true => predict(&mut Marked::new(&mut file, &entities), &entities),
            false => predict(&mut file, &entities),
        };
    }
    let data = cx.load_for(model, source, scoring)?;
    let mut loaded = InMemory::new(data.database(), hypothesis.symbols().into())?;
    predict(&mut loaded, data.entities()?)
}
