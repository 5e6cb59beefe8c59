//! Predictions and the values of features, a row for each entity.

use std::io::{self, Write};

use relsep_core::Prediction;
use relsep_io::csv_field;
use relsep_workflow::{CrossValidated, Features, Predictions};
use serde_json::{Value, json};

use crate::words::visible;
use crate::{Look, Report, Rows};

const HEADER: &str = "id,prediction,score,probability";

impl Rows for Predictions {
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(out, "{HEADER}")?;
        let places = 0..self.reasons.as_ref().map_or(0, |it| it.count);
        places
            .clone()
            .try_for_each(|place| write!(out, ",reason_{}", place + 1))?;
        end_row(out, self.cutoffs.as_ref().map(|_| "cutoff"))?;
        (self.ids.iter().zip(&self.rows).enumerate()).try_for_each(|(row, (id, prediction))| {
            write_prediction(out, id, &self.classes, prediction)?;
            for place in places.clone() {
                let reason = self.reasons.as_ref().and_then(|it| it.get(row, place));
                write!(out, ",{}", csv_field(reason.unwrap_or_default()))?;
            }
            end_row(out, cutoff(&self.cutoffs, row))
        })
    }

    fn json(&self, with_rows: bool) -> Value {
        let entry = |(row, prediction): (usize, &Prediction)| {
            let mut entry = json!({
                "id": self.ids[row],
                "prediction": prediction.amount.map_or_else(|| json!(self.class(row)), Value::from),
                "score": prediction.score,
                "probability": prediction.probability,
            });
            if let Some(reasons) = &self.reasons {
                (0..reasons.count).for_each(|place| {
                    entry[format!("reason_{}", place + 1)] = reasons.get(row, place).into()
                });
            }
            with_cutoff(entry, cutoff(&self.cutoffs, row))
        };
        let mut result = json!({ "rows": self.ids.len() });
        if with_rows {
            result["predictions"] = self.rows.iter().enumerate().map(entry).collect();
        }
        result
    }
}

impl Rows for Features {
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        write_header(out, &self.names, self.cutoffs.is_some())?;
        self.ids.iter().enumerate().try_for_each(|(row, id)| {
            let mut line = csv_field(id).into_owned().into_bytes();
            line.extend(bits(self, row).flat_map(|bit| [b',', b'0' + bit]));
            out.write_all(&line)?;
            end_row(out, cutoff(&self.cutoffs, row))
        })
    }

    fn json(&self, with_rows: bool) -> Value {
        let mut result =
            json!({ "rows": self.ids.len(), "features": named(&self.names, &self.texts) });
        let entry = |(row, id)| {
            let entry = json!({ "id": id, "values": bits(self, row).collect::<Value>() });
            with_cutoff(entry, cutoff(&self.cutoffs, row))
        };
        if with_rows {
            result["matrix"] = self.ids.iter().enumerate().map(entry).collect();
        }
        result
    }
}

pub(crate) fn write_header(
    out: &mut dyn Write,
    names: &[String],
    is_dated: bool,
) -> io::Result<()> {
    write!(out, "{}", [&["id".into()], names].concat().join(","))?;
    end_row(out, is_dated.then_some("cutoff"))
}

pub(crate) fn named(names: &[String], texts: &[String]) -> Value {
    names
        .iter()
        .zip(texts)
        .map(|(name, text)| json!({ "name": name, "text": text }))
        .collect()
}

/// What each column of features or measures means.
pub fn legend(names: &[String], texts: &[String], look: Look) -> String {
    let named = names.iter().zip(texts);
    let rows = named.map(|(name, text)| vec![name.clone(), visible(text).into()]);
    look.table(&Vec::from_iter(rows), "<")
}

/// Each example's held-out prediction, with its label and fold.
impl Rows for CrossValidated {
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let (db, examples) = (self.data.database(), &self.examples);
        let cutoffs = examples.tuples().cutoffs();
        write!(out, "{HEADER},label,fold")?;
        end_row(out, cutoffs.map(|_| "cutoff"))?;
        for entry in &self.validation.held_out {
            let id = db.id(examples.tuples().get(entry.example));
            write_prediction(out, &id, examples.classes(), &entry.prediction)?;
            let label = match examples.amounts() {
                Some(amounts) => amounts[entry.example].to_string().into(),
                None => csv_field(&examples.classes()[examples.labels()[entry.example] as usize]),
            };
            write!(out, ",{label},{}", entry.fold)?;
            let cutoff = cutoffs.map(|all| db.schema().spell_cutoff(all[entry.example]));
            end_row(out, cutoff.as_deref())?;
        }
        Ok(())
    }

    fn json(&self, _: bool) -> Value {
        Report::json(self)
    }
}

fn bits(features: &Features, row: usize) -> impl Iterator<Item = u8> {
    (features.truth.iter()).map(move |set| u8::from(set.contains(row)))
}

pub(crate) fn cutoff(cutoffs: &Option<Vec<String>>, row: usize) -> Option<&str> {
    cutoffs.as_ref().map(|all| &*all[row])
}

pub(crate) fn with_cutoff(mut entry: Value, cutoff: Option<&str>) -> Value {
    if let Some(cutoff) = cutoff {
        entry["cutoff"] = cutoff.into();
    }
    entry
}

/// Ends a line, after the cutoff if the examples bring their own.
pub(crate) fn end_row(out: &mut dyn Write, cutoff: Option<&str>) -> io::Result<()> {
    match cutoff {
        Some(cutoff) => writeln!(out, ",{}", csv_field(cutoff)),
        None => out.write_all(b"\n"),
    }
}

/// The fields of [`HEADER`], without the end of the line.
fn write_prediction(
    out: &mut dyn Write,
    id: &str,
    classes: &[String],
    prediction: &Prediction,
) -> io::Result<()> {
    match (csv_field(id), prediction.amount) {
        (id, Some(amount)) => write!(out, "{id},{amount},{},", prediction.score)?,
        (id, None) => write!(
            out,
            "{id},{},{},",
            csv_field(&classes[prediction.class]),
            prediction.score
        )?,
    }
    match prediction.probability {
        Some(probability) => write!(out, "{probability:.6}"),
        None => Ok(()),
    }
}
