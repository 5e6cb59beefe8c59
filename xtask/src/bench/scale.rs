//! Whole fits of large generated shops: from files, and on a sample from PostgreSQL.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use xtask::shop::{ROWS_PER_CUSTOMER, generate};

use super::measure::{self, Run};
use super::page::{MIB, Section, fixed, grouped, rough};
use super::setting::Bench;
use crate::shell;
use crate::task::Task;

const ROWS: [u64; 3] = [100_000, 1_000_000, 10_000_000];

pub(super) fn tenfold(bench: &Bench) -> Result<Option<Section>> {
    let mut section = Section::table(
        "Rows | Customers | Fit (s) | Growth | Peak (MiB) | Growth | Validation AUC | Features",
    );
    let mut before: Option<Run> = None;
    for rows in ROWS {
        let task = Task::new(shell::scratch("scale")?);
        generate(&task.folder, rows)?;
        let run = bench.time(task.command(bench.relsep()?, "fit"))?;
        fs::remove_dir_all(&task.folder)?;
        let cells = [
            grouped(rows / ROWS_PER_CUSTOMER),
            rough(run.wall),
            fixed(before.as_ref().map(|before| run.wall / before.wall), 1),
            fixed(run.peak / MIB, 0),
            fixed(before.as_ref().map(|before| run.peak / before.peak), 1),
            fixed(run.figure("/validation/auc"), 3),
            run.atoms().len().to_string(),
        ];
        section.row(&grouped(rows), cells);
        before = Some(run);
    }
    Ok(Some(section))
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
