//! Whole fits of large generated inputs: along each axis, and on a sample from PostgreSQL.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use super::axes::{AXES, Input};
use super::measure::{self, Run};
use super::page::{MIB, Section, fixed, grouped, rough};
use super::setting::Bench;
use crate::shell;
use crate::task::Task;

/// The most that ten times the size should cost.
const MOST_GROWTH: f64 = 12.0;

pub(super) fn tenfold(bench: &Bench) -> Result<Option<Section>> {
    let mut section = Section::table(
        "Axis | Size | Processor time (s) | Growth | Peak (MiB) | Growth | Lines | Accuracy",
    );
    let [mut slower, mut larger] = [const { Vec::new() }; 2];
    for axis in AXES {
        let mut before: Option<Run> = None;
        for size in [1, 10, 100].map(|times| times * axis.least) {
            let (run, size) = (fit(bench, &(axis.input)(size))?, grouped(size as u64));
            let time = before.as_ref().map(|before| run.cpu / before.cpu);
            let memory = before.as_ref().map(|before| run.peak / before.peak);
            for (growth, losses) in [(time, &mut slower), (memory, &mut larger)] {
                let loss = |by| format!("{} by {by:.1} at {size}", axis.name.to_lowercase());
                losses.extend(growth.filter(|&by| by > MOST_GROWTH).map(loss));
            }
            let cells = [
                size,
                rough(run.cpu),
                fixed(time, 1),
                fixed(run.peak / MIB, 0),
                fixed(memory, 1),
                run.words().len().to_string(),
                fixed(run.figure("/validation/accuracy"), 2),
            ];
            section.row(if before.is_none() { axis.name } else { "" }, cells);
            before = Some(run);
        }
    }
    section.losses(&[
        ("Over twelve times the time", slower),
        ("Over twelve times the memory", larger),
    ]);
    Ok(Some(section))
}

fn fit(bench: &Bench, input: &Input) -> Result<Run> {
    let task = Task::new(shell::scratch("scale")?);
    input.write(&task.folder)?;
    let run = bench.time(match input {
        Input::Tables(_) => task.command(bench.relsep()?, "fit"),
        Input::Facts(_) => {
            let mut fit = Command::new(bench.relsep()?);
            fit.args(["fit", "--quiet", "--json"]);
            fit.arg(task.folder.join("facts.pl"));
            fit
        }
    })?;
    fs::remove_dir_all(&task.folder)?;
    Ok(run)
}

pub(super) fn sample(bench: &Bench) -> Result<Option<Section>> {
    let url = bench.given.postgres.as_ref();
    let url = url.context("name an empty database with --postgres URL")?;
    let mut fit = Command::new(bench.relsep()?);
    // One command is one transaction, so a table that exists already leaves all as it was.
    shell::run(Command::new("psql").args([
        "--quiet",
        "--command",
        include_str!("large.sql"),
        url,
    ]))?;
    fit.args(["fit", url, "--json", "--sample", "20000"]);
    fit.args([
        "--target",
        "customer.churned",
        "--cutoff",
        "customer.renewal",
    ]);
    let run = measure::once(&mut fit)?;
    let mut section = Section::table("Sample | Peak (MiB) | Validation AUC");
    let auc = fixed(run.figure("/validation/auc"), 3);
    section.row("20,000 customers", [fixed(run.peak / MIB, 0), auc]);
    Ok(Some(section))
}
