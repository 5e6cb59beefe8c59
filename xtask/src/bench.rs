//! Times the kernels and whole fits, and scores each task by cross-validation.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use wait4::Wait4;

use crate::shell::{self, Task};

pub(crate) fn run(args: &[&str]) -> Result<()> {
    let (flags, places): (Vec<&str>, Vec<&str>) = args.iter().partition(|a| a.starts_with("--"));
    if let Some(flag) = flags
        .iter()
        .find(|flag| !["--no-cv", "--no-kernels"].contains(flag))
    {
        bail!("unknown option {flag}");
    }
    let (data, names) = places
        .split_first()
        .context("bench needs a folder of tasks")?;
    let tasks = Task::find(data, names)?;
    let relsep = shell::relsep()?;
    if !flags.contains(&"--no-kernels") {
        let kernels = [
            "run",
            "--release",
            "--package",
            "xtask",
            "--example",
            "kernels",
        ];
        shell::run(&mut shell::cargo(&kernels))?;
        println!();
    }
    println!(
        "| Task | Fit, wall (s) | Fit, CPU (s) | Peak (MiB) | Features | CV accuracy | CV AUC | CV features |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for task in &tasks {
        println!("{}", row(task, &relsep, !flags.contains(&"--no-cv"))?);
    }
    Ok(())
}

fn row(task: &Task, relsep: &Path, with_cv: bool) -> Result<String> {
    let fit = measure(&mut task.command(relsep, "fit"))?;
    let mut cv = Value::Null;
    if with_cv {
        let (mut command, folds) = (task.command(relsep, "cv"), task.folder.join("folds.csv"));
        if folds.exists() {
            command.arg("--folds-file").arg(folds);
        }
        cv = measure(&mut command)?.output;
    }
    let figure = |field: &str, digits: usize| {
        cv[field]
            .as_f64()
            .map_or("-".into(), |value| format!("{value:.digits$}"))
    };
    Ok(format!(
        "| {} | {:.2} | {:.2} | {} | {} | {} | {} | {} |",
        task.name,
        fit.wall,
        fit.cpu,
        fit.peak >> 20,
        fit.output["features"].as_array().map_or(0, Vec::len),
        figure("accuracy", 3),
        figure("auc", 3),
        figure("features", 1),
    ))
}

struct Measured {
    output: Value,
    wall: f64,
    cpu: f64,
    peak: u64,
}

fn measure(command: &mut Command) -> Result<Measured> {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let output = io::read_to_string(child.stdout.take().context("no output")?)?;
    let used = child.wait4()?;
    ensure!(
        used.status.success(),
        "{command:?} failed ({})",
        used.status
    );
    Ok(Measured {
        wall: start.elapsed().as_secs_f64(),
        cpu: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
        peak: used.rusage.maxrss,
        output: serde_json::from_str(&output)?,
    })
}
