//! Featuretools, getML and Khiops, through the drivers in `xtask/peers`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::measure::{self, Run};
use super::page::fixed;
use crate::shell;
use crate::task::Task;

/// The seconds that a peer has to cross-validate one task at one depth.
const CV_LIMIT: u64 = 600;

pub(super) fn file(name: &str) -> PathBuf {
    shell::root().join("xtask/peers").join(name)
}

/// The Pythons that have the peers.
pub(super) struct Peers {
    shared: PathBuf,
    khiops: PathBuf,
}

impl Peers {
    pub(super) fn install() -> Result<Self> {
        Ok(Self {
            shared: shell::python("peers")?,
            khiops: shell::venv("khiops", &file("khiops.txt"))?,
        })
    }

    /// A whole fit, from the files to the model. Its output has `stopped` if it met the limit.
    pub(super) fn fit(
        &self,
        peer: &str,
        task: &Task,
        examples: Option<&Path>,
        limit: u64,
    ) -> Result<Run> {
        let mut command = self.driver("fit", peer, task, limit);
        if let Some(examples) = examples {
            command.arg("--examples").arg(examples);
        }
        measure::median(|| run(&mut command))
    }

    /// Cross-validates each peer at each depth, and writes the rows of a baselines file.
    pub(super) fn score(&self, tasks: &[Task], baselines: &Path) -> Result<()> {
        let mut out = csv::Writer::from_path(baselines)?;
        out.write_record("task peer depth model status accuracy auc features_used".split(' '))?;
        let settings = ["featuretools", "getml"].map(|peer| [(peer, "2"), (peer, "3")]);
        for task in tasks {
            for &(peer, depth) in settings.as_flattened() {
                let run = run(self
                    .driver("cv", peer, task, CV_LIMIT)
                    .args(["--depth", depth]))?;
                for (model, means) in run.output["models"].as_object().into_iter().flatten() {
                    let [accuracy, auc, used] = [0, 1, 2].map(|at| fixed(means[at].as_f64(), 4));
                    let row = [&task.name, peer, depth, model, "ok", &accuracy, &auc, &used];
                    out.write_record(row)?;
                }
                out.flush()?;
            }
        }
        Ok(())
    }

    fn driver(&self, job: &str, peer: &str, task: &Task, limit: u64) -> Command {
        let mut command = Command::new(match peer {
            "khiops" => &self.khiops,
            _ => &self.shared,
        });
        command
            .arg(file("run.py"))
            .args([job, peer])
            .arg(&task.folder);
        command.args(["--limit", &limit.to_string()]);
        command
    }
}

fn run(command: &mut Command) -> Result<Run> {
    let log = shell::scratch("peer")?.join("log");
    let run = measure::once(command.stderr(File::create(&log)?));
    let run = run.with_context(|| fs::read_to_string(&log).unwrap_or_default())?;
    // The driver's own figures leave out the imports, and count getML's engine.
    let figure = |pointer| run.figure(pointer).context("the peer gave no figures");
    Ok(Run {
        wall: figure("/wall")?,
        cpu: figure("/cpu")?,
        peak: figure("/peak")?,
        ..run
    })
}

/// A row of a CSV file of figures that were measured before.
pub(super) struct Baseline(HashMap<String, String>);

impl Baseline {
    pub(super) fn read(path: &Path) -> Result<Vec<Self>> {
        let reader = csv::Reader::from_path(path);
        let mut reader = reader.with_context(|| format!("cannot read {}", path.display()))?;
        reader.deserialize().map(|row| Ok(Self(row?))).collect()
    }

    pub(super) fn text(&self, column: &str) -> &str {
        self.0.get(column).map_or("", String::as_str)
    }

    pub(super) fn figure(&self, column: &str) -> Option<f64> {
        self.text(column).parse().ok()
    }
}
