//! A fit on a sample of files that are far larger than its memory.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use xtask::shop::generate;

use super::measure;
use super::page::{MIB, Section, fixed, rough};
use super::setting::{Bench, saving};
use crate::shell;

const ROWS: u64 = 100_000_000;
const LABELS: [&str; 4] = [
    "--target",
    "customer.churned",
    "--cutoff",
    "customer.renewal",
];
const QUESTION: [&str; 6] = [
    "--for",
    "customer",
    "--predict",
    "count(orders) = 0",
    "--within",
    "30d",
];

pub(super) fn past_memory(bench: &Bench) -> Result<Option<Section>> {
    let folder = shell::scratch("sample")?;
    let section = fits(bench.relsep()?, &folder);
    fs::remove_dir_all(folder)?;
    section.map(Some)
}

fn fits(relsep: &Path, folder: &Path) -> Result<Section> {
    let (text, typed) = (folder.join("tables"), folder.join("parquet"));
    generate(folder, ROWS)?;
    let mut convert = Command::new(shell::python("formats")?);
    convert.arg(shell::root().join("xtask/formats/to_parquet.py"));
    shell::run(convert.args([&text, &typed]))?;
    let mut section = Section::table(
        "Files | Size (MiB) | Fit (s) | Processor time (s) | Peak (MiB) | Validation AUC",
    );
    for (name, tables, task) in [
        ("CSV", &text, &LABELS[..]),
        ("Parquet", &typed, &LABELS),
        ("Parquet, with a question", &typed, &QUESTION),
    ] {
        let mut fit = Command::new(relsep);
        fit.args(["fit", "--quiet", "--json", "--sample", "20000"]);
        fit.arg(tables).args(task);
        let run = measure::once(&mut saving(fit)?)?;
        let sizes = fs::read_dir(tables)?.map(|file| Ok(file?.metadata()?.len()));
        let cells = [
            fixed(sizes.sum::<Result<u64>>()? as f64 / MIB, 0),
            rough(run.wall),
            rough(run.cpu),
            fixed(run.peak / MIB, 0),
            fixed(run.figure("/validation/auc"), 3),
        ];
        section.row(name, cells);
    }
    Ok(section)
}
