//! The time and memory that a program takes.

use std::io;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wait4::{ResourceUsage, Wait4};

/// A run is repeated up to this many times, until the runs add up to this many seconds.
const REPEATS: (usize, f64) = (3, 2.0);

#[derive(Clone)]
pub(super) struct Run {
    pub(super) output: Value,
    pub(super) wall: f64,
    pub(super) cpu: f64,
    /// In bytes. Linux never reports less than this program's own peak, so that must stay small.
    pub(super) peak: f64,
}

impl Run {
    /// The number at a JSON pointer in the output.
    pub(super) fn figure(&self, pointer: &str) -> Option<f64> {
        self.output.pointer(pointer)?.as_f64()
    }

    /// The words in the name of each line that `fit` chose.
    pub(super) fn words(&self) -> Vec<f64> {
        let lines = self.output["lines"].as_array().into_iter().flatten();
        let names = lines.filter_map(|line| line["text"].as_str());
        names
            .map(|name| name.split_whitespace().count() as f64)
            .collect()
    }

    /// The atoms of each feature that `fit` chose.
    pub(super) fn atoms(&self) -> Vec<f64> {
        let features = self.output["features"].as_array().into_iter().flatten();
        features.filter_map(|f| f["atoms"].as_f64()).collect()
    }
}

pub(super) fn output(command: &mut Command) -> Result<(String, ResourceUsage)> {
    let child = command.stdout(Stdio::piped()).spawn();
    let mut child = child.with_context(|| format!("cannot start {command:?}"))?;
    let text = io::read_to_string(child.stdout.take().context("no output")?)?;
    let used = child.wait4()?;
    let status = used.status;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok((text, used.rusage))
}

/// Runs a program that prints JSON.
pub(super) fn once(command: &mut Command) -> Result<Run> {
    let start = Instant::now();
    let (text, usage) = output(command)?;
    Ok(Run {
        wall: start.elapsed().as_secs_f64(),
        cpu: (usage.utime + usage.stime).as_secs_f64(),
        peak: usage.maxrss as f64,
        output: serde_json::from_str(&text)?,
    })
}

/// The middle one by wall time of a few runs, or the slower of two.
pub(super) fn median(mut run: impl FnMut() -> Result<Run>) -> Result<Run> {
    let mut runs = vec![run()?];
    while runs.len() < REPEATS.0 && runs.iter().map(|run| run.wall).sum::<f64>() < REPEATS.1 {
        runs.push(run()?);
    }
    runs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    Ok(runs.swap_remove(runs.len() / 2))
}

pub(super) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = (values.into_iter()).fold((0.0, 0.0), |(s, n), x| (s + x, n + 1.0));
    (count > 0.0).then(|| sum / count)
}

pub(super) fn geometric_mean(values: &[f64]) -> Option<f64> {
    mean(values.iter().map(|value| value.ln())).map(f64::exp)
}
