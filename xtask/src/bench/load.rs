//! Loading from CSV files against loading a snapshot.

use std::process::Command;

use anyhow::{Context, Result};

use super::page::{Section, fixed, rough};
use super::{Bench, measure};
use crate::shell;

const RUNS: usize = 15;

pub(super) fn snapshots(bench: &Bench) -> Result<Option<Section>> {
    let mut section = Section::table("Task | CSV (ms) | Snapshot (ms) | Times faster");
    for task in &bench.tasks {
        let snapshot = shell::scratch("load")?.join("snapshot");
        measure::once(task.command(&bench.relsep, "pack").arg("-o").arg(&snapshot))?;
        let [mut files, mut packed] = [task.tables(), snapshot].map(|data| {
            let mut inspect = Command::new(&bench.relsep);
            inspect.args(["inspect", "--verbose"]).arg(data);
            inspect
        });
        files.arg("--schema").arg(task.folder.join("relsep.toml"));
        let (files, packed) = (milliseconds(&mut files)?, milliseconds(&mut packed)?);
        let cells = [fixed(files, 1), fixed(packed, 1), rough(files / packed)];
        section.row(&task.name, cells);
    }
    Ok(Some(section))
}

/// The median time of the log line that ends loading.
fn milliseconds(inspect: &mut Command) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let log = String::from_utf8(inspect.output()?.stderr)?;
        let seconds = log
            .lines()
            .find_map(|l| l.split_once(" s  loaded the data"));
        let (seconds, _) = seconds.with_context(|| format!("nothing was loaded: {log}"))?;
        times.push(1e3 * seconds.trim().parse::<f64>()?);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2].max(0.1))
}
