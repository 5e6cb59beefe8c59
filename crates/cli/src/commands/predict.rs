//! `relsep predict`.

use std::io::{self, Write};

use anyhow::{Result, bail};
use clap::Args;
use relsep::io::csv_field;
use relsep::{Prediction, model};
use serde_json::{Value, json};

use super::apply::Inputs;
use crate::context::Context;
use crate::{games, output};

pub(super) const HEADER: &str = "id,prediction,score,probability";

#[derive(Args)]
pub(crate) struct Predict {
    #[command(flatten)]
    inputs: Inputs,
}

impl Predict {
    pub(super) fn run(self, cx: &Context) -> Result<()> {
        if self.inputs.wants_parquet() {
            bail!("predictions are written as CSV; only `features` writes Parquet");
        }
        let (source, reading) = (&self.inputs.data, &self.inputs.reading);
        let model = self.inputs.model()?;
        if let Some((ids, predictions)) = games::predict_locally(cx, &model, source, reading)? {
            return self.write(cx, model.classes(), ids.into_iter().zip(predictions));
        }
        let data = cx.load_for(&model, source, reading)?;
        let (db, entities) = (data.database(), data.entities()?);
        let predictions = match model.predict(db, entities, &cx.time_limit()) {
            Err(model::Error::Stopped(stop)) => return Err(stop.into()),
            predictions => predictions?,
        };
        let ids = entities.iter().map(|tuple| db.id(tuple));
        self.write(cx, model.classes(), ids.zip(predictions))
    }

    fn write(
        &self,
        cx: &Context,
        classes: &[String],
        mut rows: impl ExactSizeIterator<Item = (String, Prediction)>,
    ) -> Result<()> {
        let (count, mut result) = (rows.len(), json!({}));
        if cx.json && self.inputs.output().is_none() {
            let row = |(id, prediction): (String, Prediction)| {
                json!({
                    "id": id,
                    "prediction": classes[prediction.class],
                    "score": prediction.score,
                    "probability": prediction.probability,
                })
            };
            result["predictions"] = rows.map(row).collect::<Value>();
        } else {
            output::write(self.inputs.output(), |out| {
                writeln!(out, "{HEADER}")?;
                rows.try_for_each(|(id, prediction)| {
                    write_row(out, &id, classes, &prediction)?;
                    out.write_all(b"\n")
                })
            })?;
        }
        self.inputs.conclude(cx, count, result)
    }
}

/// The fields of [`HEADER`], without the end of the line.
pub(super) fn write_row(
    out: &mut dyn Write,
    id: &str,
    classes: &[String],
    prediction: &Prediction,
) -> io::Result<()> {
    let (id, class) = (csv_field(id), csv_field(&classes[prediction.class]));
    write!(out, "{id},{class},{},", prediction.score)?;
    match prediction.probability {
        Some(probability) => write!(out, "{probability:.6}"),
        None => Ok(()),
    }
}
