//! `relsep fit`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::model::{Model, Task};
use relsep::{Examples, io, scorecard};
use serde_json::{Value, json};

use super::search::{self, Search};
use crate::context::Context;
use crate::{output, text, validation};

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
        let task = Task::new(data.within(), data.group());
        let model = Model::of_fit(db.schema(), &fit, examples, task);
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
            true => output::print_json(&as_json(&fit, &model, examples)),
            false => output::print(as_text(&fit, &model, &data)?),
        };
        saved.transpose()?;
        if let Some(path) = &self.output {
            cx.note(format_args!("\nSaved the model as {}", path.display()));
        }
        if let Some(path) = &self.report {
            crate::deploy::report::write(path, &fit, &model, &data)?;
            cx.note(format_args!("Wrote the report to {}", path.display()));
        }
        shown
    }
}

fn as_text(fit: &scorecard::Fit, model: &Model, data: &io::Dataset) -> Result<String> {
    let (schema, examples, undated) = (model.schema(), data.examples()?, model.reads_undated());
    let card = crate::scorecard::render(
        &fit.classifier,
        schema,
        (&fit.coverage, &undated),
        examples.len(),
    );
    let mut scores = match &fit.validation {
        Some(result) => vec![
            vec!["Validation".into(), validation::scores(result)],
            vec![String::new(), validation::method(result, data)],
        ],
        None => {
            let so_far = fit
                .stopped
                .map_or("", |_| "; this is the best model so far");
            vec![vec![
                "Validation".into(),
                format!("none, as {}{so_far}", validation::absence(fit, examples)),
            ]]
        }
    };
    scores.push(search::baseline(examples, fit.validation.as_ref()));
    scores.push(vec![
        "Training".into(),
        format!("accuracy {:.3}", fit.train_accuracy),
    ]);
    scores.extend(
        validation::giveaways(fit, schema)
            .into_iter()
            .map(|text| vec!["Check".into(), text]),
    );
    let sight = validation::sight(schema).map_or(String::new(), |sight| sight + "\n");
    let (subject, scores) = (search::subject(schema, examples), text::table(&scores, "<"));
    Ok(format!(
        "Scorecard for {subject}\n{sight}\n{card}\n{scores}"
    ))
}

fn as_json(fit: &scorecard::Fit, model: &Model, examples: &Examples) -> Value {
    let (schema, undated) = (model.schema(), model.reads_undated());
    let (classes, cards) = (fit.classifier.classes(), fit.classifier.scorecards());
    let owners = || cards.iter().zip(&classes[classes.len() - cards.len()..]);
    let features = owners().flat_map(|(card, class)| card.features.iter().map(move |f| (f, class)));
    let features = features.enumerate().map(|(at, (feature, class))| {
        json!({
            "text": feature.query.describe(schema),
            "rule": feature.query.rule_over(schema),
            "points": feature.weight,
            "atoms": feature.query.size(),
            "class": class,
            "covers": fit.coverage[at],
            "undated": undated[at],
            "giveaway": fit.giveaways.contains(&at),
        })
    });
    let thresholds = owners().map(|(card, class)| (class.clone(), json!(card.threshold)));
    json!({
        "classes": classes,
        "examples": examples.len(),
        "features": features.collect::<Value>(),
        "thresholds": thresholds.collect::<Value>(),
        "train_accuracy": fit.train_accuracy,
        "validation": model.validation(),
        "stopped": fit.stopped,
    })
}
