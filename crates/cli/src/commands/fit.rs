//! `relsep fit`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::model::{Model, Predictor};
use relsep::{Examples, Schema, io, scorecard};
use serde_json::{Value, json};

use super::search::{self, Search};
use crate::context::Context;
use crate::{output, text};

#[derive(Args)]
pub(crate) struct Fit {
    /// Save the model, as JSON
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Write a report with the scorecard, charts and SQL, as one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
}

impl Fit {
    pub(super) fn run(self, cx: &Context) -> Result<()> {
        let mut outputs = self.output.iter().chain(&self.report);
        output::check_apart(outputs.clone(), &self.search.inputs())?;
        let data = self.search.load(cx)?;
        let (db, examples) = (data.database(), data.training_examples()?);
        let fit = scorecard::fit(db, examples, &self.search.options(), &cx.budget())?;
        let predictor = Predictor::Scorecard(fit.classifier.clone());
        let model = Model::new(db.schema(), predictor).with_stop(fit.stopped);
        if let Some(stop) = fit.stopped {
            if let Some(old) = outputs.find(|old| output::would_lose(old, &model)) {
                let kept = format!("nothing was found, so {} is as it was", old.display());
                return Err(anyhow::Error::new(stop).context(kept));
            }
            cx.warn(format_args!("{stop}, so this is the best model so far"));
        }

        // If the model cannot be saved, the scorecard is still shown.
        let saved = self
            .output
            .as_ref()
            .map(|path| io::write_json(path, &model));
        let shown = match cx.json {
            true => output::print_json(&as_json(&fit, db.schema(), examples)),
            false => output::print(as_text(&fit, db.schema(), examples)),
        };
        saved.transpose()?;
        if let Some(path) = &self.output {
            cx.note(format_args!("\nSaved the model as {}", path.display()));
        }
        if let Some(path) = &self.report {
            crate::deploy::report::write(path, &fit, &data)?;
            cx.note(format_args!("Wrote the report to {}", path.display()));
        }
        shown
    }
}

fn as_text(fit: &scorecard::Fit, schema: &Schema, examples: &Examples) -> String {
    let card = crate::scorecard::render(&fit.classifier, schema, &fit.coverage, examples.len());
    let held_out = match (&fit.validation, fit.stopped) {
        (Some(validation), _) => {
            let examples = text::counted(validation.held_out.len(), "example");
            let scores = search::scores(validation);
            format!("{scores}, on {examples} held out from repeats of the search")
        }
        (None, Some(stop)) => format!("none, as {stop}; this is the best model so far"),
        (None, None) => "none, as there are too few examples".into(),
    };
    let scores = [
        vec!["Validation".into(), held_out],
        vec![
            "Training".into(),
            format!("accuracy {:.3}", fit.train_accuracy),
        ],
        search::baseline(examples),
    ];
    let (subject, scores) = (search::subject(schema, examples), text::table(&scores, "<"));
    format!("Scorecard for {subject}\n\n{card}\n{scores}")
}

fn as_json(fit: &scorecard::Fit, schema: &Schema, examples: &Examples) -> Value {
    let (classes, cards) = (fit.classifier.classes(), fit.classifier.scorecards());
    let owners = || cards.iter().zip(&classes[classes.len() - cards.len()..]);
    let features = owners().flat_map(|(card, class)| card.features.iter().map(move |f| (f, class)));
    let features = features
        .zip(&fit.coverage)
        .map(|((feature, class), covers)| {
            json!({
                "text": feature.query.describe(schema),
                "rule": feature.query.rule(),
                "points": feature.weight,
                "atoms": feature.query.size(),
                "class": class,
                "covers": covers,
            })
        });
    let scores = |v: &scorecard::Validation| json!({ "accuracy": v.accuracy, "auc": v.auc });
    let thresholds = owners().map(|(card, class)| (class.clone(), json!(card.threshold)));
    json!({
        "classes": classes,
        "examples": examples.len(),
        "features": features.collect::<Value>(),
        "thresholds": thresholds.collect::<Value>(),
        "train_accuracy": fit.train_accuracy,
        "validation": fit.validation.as_ref().map(scores),
        "stopped": fit.stopped,
    })
}
