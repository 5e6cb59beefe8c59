//! The exact commands on real data.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use super::page::{MIB, Section, fixed, rough};
use super::setting::Bench;
use super::{measure, quality};
use crate::shell;
use crate::task::Task;

/// A folder under `DATA`, a command and its options.
const QUESTIONS: [[&str; 3]; 13] = [
    ["ilp/trains1", "separate", "-l cq:5"],
    ["ilp/trains1", "separate", "-l cq:2"],
    ["ilp/trains1", "qbe", "-l cq"],
    ["ilp/zendo1", "separate", "-l cq:5"],
    ["ilp/zendo1", "qbe", "-l cq"],
    ["ilp/trains3", "separate", "-l cq:6 --min-dimension"],
    ["ilp/trains3", "separate", "-l cq --dimension 3"],
    ["ilp/iggp-buttons-next", "separate", "-l cq:5 --constants"],
    ["ilp/imdb3", "separate", "-l cq:4 --min-dimension"],
    ["ilp/imdb3", "qbe", "-l cq"],
    ["nci1", "separate", "-l ghw:1 --min-errors"],
    ["nci1", "separate", "-l fo --min-errors"],
    ["cora", "separate", "-l ghw:1 --positive Theory"],
];
/// The tasks whose examples have a small component each, where the games are quick.
const CLASSIFIED: [&str; 2] = ["mutagenesis", "nci1"];

pub(super) fn questions(bench: &Bench) -> Result<Option<Section>> {
    let mut section = Section::table(
        "Command | Verdict | Fewest atoms, features or errors | Processor time (s) | Peak (MiB)",
    );
    let mut questions = Vec::from(QUESTIONS);
    questions.retain(|[folder, ..]| bench.data(folder).is_dir());
    for [folder, verb, options] in &questions {
        let task = Task::new(bench.data(folder));
        let mut command = Command::new(bench.relsep()?);
        match task.tables().is_dir() {
            true => command = task.command(bench.relsep()?, verb),
            false => _ = command.args([verb, "--quiet", "--json"]).arg(&task.folder),
        }
        command.args(options.split(' '));
        let run = measure::median(|| measure::once(&mut command))?;
        let fewest = ["/least_atoms", "/dimension", "/errors"].map(|field| run.figure(field));
        let cells = [
            run.output["verdict"].as_str().unwrap_or_default().into(),
            fixed(fewest.into_iter().flatten().next(), 0),
            rough(run.cpu),
            fixed(run.peak / MIB, 0),
        ];
        section.row(&format!("`{verb} {} {options}`", task.name), cells);
    }
    Ok((!questions.is_empty()).then_some(section))
}

/// The held-out accuracy of `classify` with GHW(1), pooled over a task's folds.
pub(super) fn classify(bench: &Bench) -> Result<Option<Section>> {
    let mut section = Section::table("Task | Held-out accuracy | Processor time for a fold (s)");
    let is_chosen = |task: &&Task| CLASSIFIED.contains(&task.name.as_str());
    let tasks: Vec<_> = bench.tasks.iter().filter(is_chosen).collect();
    for task in &tasks {
        let (table, at) = quality::target(bench, task)?;
        let mut folds = csv::Reader::from_path(task.folder.join("folds.csv"))?;
        let folds: HashMap<String, String> = folds.deserialize().collect::<Result<_, _>>()?;
        let mut rows = csv::Reader::from_path(task.tables().join(format!("{table}.csv")))?;
        let header = format!("{table}.{},label\n", &rows.headers()?[0]);
        let mut labels = HashMap::new();
        for row in rows.records() {
            let row = row?;
            labels.insert(row[0].to_owned(), row[at].to_owned());
        }
        let (scratch, mut right, mut seconds) = (shell::scratch("classify")?, 0, Vec::new());
        for fold in BTreeSet::from_iter(folds.values()) {
            let mut command = task.command(bench.relsep()?, "classify");
            command
                .arg(task.tables())
                .args(["-l", "ghw:1", "--error", "0.5"]);
            for (option, is_test) in [("examples", false), ("eval-examples", true)] {
                let side = labels
                    .iter()
                    .filter(|(id, _)| (folds.get(*id) == Some(fold)) == is_test);
                let lines = BTreeSet::from_iter(side.map(|(id, label)| format!("{id},{label}\n")));
                fs::write(
                    scratch.join(option),
                    header.clone() + &String::from_iter(lines),
                )?;
                command.arg(format!("--{option}")).arg(scratch.join(option));
            }
            let run = measure::once(&mut command)?;
            for row in run.output["predictions"]
                .as_array()
                .context("no predictions")?
            {
                let label = row["id"].as_str().and_then(|id| labels.get(id));
                right += usize::from(label.is_some_and(|label| row["prediction"] == **label));
            }
            seconds.push(run.cpu);
        }
        let accuracy = fixed(right as f64 / labels.len() as f64, 3);
        section.row(&task.name, [accuracy, rough(measure::mean(seconds))]);
    }
    Ok((!tasks.is_empty()).then_some(section))
}
