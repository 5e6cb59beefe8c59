//! `relsep predict` and `relsep features`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use relsep::io::csv_field;
#[cfg(feature = "parquet")]
use relsep::io::write_parquet;
use relsep::{Prediction, model};
use serde_json::{Value, json};

use crate::args::{DATA, Reading};
use crate::context::{self, Context};
use crate::{games, output, text};

pub(super) const HEADER: &str = "id,prediction,score,probability";

#[derive(Args)]
#[command(about = None, long_about = None)]
struct Inputs {
    /// A saved model
    model: PathBuf,
    #[arg(help = DATA)]
    data: PathBuf,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
pub(crate) struct Predict {
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Args)]
pub(crate) struct Features {
    #[command(flatten)]
    inputs: Inputs,
}

impl Predict {
    pub(super) fn run(self, cx: &Context) -> Result<()> {
        let (inputs, path) = (&self.inputs, self.inputs.output.as_deref());
        output::check_apart(path, &[&inputs.model, &inputs.data])?;
        if path.is_some_and(is_parquet) {
            anyhow::bail!("predictions are written as CSV; only `features` writes Parquet");
        }
        let model = context::read_model(&inputs.model)?;
        let (ids, predictions) =
            match games::predict_locally(cx, &model, &inputs.data, &inputs.reading)? {
                Some((ids, predictions)) => (
                    Box::new(ids.into_iter()) as Box<dyn Iterator<Item = String> + Send>,
                    predictions,
                ),
                None => {
                    let data = cx.load_for(&model, &inputs.data, &inputs.reading)?;
                    let (db, entities) = (data.database().clone(), data.entities()?.clone());
                    let predictions = match model.predict(&db, &entities, &cx.time_limit()) {
                        Err(model::Error::Stopped(stop)) => return Err(stop.into()),
                        predictions => predictions?,
                    };
                    (
                        Box::new((0..entities.len()).map(move |at| db.id(entities.get(at)))) as _,
                        predictions,
                    )
                }
            };
        let (mut rows, classes) = (ids.zip(&predictions), model.classes());
        if cx.json && path.is_none() {
            let row = |(id, p): (String, &Prediction)| json!({ "id": id, "prediction": classes[p.class], "score": p.score, "probability": p.probability });
            let rows: Value = rows.map(row).collect();
            return output::print_json(&json!({ "rows": predictions.len(), "predictions": rows }));
        }
        output::write(path, |out| {
            writeln!(out, "{HEADER}")?;
            rows.try_for_each(|(id, prediction)| {
                write_row(out, &id, classes, prediction)?;
                out.write_all(b"\n")
            })
        })?;
        inputs.conclude(cx, predictions.len(), json!({}))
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

impl Features {
    pub(super) fn run(self, cx: &Context) -> Result<()> {
        let (inputs, path) = (&self.inputs, self.inputs.output.as_deref());
        output::check_apart(path, &[&inputs.model, &inputs.data])?;
        let model = context::read_model(&inputs.model)?;
        let classifier = context::classifier(&model, "features")?;
        let data = cx.load_for(&model, &inputs.data, &inputs.reading)?;
        let (db, entities) = (data.database(), data.entities()?);
        let truth = classifier.truth(db, entities)?;
        let names: Vec<_> = (1..=truth.len()).map(|n| format!("feature_{n}")).collect();
        let texts = classifier
            .features()
            .map(|f| f.query.describe(model.schema()));
        let legend: Vec<_> = names.iter().zip(texts).collect();
        let entry = |(name, text): &(&String, String)| json!({ "name": name, "text": text });
        let mut result = json!({ "features": legend.iter().map(entry).collect::<Value>() });
        let bits = |row| truth.iter().map(move |set| u8::from(set.contains(row)));
        let ids = || entities.iter().map(|tuple| db.id(tuple));

        if cx.json && path.is_none() {
            let row = |(row, id)| json!({ "id": id, "values": bits(row).collect::<Value>() });
            result["matrix"] = ids().enumerate().map(row).collect();
        } else if let Some(path) = path.filter(|path| is_parquet(path)) {
            let columns: Vec<_> = names.iter().map(String::as_str).zip(&truth).collect();
            write_parquet(path, &ids().collect::<Vec<_>>(), &columns)?;
        } else {
            output::write(path, |out| {
                writeln!(out, "{}", [&["id".into()], &names[..]].concat().join(","))?;
                ids().enumerate().try_for_each(|(row, id)| {
                    let mut line = csv_field(&id).into_owned().into_bytes();
                    line.extend(bits(row).flat_map(|bit| [b',', b'0' + bit]).chain([b'\n']));
                    out.write_all(&line)
                })
            })?;
        }
        if path.is_some() && !cx.json {
            let row = |(name, text): &(&String, String)| {
                vec![(*name).clone(), text::visible(text).into()]
            };
            cx.note(text::table(
                &legend.iter().map(row).collect::<Vec<_>>(),
                "<",
            ));
        }
        inputs.conclude(cx, entities.len(), result)
    }
}

fn is_parquet(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("parquet"))
}

#[cfg(not(feature = "parquet"))]
fn write_parquet(_: &Path, _: &[String], _: &[(&str, &relsep::BitSet)]) -> Result<()> {
    anyhow::bail!("Parquet needs a build of relsep with the cargo feature `parquet`")
}

impl Inputs {
    /// Says what was written, unless that went to standard output.
    fn conclude(&self, cx: &Context, rows: usize, mut result: Value) -> Result<()> {
        if cx.json {
            result["rows"] = rows.into();
            return output::print_json(&result);
        }
        if let Some(path) = &self.output {
            let rows = text::counted(rows, "row");
            cx.note(format_args!("Wrote {rows} to {}", path.display()));
        }
        Ok(())
    }
}
