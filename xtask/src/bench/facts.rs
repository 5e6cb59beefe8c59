//! The Prolog tasks under `ilp/`, beside what Popper and Aleph did on them.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::page::{Section, fixed, rough};
use super::peers::{self, Baseline};
use super::setting::Bench;
use crate::task::Task;

const PEERS: [&str; 2] = ["popper", "aleph"];
/// The seconds that a fit has, which is about what the peers had.
const LIMIT: &str = "60";

pub(super) fn against_peers(bench: &Bench) -> Result<Option<Section>> {
    let Ok(entries) = fs::read_dir(bench.data("ilp")) else {
        return Ok(None);
    };
    let mut folders: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    folders.retain(|folder| folder.join("exs.pl").is_file());
    folders.sort();

    let baselines = Baseline::read(&peers::file("ilp-baselines.csv"))?;
    let mut section = Section::table(
        "Task | relsep (s) | Popper (s) | Aleph (s) | relsep's accuracy | Popper's | Aleph's \
         | relsep's atoms | Popper's | Aleph's | relsep's features | relsep's validation",
    );
    let [mut slower, mut worse, mut longer] = [const { Vec::new() }; 3];
    for task in folders.into_iter().map(Task::new) {
        let mut fit = Command::new(bench.relsep()?);
        fit.args(["fit", "--quiet", "--json"]).arg(&task.folder);
        fit.args(["--time-limit", LIMIT]);
        let run = bench.time(fit)?;
        let rows = PEERS.map(|peer| {
            let is_it =
                |row: &&Baseline| [row.text("task"), row.text("peer")] == [&task.name, peer];
            baselines.iter().find(is_it)
        });
        let each = |own: Option<f64>, theirs: &dyn Fn(&Baseline) -> Option<f64>| {
            [own, rows[0].and_then(theirs), rows[1].and_then(theirs)]
        };
        let walls = each(Some(run.wall), &|row| row.figure("wall_s"));
        let right = each(run.figure("/train_accuracy"), &|r| {
            r.figure("train_accuracy")
        });
        // Each rule has one head among its literals.
        let body = |row: &Baseline| Some(row.figure("literals")? - row.figure("rules")?);
        let atoms = each(Some(run.atoms().iter().fold(0.0, |a, b| a + b)), &body);

        let mut times = walls.map(rough);
        if !run.output["stopped"].is_null() {
            times[0].insert_str(0, "over ");
        }
        for (time, row) in times[1..].iter_mut().zip(rows) {
            if row.is_some_and(|row| row.text("status") == "timeout") {
                time.insert_str(0, "over ");
            }
        }
        let own = [
            run.atoms().len().to_string(),
            fixed(run.figure("/validation/accuracy"), 3),
        ];
        let figures = [
            times,
            right.map(|x| fixed(x, 3)),
            atoms.map(|x| fixed(x, 0)),
        ];
        section.row(&task.name, [figures.as_flattened(), &own].concat());

        let beaten = |[own, peers @ ..]: [Option<f64>; 3], by: fn(f64, f64) -> bool| {
            let mut pairs = peers.into_iter().filter_map(|peer| peer.zip(own));
            pairs
                .any(|(peer, own)| by(peer, own))
                .then(|| task.name.clone())
        };
        slower.extend(beaten(walls, |peer, own| peer < own));
        worse.extend(beaten(right, |peer, own| peer - own >= 0.0005));
        let as_right = [0, 1, 2].map(|tool| atoms[tool].filter(|_| right[tool] >= right[0]));
        longer.extend(beaten(as_right, |peer, own| peer < own));
    }
    section.losses(&[
        ("Slower than a peer", slower),
        ("Less accurate in training than a peer", worse),
        ("More atoms than a peer that is as accurate", longer),
    ]);
    Ok(Some(section))
}
