//! Measures relsep, alone and beside its peers, for the sections of `docs/benchmarks.md`.

mod facts;
mod forecasts;
mod load;
mod measure;
mod page;
mod peers;
mod plot;
mod quality;
mod scale;
mod speed;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::args::Args;
use crate::shell;
use crate::task::Task;
use measure::Run;
use page::Section;

/// Measures a section, unless the data has nothing for it.
type Measure = fn(&Bench) -> Result<Option<Section>>;

const SECTIONS: [(&str, Measure); 11] = [
    ("race", speed::race),
    ("threads", speed::threads),
    ("quality", quality::against_peers),
    ("larger", quality::larger),
    ("shuffled", quality::shuffled),
    ("forecasts", forecasts::on_later_examples),
    ("facts", facts::against_peers),
    ("load", load::snapshots),
    ("formats", load::formats),
    ("scale", scale::tenfold),
    ("kernels", kernels),
];

struct Bench {
    data: PathBuf,
    tasks: Vec<Task>,
    relsep: PathBuf,
    /// The cross-validated scores of the peers.
    baselines: PathBuf,
    rescore_peers: bool,
    fits: RefCell<HashMap<PathBuf, Run>>,
}

impl Bench {
    /// A whole `fit` with default options, which is measured once for all sections.
    fn fit(&self, task: &Task) -> Result<Run> {
        if let Some(run) = self.fits.borrow().get(&task.folder) {
            return Ok(run.clone());
        }
        let run = self.time(task.command(&self.relsep, "fit"))?;
        (self.fits.borrow_mut()).insert(task.folder.clone(), run.clone());
        Ok(run)
    }

    /// Times a `fit`, up to the model on disk.
    fn time(&self, fit: Command) -> Result<Run> {
        let mut fit = saving(fit)?;
        measure::median(|| measure::once(&mut fit))
    }
}

/// Has a `fit` write its model, which is part of the time that a user waits.
fn saving(mut fit: Command) -> Result<Command> {
    fit.arg("-o").arg(shell::scratch("fit")?.join("model.json"));
    Ok(fit)
}

pub(crate) fn run(mut args: Args) -> Result<()> {
    let (rescore_peers, with_peers) = (args.flag("--rescore-peers"), args.flag("--peers"));
    let write = args.flag("--write") || with_peers;
    let only = args.only(&SECTIONS.map(|section| section.0))?;
    let baselines = args.value("--baselines")?;
    let baselines = baselines.map_or(peers::file("baselines.csv"), PathBuf::from);
    let places = args.rest()?;
    let (data, names) = (places.split_first()).context("bench needs a folder of tasks")?;
    let bench = Bench {
        data: data.into(),
        tasks: Task::find(data, names)?,
        relsep: shell::relsep()?,
        baselines,
        rescore_peers,
        fits: RefCell::default(),
    };

    let (start, mut failed) = (Instant::now(), Vec::new());
    let chosen = SECTIONS.into_iter().filter(|&(name, _)| match &only {
        Some(only) => only.contains(&name),
        None => name != "race" || with_peers,
    });
    for (name, measure) in [("machine", machine as Measure)].into_iter().chain(chosen) {
        println!("## {name}, from {} s\n", start.elapsed().as_secs());
        // A failure keeps no other section from being measured.
        match measure(&bench) {
            Ok(Some(section)) => {
                println!("{}", section.text);
                if write {
                    section.save(name)?;
                }
            }
            Ok(None) => println!("The data has no task for this.\n"),
            Err(error) => {
                eprintln!("error: {error:#}\n");
                failed.push(name);
            }
        }
    }
    ensure!(failed.is_empty(), "not measured: {}", failed.join(", "));
    Ok(())
}

fn machine(_: &Bench) -> Result<Option<Section>> {
    let about = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = about.lines().find(|line| line.starts_with("model name"));
    let model = model.and_then(|line| line.split_once(": "));
    let model = model.map_or(std::env::consts::ARCH, |line| line.1);
    let cores = std::thread::available_parallelism()?;
    let text = format!("The machine has {cores} cores ({model}).\n");
    Ok(Some(text.into()))
}

fn kernels(_: &Bench) -> Result<Option<Section>> {
    let mut example = shell::cargo(&["run", "--quiet", "--release", "--package", "xtask"]);
    let (table, _) = measure::output(example.args(["--example", "kernels"]))?;
    Ok(Some(table.into()))
}
