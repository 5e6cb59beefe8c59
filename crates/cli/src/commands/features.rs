//! `relsep features`.

use anyhow::Result;
use clap::Args;
use relsep::io::csv_field;
#[cfg(feature = "parquet")]
use relsep::io::write_parquet;
use serde_json::{Value, json};

use super::apply::Inputs;
use super::predict::end_row;
use crate::context::{self, Context};
use crate::{output, text};

#[derive(Args)]
pub(crate) struct Features {
    #[command(flatten)]
    inputs: Inputs,
}

impl Features {
    pub(super) fn run(self, cx: &Context) -> Result<()> {
        let (inputs, path) = (&self.inputs, self.inputs.output());
        let model = inputs.model()?;
        let classifier = context::classifier(&model, "features")?;
        let data = cx.load_for(&model, &inputs.data, &inputs.scoring)?;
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
        let cutoffs = data.written_cutoffs();
        let cutoff = |row: usize| cutoffs.as_ref().map(|all| &*all[row]);

        if cx.json && path.is_none() {
            let row = |(row, id)| {
                let mut entry = json!({ "id": id, "values": bits(row).collect::<Value>() });
                cutoff(row)
                    .into_iter()
                    .for_each(|cutoff| entry["cutoff"] = cutoff.into());
                entry
            };
            result["matrix"] = ids().enumerate().map(row).collect();
        } else if let Some(path) = path.filter(|_| inputs.wants_parquet()) {
            let columns: Vec<_> = names.iter().map(String::as_str).zip(&truth).collect();
            write_parquet(
                path,
                &ids().collect::<Vec<_>>(),
                &columns,
                cutoffs.as_deref(),
            )?;
        } else {
            output::write(path, |out| {
                write!(out, "{}", [&["id".into()], &names[..]].concat().join(","))?;
                end_row(out, cutoffs.as_ref().map(|_| "cutoff"))?;
                ids().enumerate().try_for_each(|(row, id)| {
                    let mut line = csv_field(&id).into_owned().into_bytes();
                    line.extend(bits(row).flat_map(|bit| [b',', b'0' + bit]));
                    out.write_all(&line)?;
                    end_row(out, cutoff(row))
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

#[cfg(not(feature = "parquet"))]
fn write_parquet(
    _: &std::path::Path,
    _: &[String],
    _: &[(&str, &relsep::BitSet)],
    _: Option<&[String]>,
) -> Result<()> {
    anyhow::bail!("Parquet needs a build of relsep with the cargo feature `parquet`")
}
