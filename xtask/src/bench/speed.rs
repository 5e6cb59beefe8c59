//! The time and memory of whole fits.

use anyhow::Result;

use super::measure::{Run, geometric_mean, once};
use super::page::{MIB, Section, fixed, rough};
use super::peers::Peers;
use super::plot::{Axis, Plot};
use super::setting::{Bench, saving};

/// The seconds that getML has for a fit, and that Featuretools has if those were not enough.
const LIMITS: [u64; 2] = [60, 300];
/// The least that Featuretools has.
const LEAST_LIMIT: u64 = 20;
/// How often a fit is timed on one thread and then on two.
const PAIRS: usize = 7;

fn finished(run: &Run) -> bool {
    run.output["stopped"].is_null()
}

pub(super) fn race(bench: &Bench) -> Result<Option<Section>> {
    let peers = Peers::install()?;
    let mut section = Section::table(
        "Task | relsep (s) | Featuretools (s) | getML (s) | Times faster | By CPU time \
         | relsep (MiB) | Featuretools (MiB) | getML (MiB) | Share of memory",
    );
    let plot = |title| Plot {
        title,
        axis: Axis::Logarithmic,
        tools: ["relsep", "Featuretools", "getML"],
        lines: Vec::new(),
    };
    let mut times = plot("Seconds for a whole fit; lower is better");
    let mut peaks = plot("Peak memory in MiB; lower is better");
    let (mut ratios, mut slower, mut heavier) = (Vec::new(), Vec::new(), Vec::new());
    for task in &bench.tasks {
        let own = bench.fit(task)?;
        let getml = peers.fit("getml", task, LIMITS[0])?;
        // Once Featuretools has taken longer, it is known which peer is the faster.
        let limit = match finished(&getml) {
            true => LEAST_LIMIT.max(getml.wall.ceil() as u64),
            false => LIMITS[1],
        };
        let featuretools = peers.fit("featuretools", task, limit)?;
        let is_getml = getml.wall < featuretools.wall;
        let faster = if is_getml { &getml } else { &featuretools };
        let speed = faster.wall / own.wall;
        let (by_cpu, memory) = (faster.cpu / own.cpu, own.peak / faster.peak);

        let runs = [&own, &featuretools, &getml];
        let over = |run: &Run| if finished(run) { "" } else { "over " };
        let walls = runs.map(|run| format!("{}{}", over(run), rough(run.wall)));
        let sizes = runs.map(|run| format!("{}{:.0}", over(run), run.peak / MIB));
        let gains = [speed, by_cpu].map(rough);
        let cells = [&walls[..], &gains, &sizes, &[fixed(memory, 2)]].concat();
        section.row(&task.name, cells);

        let line = |figure: fn(&Run) -> f64| {
            let figures = runs.map(|run| finished(run).then(|| figure(run)));
            (task.name.clone(), figures)
        };
        times.lines.push(line(|run| run.wall));
        peaks.lines.push(line(|run| run.peak / MIB));
        ratios.push([speed, by_cpu, memory]);
        slower.extend((speed < 1.0).then(|| task.name.clone()));
        heavier.extend((memory > 1.0 / 3.0).then(|| task.name.clone()));
    }
    let mean = |at: usize| geometric_mean(&Vec::from_iter(ratios.iter().map(|r| r[at])));
    let (blanks, gains) = (vec![String::new(); 3], [mean(0), mean(1)].map(rough));
    let cells = [&blanks[..], &gains, &blanks, &[fixed(mean(2), 2)]].concat();
    section.row("**Geometric mean**", cells);
    section.losses(&[
        ("Slower than a peer", slower),
        ("Over a third of the faster peer's memory", heavier),
    ]);
    section.plot("time", &times);
    section.plot("memory", &peaks);
    Ok(Some(section))
}

pub(super) fn threads(bench: &Bench) -> Result<Option<Section>> {
    let mut section =
        Section::table("Task | One thread (s) | Two threads (s) | Times faster | Peak, two (MiB)");
    for task in &bench.tasks {
        let on = |threads: &str| {
            let mut fit = saving(task.command(bench.relsep()?, "fit"))?;
            once(fit.args(["--threads", threads]))
        };
        // In turns, as a shared machine's speed drifts.
        let pairs = (0..PAIRS).map(|_| Ok((on("1")?, on("2")?)));
        let mut pairs = pairs.collect::<Result<Vec<_>>>()?;
        pairs.sort_by(|a, b| (a.0.wall / a.1.wall).total_cmp(&(b.0.wall / b.1.wall)));
        let (one, two) = &pairs[PAIRS / 2];
        let cells = [
            rough(one.wall),
            rough(two.wall),
            fixed(one.wall / two.wall, 2),
            fixed(two.peak / MIB, 0),
        ];
        section.row(&task.name, cells);
    }
    Ok(Some(section))
}
