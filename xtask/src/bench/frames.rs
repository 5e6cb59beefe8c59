//! Fitting in Python, from data frames against Parquet files.

use std::process::Command;

use anyhow::Result;

use super::measure;
use super::page::{MIB, Section, fixed};
use super::setting::Bench;
use crate::shell;

const SOURCES: [&str; 4] = ["Parquet", "Arrow", "pandas", "Polars"];
const ROUNDS: usize = 3;

pub(super) fn against_parquet(_: &Bench) -> Result<Option<Section>> {
    let (python, folder) = (shell::python("frames")?, shell::scratch("frames")?);
    if std::env::var_os("RELSEP_PYTHON").is_none() {
        let install = "-m pip install --quiet --disable-pip-version-check".split(' ');
        shell::run(Command::new(&python).args(install).arg(shell::root()))?;
    }
    let fit = |source: &str| {
        let mut fit = Command::new(&python);
        let script = shell::root().join("xtask/frames/fit.py");
        fit.arg(script).arg(&folder).arg(source);
        fit
    };
    shell::run(&mut fit("write"))?;
    // The sources take turns, so that a busy moment does not fall on one alone.
    let mut runs = SOURCES.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for (source, runs) in SOURCES.iter().zip(&mut runs) {
            runs.push(measure::once(&mut fit(source))?);
        }
    }
    let medians = runs.map(|runs| {
        ["/wall", "/cpu", "/added", "/size"].map(|field| {
            let mut all =
                Vec::from_iter(runs.iter().map(|it| it.figure(field).unwrap_or(f64::NAN)));
            all.sort_by(f64::total_cmp);
            all[ROUNDS / 2]
        })
    });
    let [base_wall, base_cpu, base_added, size] = medians[0];
    let mut section = Section::table(
        "From | Time (s) | Against Parquet | Processor time against Parquet | Memory added (MiB) | Copies beyond Parquet",
    );
    for (source, [wall, cpu, added, _]) in SOURCES.iter().zip(medians) {
        let cells = [
            fixed(wall, 1),
            fixed(wall / base_wall, 2),
            fixed(cpu / base_cpu, 2),
            fixed(added / MIB, 0),
            fixed((added - base_added) / size, 2),
        ];
        section.row(source, cells);
    }
    section.paragraph(&format!("One copy is {} MiB.", fixed(size / MIB, 0)));
    std::fs::remove_dir_all(folder)?;
    Ok(Some(section))
}
