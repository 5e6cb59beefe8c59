//! `relsep cv`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};
use relsep::io::{Dataset, csv_field};
use relsep::scorecard::{self, Folds, Validation};
use relsep::{Database, Examples};
use serde_json::json;

use super::predict;
use super::search::{self, Search};
use crate::context::Context;
use crate::{Outcome, output, text, validation};

/// The folds unless the user chooses, or there are fewer examples.
const FOLDS: usize = 5;

#[derive(Args)]
pub(crate) struct Cv {
    /// The number of folds: the latest periods where cutoffs vary, or else parts of all [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..))]
    folds: Option<u32>,
    /// A CSV file with the columns id,fold
    #[arg(long, value_name = "FILE", conflicts_with = "folds")]
    folds_file: Option<PathBuf>,
    /// Save each example's held-out prediction, with its label and fold, as CSV
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
}

impl Cv {
    pub(super) fn run(self, cx: &Context) -> Result<Outcome> {
        let mut inputs = self.search.inputs();
        inputs.extend(self.folds_file.as_deref());
        output::check_apart(self.predictions.as_deref(), &inputs)?;
        let data = self.search.load(cx)?;
        let (db, examples) = (data.database(), data.training_examples()?);
        let folds = match (&self.folds_file, self.folds) {
            (Some(path), _) => Folds::Given(data.read_folds(path)?),
            (None, Some(count)) => Folds::Count(count as usize),
            (None, None) => Folds::Count(FOLDS.min(examples.len())),
        };
        let options = self.search.options();
        let result = scorecard::cross_validate(db, examples, &folds, &options, &cx.budget())?;
        if let Some(path) = &self.predictions {
            output::write(Some(path), |out| write(out, db, examples, &result))?;
        }
        let by_fold = accuracies(examples, &result);
        if cx.json {
            output::print_json(&json!({
                "accuracy": result.accuracy,
                "auc": result.auc,
                "interval": result.interval,
                "scheme": result.scheme,
                "features": result.features,
                "folds": by_fold.len(),
                "fold_accuracies": by_fold,
                "examples": result.held_out.len(),
                "stopped": result.stopped,
            }))?;
        } else {
            output::print(as_text(&data, examples, &result, &by_fold))?;
        }
        let Some(stop) = result.stopped else {
            return Ok(Outcome::Answered);
        };
        cx.warn(format_args!(
            "{stop}, so these figures are of the folds that were begun"
        ));
        Ok(Outcome::Unknown)
    }
}

fn accuracies(examples: &Examples, result: &Validation) -> Vec<f64> {
    let mut folds: BTreeMap<u32, (f64, f64)> = BTreeMap::new();
    for entry in &result.held_out {
        let (right, all) = folds.entry(entry.fold).or_default();
        *right += f64::from(entry.prediction.class == examples.labels()[entry.example] as usize);
        *all += 1.0;
    }
    folds.values().map(|(right, all)| right / all).collect()
}

fn as_text(data: &Dataset, examples: &Examples, result: &Validation, by_fold: &[f64]) -> String {
    let (worst, best) = (by_fold.iter()).fold((1.0, 0.0), |(a, b), &x| (x.min(a), x.max(b)));
    let folds = text::counted(by_fold.len(), "fold");
    let rows = [
        vec![
            "Held out".into(),
            format!("{}, as means over {folds}", validation::scores(result)),
        ],
        vec![String::new(), validation::method(result, data)],
        vec!["Range".into(), format!("accuracy {worst:.3} to {best:.3}")],
        search::baseline(examples, Some(result)),
        vec![
            "Size".into(),
            format!("{:.1} features on average", result.features),
        ],
    ];
    let subject = search::subject(data.database().schema(), examples);
    format!(
        "Cross-validation of {subject}\n\n{}",
        text::table(&rows, "<")
    )
}

fn write(
    out: &mut dyn Write,
    db: &Database,
    examples: &Examples,
    result: &Validation,
) -> io::Result<()> {
    let cutoffs = examples.tuples().cutoffs();
    write!(out, "{},label,fold", predict::HEADER)?;
    predict::end_row(out, cutoffs.map(|_| "cutoff"))?;
    for entry in &result.held_out {
        let id = db.id(examples.tuples().get(entry.example));
        predict::write_row(out, &id, examples.classes(), &entry.prediction)?;
        let label = &examples.classes()[examples.labels()[entry.example] as usize];
        write!(out, ",{},{}", csv_field(label), entry.fold)?;
        let cutoff = cutoffs.map(|all| db.schema().spell_cutoff(all[entry.example]));
        predict::end_row(out, cutoff.as_deref())?;
    }
    Ok(())
}
