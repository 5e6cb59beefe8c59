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
        let (source, scoring) = (&self.inputs.data, &self.inputs.scoring);
        let model = self.inputs.model()?;
        if let Some((ids, predictions)) = games::predict_locally(cx, &model, source, scoring)? {
            return self.write(cx, model.classes(), ids.into_iter().zip(predictions), None);
        }
        let data = cx.load_for(&model, source, scoring)?;
        let (db, entities) = (data.database(), data.entities()?);
        let predictions = match model.predict(db, entities, &cx.time_limit()) {
            Err(model::Error::Stopped(stop)) => return Err(stop.into()),
            predictions => predictions?,
        };
        let ids = entities.iter().map(|tuple| db.id(tuple));
        self.write(
            cx,
            model.classes(),
            ids.zip(predictions),
            data.written_cutoffs(),
        )
    }

    fn write(
        &self,
        cx: &Context,
        classes: &[String],
        rows: impl ExactSizeIterator<Item = (String, Prediction)>,
        cutoffs: Option<Vec<String>>,
    ) -> Result<()> {
        let (count, mut result) = (rows.len(), json!({}));
        if cx.json && self.inputs.output().is_none() {
            let row = |(at, (id, prediction)): (usize, (String, Prediction))| {
                let mut row = json!({
                    "id": id,
                    "prediction": classes[prediction.class],
                    "score": prediction.score,
                    "probability": prediction.probability,
                });
                if let Some(cutoffs) = &cutoffs {
                    row["cutoff"] = cutoffs[at].as_str().into();
                }
                row
            };
            result["predictions"] = rows.enumerate().map(row).collect::<Value>();
        } else {
            output::write(self.inputs.output(), |out| {
                write!(out, "{HEADER}")?;
                end_row(out, cutoffs.as_ref().map(|_| "cutoff"))?;
                rows.enumerate().try_for_each(|(at, (id, prediction))| {
                    write_row(out, &id, classes, &prediction)?;
                    end_row(out, cutoffs.as_ref().map(|all| &*all[at]))
                })
            })?;
        }
        self.inputs.conclude(cx, count, result)
    }
}

/// Ends a line, after the cutoff if the examples bring their own.
pub(super) fn end_row(out: &mut dyn Write, cutoff: Option<&str>) -> io::Result<()> {
    match cutoff {
        Some(cutoff) => writeln!(out, ",{}", csv_field(cutoff)),
        None => out.write_all(b"\n"),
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
