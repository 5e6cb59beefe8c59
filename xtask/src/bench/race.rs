//! The time and memory of whole fits, beside the peers'.

use std::path::PathBuf;

use anyhow::Result;

use super::forecasts::Forecast;
use super::measure::{Run, geometric_mean};
use super::page::{MIB, Section, fixed, rough};
use super::peers::Peers;
use super::plot::{Axis, Plot};
use super::setting::Bench;
use crate::task::Task;

/// The seconds that a peer has for a fit. Khiops has fewer, as no ratio rests on it.
const LIMIT: u64 = 60;
const KHIOPS_LIMIT: u64 = 20;
/// The least that Featuretools has, if getML was quick.
const LEAST_LIMIT: u64 = 5;
/// The times faster, and the share of the memory, that relsep aims at on every task.
const AIMS: (f64, f64) = (8.0, 0.1);

/// The fits of one task: by relsep, Featuretools, getML and Khiops.
struct Heat {
    name: String,
    runs: [Run; 4],
}

impl Heat {
    fn run(
        peers: &Peers,
        name: &str,
        own: Run,
        task: &Task,
        examples: Option<PathBuf>,
    ) -> Result<Self> {
        let fit = |peer, limit| peers.fit(peer, task, examples.as_deref(), limit);
        let getml = fit("getml", LIMIT)?;
        // Once Featuretools has taken longer, it is known which of the two is the faster.
        let limit = (getml.wall.ceil() as u64).clamp(LEAST_LIMIT, LIMIT);
        Ok(Self {
            name: name.into(),
            runs: [
                own,
                fit("featuretools", limit)?,
                getml,
                fit("khiops", KHIOPS_LIMIT)?,
            ],
        })
    }

    /// Against the faster of Featuretools and getML: the times faster, by the clock and by
    /// processor time, and the share of its memory.
    fn ratios(&self) -> [f64; 3] {
        let [own, featuretools, getml, _] = &self.runs;
        let is_getml = getml.wall < featuretools.wall;
        let peer = if is_getml { getml } else { featuretools };
        [
            peer.wall / own.wall,
            peer.cpu / own.cpu,
            own.peak / peer.peak,
        ]
    }

    fn line(&self, figure: fn(&Run) -> f64) -> (String, [Option<f64>; 4]) {
        let figures = self
            .runs
            .each_ref()
            .map(|run| finished(run).then(|| figure(run)));
        (self.name.clone(), figures)
    }
}

fn finished(run: &Run) -> bool {
    run.output["stopped"].is_null()
}

pub(super) fn against_peers(bench: &Bench) -> Result<Option<Section>> {
    let (peers, mut heats) = (Peers::install()?, Vec::new());
    for task in &bench.tasks {
        heats.push(Heat::run(&peers, &task.name, bench.fit(task)?, task, None)?);
    }
    for forecast in Forecast::all(bench)?.iter().filter(|it| !it.is_amount) {
        let (own, past) = (bench.time(forecast.fit(bench)?)?, Some(forecast.past()));
        heats.push(Heat::run(
            &peers,
            &forecast.name,
            own,
            &forecast.database,
            past,
        )?);
    }
    let mut section = table(&heats);
    let missing = |misses: fn([f64; 3]) -> bool| {
        let missed = heats.iter().filter(|heat| misses(heat.ratios()));
        missed.map(|heat| heat.name.clone()).collect()
    };
    section.losses(&[
        (
            "Under eight times as fast",
            missing(|ratios| ratios[0] < AIMS.0),
        ),
        (
            "Over a tenth of the memory",
            missing(|ratios| ratios[2] > AIMS.1),
        ),
    ]);
    let plot = |title, figure: fn(&Run) -> f64| Plot {
        title,
        axis: Axis::Logarithmic,
        tools: ["relsep", "Featuretools", "getML", "Khiops"],
        lines: heats.iter().map(|heat| heat.line(figure)).collect(),
    };
    section.plot(
        "time",
        &plot("Seconds for a whole fit; lower is better", |run| run.wall),
    );
    section.plot(
        "memory",
        &plot("Peak memory in MiB; lower is better", |run| run.peak / MIB),
    );
    Ok(Some(section))
}

fn table(heats: &[Heat]) -> Section {
    let mut section = Section::table(
        "Task | relsep (s) | Featuretools (s) | getML (s) | Khiops (s) | Times faster | By CPU time \
         | relsep (MiB) | Featuretools (MiB) | getML (MiB) | Khiops (MiB) | Share of memory",
    );
    let mut row = |name: &str, walls: [String; 4], sizes: [String; 4], ratios: [Option<f64>; 3]| {
        let gains = [ratios[0], ratios[1]].map(rough);
        section.row(
            name,
            [&walls[..], &gains, &sizes, &[fixed(ratios[2], 2)]].concat(),
        );
    };
    for heat in heats {
        let over = |run: &Run| if finished(run) { "" } else { "over " };
        let runs = heat.runs.each_ref();
        let walls = runs.map(|run| format!("{}{}", over(run), rough(run.wall)));
        let sizes = runs.map(|run| format!("{}{:.0}", over(run), run.peak / MIB));
        row(&heat.name, walls, sizes, heat.ratios().map(Some));
    }
    let mean = |at: usize| geometric_mean(&Vec::from_iter(heats.iter().map(|it| it.ratios()[at])));
    row(
        "**Geometric mean**",
        Default::default(),
        Default::default(),
        [0, 1, 2].map(mean),
    );
    section
}
