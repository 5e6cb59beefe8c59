//! What every section is given: the tasks, the binary, and the runs so far.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use xtask::record::Series;

use super::measure::{self, Run};
use crate::shell;
use crate::task::Task;

#[derive(clap::Args)]
pub(super) struct Given {
    /// Measure on real tasks, each a folder in this one with tables/, relsep.toml and folds.csv
    pub(super) data: Option<PathBuf>,
    /// Those of its tasks to measure [default: all]
    #[arg(value_name = "TASK")]
    tasks: Vec<String>,
    /// The peers' cross-validated scores [default: xtask/peers/baselines.csv]
    #[arg(long, value_name = "FILE", requires = "data")]
    pub(super) baselines: Option<PathBuf>,
    /// Cross-validate the peers again, and overwrite that file
    #[arg(long, requires = "data")]
    pub(super) rescore_peers: bool,
    /// An empty PostgreSQL database, which `--only postgres` fills with 20 million rows
    #[arg(long, value_name = "URL")]
    pub(super) postgres: Option<String>,
}

pub(super) struct Bench<'a> {
    pub(super) given: &'a Given,
    pub(super) tasks: Vec<Task>,
    pub(super) series: RefCell<Vec<Series>>,
    relsep: OnceCell<PathBuf>,
    fits: RefCell<HashMap<PathBuf, Run>>,
}

impl<'a> Bench<'a> {
    pub(super) fn new(given: &'a Given) -> Result<Self> {
        let tasks = given
            .data
            .as_ref()
            .map(|data| Task::find(data, &given.tasks));
        Ok(Self {
            tasks: tasks.transpose()?.unwrap_or_default(),
            given,
            series: RefCell::default(),
            relsep: OnceCell::new(),
            fits: RefCell::default(),
        })
    }

    /// The binary, which is built only for the sections that run it.
    pub(super) fn relsep(&self) -> Result<&Path> {
        if let Some(path) = self.relsep.get() {
            return Ok(path);
        }
        let path = shell::relsep()?;
        Ok(self.relsep.get_or_init(|| path))
    }

    /// A path under `DATA`.
    pub(super) fn data(&self, path: &str) -> PathBuf {
        self.given.data.clone().unwrap_or_default().join(path)
    }

    /// A whole `fit` with default options, which is measured once for all sections.
    pub(super) fn fit(&self, task: &Task) -> Result<Run> {
        if let Some(run) = self.fits.borrow().get(&task.folder) {
            return Ok(run.clone());
        }
        let run = self.time(task.command(self.relsep()?, "fit"))?;
        (self.fits.borrow_mut()).insert(task.folder.clone(), run.clone());
        Ok(run)
    }

    /// Times a `fit`, up to the model on disk.
    pub(super) fn time(&self, fit: Command) -> Result<Run> {
        let mut fit = saving(fit)?;
        measure::median(|| measure::once(&mut fit))
    }
}

/// Has a `fit` write its model, which is part of the time that a user waits.
pub(super) fn saving(mut fit: Command) -> Result<Command> {
    fit.arg("-o").arg(shell::scratch("fit")?.join("model.json"));
    Ok(fit)
}
