//! Forecasts: the figure that a fit prints, beside what its card then does on later examples.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::measure::{self, mean};
use super::page::{MIB, Section, fixed, grouped, rough};
use super::setting::Bench;
use crate::shell;
use crate::task::Task;

/// A question about a database, with past examples and later ones.
pub(super) struct Forecast {
    pub(super) name: String,
    pub(super) database: Task,
    pub(super) is_amount: bool,
    folder: PathBuf,
}

impl Forecast {
    /// Those under `DATA/forecast`.
    pub(super) fn all(bench: &Bench) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for database in Task::find(&bench.data("forecast"), &[]).unwrap_or_default() {
            for folder in tasks(&database)? {
                let labels = labels(&folder.join("test.csv"))?;
                all.push(Self {
                    name: format!("{}/{}", database.name, Task::new(folder.clone()).name),
                    database: Task::new(database.folder.clone()),
                    is_amount: labels.iter().any(|label| ![0.0, 1.0].contains(label)),
                    folder,
                });
            }
        }
        Ok(all)
    }

    pub(super) fn past(&self) -> PathBuf {
        self.folder.join("train.csv")
    }

    /// The command that fits it to the past examples.
    pub(super) fn fit(&self, bench: &Bench) -> Result<Command> {
        let about = fs::read_to_string(self.folder.join("task.json"))?;
        let within = serde_json::from_str::<Value>(&about)?["horizon_days"].as_f64();
        let within = within.context("task.json has no horizon_days")?;
        let mut fit = self.database.command(bench.relsep()?, "fit");
        fit.arg("--examples").arg(self.past());
        fit.args(["--within", &format!("{within}d")]);
        fit.args(self.is_amount.then_some("--loss=absolute"));
        Ok(fit)
    }
}

pub(super) fn on_later_examples(bench: &Bench) -> Result<Option<Section>> {
    let forecasts = Forecast::all(bench)?;
    if forecasts.is_empty() {
        return Ok(None);
    }
    let mut section = Section::table(
        "Task | Examples | Validated | Its interval | Test | Lines | Words | Processor time (s) | MiB",
    );
    let (model, mut aucs) = (shell::scratch("forecast")?.join("model.json"), Vec::new());
    for forecast in &forecasts {
        let (later, is_amount) = (forecast.folder.join("test.csv"), forecast.is_amount);
        let labels = labels(&later)?;
        let mut fit = forecast.fit(bench)?;
        fit.arg("-o").arg(&model);
        let fit = measure::median(|| measure::once(&mut fit))?;

        let mut predict = Command::new(bench.relsep()?);
        predict
            .args(["predict", "--quiet"])
            .arg(&model)
            .arg(forecast.database.tables());
        let (scored, _) = measure::output(predict.arg("--examples").arg(later))?;
        let scores = scored.lines().skip(1).map(|line| {
            line.split(',')
                .nth(if is_amount { 1 } else { 2 })?
                .parse()
                .ok()
        });
        let scores: Vec<f64> = scores
            .collect::<Option<_>>()
            .context("a score is no number")?;
        ensure!(
            scores.len() == labels.len(),
            "some test examples have no score"
        );

        let errors = scores
            .iter()
            .zip(&labels)
            .map(|(score, label)| (score - label).abs());
        let (validated, tested) = match is_amount {
            true => (fit.figure("/validation/mae"), mean(errors)),
            false => (fit.figure("/validation/auc"), auc(&scores, &labels)),
        };
        let shown = |figure: Option<f64>| fixed(figure, if figure > Some(100.0) { 0 } else { 3 });
        let [low, high] =
            [0, 1].map(|end| shown(fit.figure(&format!("/validation/interval/{end}"))));
        let cells = [
            grouped(fit.output["examples"].as_u64().unwrap_or(0)),
            shown(validated),
            format!("{low} to {high}"),
            shown(tested),
            fit.words().len().to_string(),
            fixed(fit.words().iter().sum::<f64>(), 0),
            rough(fit.cpu),
            fixed(fit.peak / MIB, 0),
        ];
        let mark = if is_amount { " *" } else { "" };
        section.row(&format!("{}{mark}", forecast.name), cells);
        aucs.extend((!is_amount).then_some([validated, tested]));
    }
    let [validated, tested] =
        [0, 1].map(|kind| fixed(mean(aucs.iter().filter_map(|both| both[kind])), 3));
    let none = String::new;
    section.row(
        "**Mean AUC**",
        [
            none(),
            validated,
            none(),
            tested,
            none(),
            none(),
            none(),
            none(),
        ],
    );
    Ok(Some(section))
}

fn tasks(database: &Task) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(database.folder.join("tasks"))?.flatten();
    let mut folders: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    folders.sort();
    Ok(folders)
}

/// The last column of a file of examples.
fn labels(path: &Path) -> Result<Vec<f64>> {
    let label = |line: &str| line.rsplit(',').next()?.parse().ok();
    let labels: Option<_> = fs::read_to_string(path)?
        .lines()
        .skip(1)
        .map(label)
        .collect();
    labels.context("a label is no number")
}

/// The chance that a positive outscores a negative, ties counting half. It shares no code with relsep's.
fn auc(scores: &[f64], labels: &[f64]) -> Option<f64> {
    let of = |class: bool| {
        scores
            .iter()
            .zip(labels)
            .filter(move |pair| *pair.1 == f64::from(class))
            .map(|pair| *pair.0)
    };
    let mut negatives: Vec<f64> = of(false).collect();
    negatives.sort_unstable_by(f64::total_cmp);
    let wins = |score| {
        negatives.partition_point(|&other| other < score)
            + negatives.partition_point(|&other| other <= score)
    };
    mean(of(true).map(|score| wins(score) as f64 / 2.0 / negatives.len() as f64))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tie_counts_half() {
        assert_eq!(
            super::auc(&[1., 2., 2., 3.], &[0., 0., 1., 1.]),
            Some(0.875)
        );
    }
}
