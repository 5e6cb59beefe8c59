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

pub(super) fn on_later_examples(bench: &Bench) -> Result<Option<Section>> {
    let Ok(databases) = Task::find(&bench.data("forecast"), &[]) else {
        return Ok(None);
    };
    let mut section = Section::table(
        "Task | Examples | Validated AUC | Its interval | Test AUC | Features | Processor time (s) | MiB",
    );
    let (model, mut aucs) = (shell::scratch("forecast")?.join("model.json"), Vec::new());
    for database in &databases {
        for folder in tasks(database)? {
            let Some(labels) = labels(&folder.join("test.csv"))? else {
                continue;
            };
            let about: Value =
                serde_json::from_str(&fs::read_to_string(folder.join("task.json"))?)?;
            let within = about["horizon_days"]
                .as_f64()
                .context("task.json has no horizon_days")?;
            let mut fit = database.command(bench.relsep()?, "fit");
            fit.arg("--examples").arg(folder.join("train.csv"));
            fit.args(["--within", &format!("{within}d"), "-o"])
                .arg(&model);
            let fit = measure::median(|| measure::once(&mut fit))?;

            let mut predict = Command::new(bench.relsep()?);
            predict
                .args(["predict", "--quiet"])
                .arg(&model)
                .arg(database.tables());
            let (scored, _) =
                measure::output(predict.arg("--examples").arg(folder.join("test.csv")))?;
            let scores = scored
                .lines()
                .skip(1)
                .map(|line| line.split(',').nth(2)?.parse().ok());
            let scores: Vec<i64> = scores
                .collect::<Option<_>>()
                .context("a score is no number")?;
            ensure!(
                scores.len() == labels.len(),
                "some test examples have no score"
            );

            let (validated, tested) = (fit.figure("/validation/auc"), auc(&scores, &labels));
            let [low, high] =
                [0, 1].map(|end| fixed(fit.figure(&format!("/validation/interval/{end}")), 3));
            let cells = [
                grouped(fit.output["examples"].as_u64().unwrap_or(0)),
                fixed(validated, 3),
                format!("{low} to {high}"),
                fixed(tested, 3),
                fit.atoms().len().to_string(),
                rough(fit.cpu),
                fixed(fit.peak / MIB, 0),
            ];
            section.row(
                &format!("{}/{}", database.name, Task::new(folder).name),
                cells,
            );
            aucs.push([validated, Some(tested)]);
        }
    }
    let [validated, tested] =
        [0, 1].map(|kind| fixed(mean(aucs.iter().filter_map(|both| both[kind])), 3));
    let none = String::new;
    section.row(
        "**Mean**",
        [none(), validated, none(), tested, none(), none(), none()],
    );
    Ok(Some(section))
}

fn tasks(database: &Task) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(database.folder.join("tasks"))?.flatten();
    let mut folders: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    folders.sort();
    Ok(folders)
}

/// The last column of a file of examples, unless it holds amounts.
fn labels(path: &Path) -> Result<Option<Vec<bool>>> {
    let label = |line: &str| match line.rsplit(',').next()? {
        "0" => Some(false),
        "1" => Some(true),
        _ => None,
    };
    Ok(fs::read_to_string(path)?
        .lines()
        .skip(1)
        .map(label)
        .collect())
}

/// The chance that a positive outscores a negative, ties counting half. It shares no code with relsep's.
fn auc(scores: &[i64], labels: &[bool]) -> f64 {
    let of = |class: bool| {
        scores
            .iter()
            .zip(labels)
            .filter(move |pair| *pair.1 == class)
            .map(|pair| *pair.0)
    };
    let mut negatives: Vec<i64> = of(false).collect();
    negatives.sort_unstable();
    let wins = |score| {
        negatives.partition_point(|&other| other < score)
            + negatives.partition_point(|&other| other <= score)
    };
    mean(of(true).map(|score| wins(score) as f64 / 2.0 / negatives.len() as f64))
        .unwrap_or(f64::NAN)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tie_counts_half() {
        assert_eq!(
            super::auc(&[1, 2, 2, 3], &[false, false, true, true]),
            0.875
        );
    }
}
