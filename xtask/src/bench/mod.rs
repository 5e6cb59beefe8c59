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

use anyhow::{Result, ensure};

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

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder of tasks, each a folder with tables/ and relsep.toml, and perhaps folds.csv
    data: PathBuf,
    /// Those of its tasks to measure [default: all]
    #[arg(value_name = "TASK")]
    tasks: Vec<String>,
    /// Measure only these
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    #[arg(value_parser = SECTIONS.map(|section| section.0))]
    only: Option<Vec<String>>,
    /// Put the tables and plots into docs/benchmarks.md
    #[arg(long)]
    write: bool,
    /// Also race Featuretools and getML, and --write
    #[arg(long)]
    peers: bool,
    /// The peers' cross-validated scores [default: xtask/peers/baselines.csv]
    #[arg(long, value_name = "FILE")]
    baselines: Option<PathBuf>,
    /// Cross-validate the peers again, and overwrite that file
    #[arg(long)]
    rescore_peers: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (write, with_peers, only) = (args.write || args.peers, args.peers, args.only);
    let bench = Bench {
        tasks: Task::find(&args.data, &args.tasks)?,
        data: args.data,
        relsep: shell::relsep()?,
        baselines: args.baselines.unwrap_or(peers::file("baselines.csv")),
        rescore_peers: args.rescore_peers,
        fits: RefCell::default(),
    };

    let (start, mut failed) = (Instant::now(), Vec::new());
    let chosen = SECTIONS.into_iter().filter(|&(name, _)| match &only {
        Some(only) => only.contains(&name.into()),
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
