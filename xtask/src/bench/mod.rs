//! Measures relsep, on seeded inputs or beside its peers, for the tables in `docs`.

mod axes;
mod exact;
mod facts;
mod forecasts;
mod frames;
mod growth;
mod load;
mod measure;
mod page;
mod peers;
mod plot;
mod quality;
mod questions;
mod race;
mod sample;
mod saved;
mod scale;
mod scoring;
mod setting;
mod threads;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use Needs::{Data, Naming, Peers, Seed, Time};
use page::Section;
use saved::Saved;
use setting::{Bench, Given};

/// Measures a section, unless the data has nothing for it.
type Measure = fn(&Bench) -> Result<Option<Section>>;

/// What a section needs, which decides whether it runs without being named.
#[derive(Clone, Copy, PartialEq)]
enum Needs {
    /// Nothing. It runs without `DATA`, and can be saved and compared.
    Seed,
    /// No data but much time or memory, so it runs along with `DATA`.
    Time,
    Data,
    Peers,
    /// A server or a build of its own, so it runs only if `--only` names it.
    Naming,
}

const SECTIONS: [(&str, Needs, Measure); 26] = [
    ("fit", Seed, |bench| growth::of("fit", bench)),
    ("cq-enum", Seed, |bench| growth::of("cq-enum", bench)),
    ("cover-game", Seed, |bench| growth::of("cover-game", bench)),
    ("qbe", Seed, |bench| growth::of("qbe", bench)),
    ("approx-sep", Seed, |bench| growth::of("approx-sep", bench)),
    ("focn-learner", Seed, |bench| {
        growth::of("focn-learner", bench)
    }),
    ("race", Peers, race::against_peers),
    ("threads", Data, threads::one_and_two),
    ("quality", Data, quality::against_peers),
    ("larger", Data, quality::larger),
    ("shuffled", Data, quality::shuffled),
    ("forecasts", Data, forecasts::on_later_examples),
    ("questions", Data, questions::against_the_fit),
    ("steering", Data, questions::steering),
    ("facts", Data, facts::against_peers),
    ("exact", Data, exact::questions),
    ("classify", Data, exact::classify),
    ("load", Data, load::snapshots),
    ("formats", Time, load::formats),
    ("scale", Time, scale::tenfold),
    ("kernels", Time, |_| {
        Ok(Some(growth::workload("kernels")?.into()))
    }),
    ("planted", Naming, quality::planted),
    ("frames", Naming, frames::against_parquet),
    ("scoring", Naming, scoring::on_engines),
    ("postgres", Naming, scale::sample),
    ("sample", Naming, sample::past_memory),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    given: Given,
    /// Measure only these [default: the first six; with DATA, from threads to kernels]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(SECTIONS.map(|section| section.0)))]
    only: Vec<String>,
    /// Save the run of the first six, as JSON
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Compare it with a saved run, and fail on a regression
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Put the tables and plots into docs/
    #[arg(long)]
    write: bool,
    /// Also race Featuretools, getML and Khiops, and --write
    #[arg(long, requires = "data")]
    peers: bool,
}

impl Args {
    fn is_compared(&self) -> bool {
        self.save.is_some() || self.against.is_some()
    }

    fn wants(&self, name: &str, needs: Needs) -> bool {
        match needs {
            _ if !self.only.is_empty() => self.only.iter().any(|only| only == name),
            Seed => self.given.data.is_none() || self.is_compared(),
            Time | Data => self.given.data.is_some(),
            Peers => self.peers,
            Naming => false,
        }
    }
}

pub(crate) fn run(args: Args) -> Result<()> {
    let mut chosen = Vec::from(SECTIONS);
    chosen.retain(|&(name, needs, _)| args.wants(name, needs));
    for (name, needs, _) in &chosen {
        let is_possible = args.given.data.is_some() || ![Data, Peers].contains(needs);
        ensure!(is_possible, "{name} needs DATA, a folder of tasks");
    }
    ensure!(
        !args.is_compared() || chosen.iter().any(|section| section.1 == Seed),
        "--save and --against need one of the benchmarks on seeded inputs"
    );
    let before = args.against.as_deref().map(Saved::read).transpose()?;
    let bench = Bench::new(&args.given)?;

    if chosen.iter().any(|section| section.1 == Seed) {
        growth::build()?;
    }
    let (machine, start, mut failed) = (machine()?, Instant::now(), Vec::new());
    println!("On {machine}.\n");
    for (name, _, measure) in chosen {
        println!("## {name}\n");
        // A failure keeps no other section from being measured.
        match measure(&bench) {
            Ok(Some(mut section)) => {
                println!("{}", section.text);
                if args.write || args.peers {
                    section.paragraph(&format!("Measured on {machine}."));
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
    println!("That took {} s.", start.elapsed().as_secs());
    ensure!(failed.is_empty(), "not measured: {}", failed.join(", "));

    let series = bench.series.into_inner();
    let now = Saved { machine, series };
    if let Some(path) = &args.save {
        now.write(path)?;
    }
    before.map_or(Ok(()), |before| now.compare(&before))
}

fn machine() -> Result<String> {
    let about = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = about.lines().find(|line| line.starts_with("model name"));
    let model = model.and_then(|line| line.split_once(": "));
    let model = model.map_or(std::env::consts::ARCH, |line| line.1);
    let cores = std::thread::available_parallelism()?;
    Ok(format!("{cores} cores ({model})"))
}
