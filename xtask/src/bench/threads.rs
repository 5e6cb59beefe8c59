//! Whole fits on one thread and on two.

use anyhow::Result;

use super::measure::once;
use super::page::{MIB, Section, fixed, rough};
use super::setting::{Bench, saving};

/// How often a fit is timed on one thread and then on two.
const PAIRS: usize = 7;

pub(super) fn one_and_two(bench: &Bench) -> Result<Option<Section>> {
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
