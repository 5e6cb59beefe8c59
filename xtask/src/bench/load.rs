//! Loading: from CSV files against a snapshot, and how it grows in each format.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use super::measure;
use super::page::{MIB, Section, fixed, rough};
use super::setting::Bench;
use crate::shell;

const RUNS: usize = 15;
/// The larger is about what a sheet holds.
const ROWS: [u64; 2] = [100_000, 1_000_000];

pub(super) fn snapshots(bench: &Bench) -> Result<Option<Section>> {
    let relsep = bench.relsep()?;
    let mut section = Section::table("Task | CSV (ms) | Snapshot (ms) | Times faster");
    for task in &bench.tasks {
        let snapshot = shell::scratch("load")?.join("snapshot");
        measure::once(task.command(relsep, "pack").arg("-o").arg(&snapshot))?;
        let [mut files, mut packed] = [task.tables(), snapshot].map(|data| {
            let mut inspect = Command::new(relsep);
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

pub(super) fn formats(bench: &Bench) -> Result<Option<Section>> {
    let relsep = bench.relsep()?;
    let (python, folder) = (shell::python("formats")?, shell::scratch("formats")?);
    let [small, large] = ROWS.map(|rows| folder.join(rows.to_string()));
    for (rows, folder) in ROWS.iter().zip([&small, &large]) {
        let mut write = Command::new(&python);
        write.arg(shell::root().join("xtask/formats/write.py"));
        shell::run(write.arg(rows.to_string()).arg(folder))?;
    }
    let mut formats = Vec::from_iter(fs::read_dir(&small)?.flatten().map(|f| f.file_name()));
    formats.sort();
    let mut section = Section::table("Format | Processor time (s) | Growth | Peak (MiB) | Growth");
    for format in formats {
        let [small, large] = [&small, &large].map(|folder| {
            let mut inspect = Command::new(relsep);
            inspect
                .args(["inspect", "--json"])
                .arg(folder.join(&format));
            measure::median(|| measure::once(&mut inspect))
        });
        let (small, large) = (small?, large?);
        let cells = [
            rough(large.cpu),
            fixed(large.cpu / small.cpu, 1),
            fixed(large.peak / MIB, 0),
            fixed(large.peak / small.peak, 1),
        ];
        section.row(&format.to_string_lossy(), cells);
    }
    fs::remove_dir_all(folder)?;
    Ok(Some(section))
}

/// The median time of the log line that ends loading.
fn milliseconds(inspect: &mut Command) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let log = String::from_utf8(inspect.output()?.stderr)?;
        let seconds = log.lines().find_map(|l| l.split_once("s load: "));
        let (seconds, _) = seconds.with_context(|| format!("nothing was loaded: {log}"))?;
        times.push(1e3 * seconds.trim().parse::<f64>()?);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2].max(0.1))
}
