//! Cross-validated scores on each task's own folds.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::measure::{self, Run, mean};
use super::page::{Section, fixed, grouped};
use super::peers::{self, Baseline, Peers};
use super::plot::{Axis, Plot};
use super::setting::Bench;
use crate::shell;
use crate::task::Task;

/// The tasks that are also fitted with a larger scorecard.
const LARGER: [&str; 4] = ["financial", "hepatitis", "mutagenesis", "nci1"];

/// What a task is judged by: AUC, or accuracy with more than two classes.
fn score(cv: &Run) -> (&'static str, Option<f64>) {
    match cv.figure("/auc") {
        Some(auc) => ("auc", Some(auc)),
        None => ("accuracy", cv.figure("/accuracy")),
    }
}

fn title(task: &Task, measure: &str) -> String {
    format!("{}{}", task.name, if measure == "auc" { "" } else { " *" })
}

pub(super) fn against_peers(bench: &Bench) -> Result<Option<Section>> {
    let file = bench.given.baselines.clone();
    let file = file.unwrap_or(peers::file("baselines.csv"));
    if bench.given.rescore_peers {
        Peers::install()?.score(&bench.tasks, &file)?;
    }
    let baselines = Baseline::read(&file)?;
    let mut section = Section::table(
        "Task | Examples | relsep | Best peer, 20 inputs | Best peer, LightGBM | Its inputs \
         | relsep's accuracy | Lines | Words",
    );
    let mut plot = Plot {
        title: "Held-out AUC, or accuracy (*); higher is better",
        axis: Axis::Score,
        tools: ["relsep", "Best peer, 20 inputs", "Best peer, LightGBM"],
        lines: Vec::new(),
    };
    let mut binary = Vec::new();
    for task in &bench.tasks {
        let cv = measure::once(&mut task.command(bench.relsep()?, "cv"))?;
        let (measure, own) = score(&cv);
        let best = |model: &str| {
            let rows = baselines.iter();
            let rows = rows.filter(|row| row.text("task") == task.name);
            let rows = rows.filter(|row| row.text("model") == model);
            let scored = rows.filter_map(|row| Some((row.figure(measure)?, row)));
            scored.max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let (small, boosted) = (best("l1-20"), best("lightgbm"));
        let scores = [own, small.map(|b| b.0), boosted.map(|b| b.0)];
        let examples = grouped(cv.output["examples"].as_u64().unwrap_or(0));
        let rest = [
            fixed(boosted.and_then(|b| b.1.figure("features_used")), 0),
            fixed(cv.figure("/accuracy"), 3),
            fixed(cv.figure("/lines"), 1),
            fixed(bench.fit(task)?.words().iter().sum::<f64>(), 0),
        ];
        let cells = [examples].into_iter().chain(scores.map(|s| fixed(s, 3)));
        section.row(&title(task, measure), cells.chain(rest));
        plot.lines.push((title(task, measure), scores));
        binary.extend((measure == "auc").then_some(scores));
    }
    let means = [0, 1, 2].map(|tool| {
        let all: Option<Vec<f64>> = binary.iter().map(|scores| scores[tool]).collect();
        fixed(all.and_then(mean), 3)
    });
    let name = format!("**Mean AUC of {}**", binary.len());
    let mut cells = vec![String::new(); 8];
    cells[1..4].clone_from_slice(&means);
    section.row(&name, cells);

    let behind = |peer: usize| {
        let loss = |(name, scores): &(String, [Option<f64>; 3])| {
            // Of the figures as they are shown, so that a reader gets the same.
            let gap = ((1e3 * scores[peer]?).round() - (1e3 * scores[0]?).round()) / 1e3;
            (gap > 0.0).then(|| format!("{} by {gap:.3}", name.trim_end_matches(" *")))
        };
        plot.lines.iter().filter_map(loss).collect()
    };
    section.losses(&[
        ("Behind the best peer with 20 inputs", behind(1)),
        ("Behind the best peer with LightGBM", behind(2)),
    ]);
    section.paragraph(match bench.given.rescore_peers {
        true => "The peers' scores are from the same run.",
        false => "The peers' scores are from another run, on the same folds.",
    });
    section.plot("quality", &plot);
    Ok(Some(section))
}

pub(super) fn larger(bench: &Bench) -> Result<Option<Section>> {
    let mut section = Section::table("Task | AUC | Accuracy | Lines | Features");
    let mut tasks = bench
        .tasks
        .iter()
        .filter(|task| LARGER.contains(&&*task.name))
        .peekable();
    let is_any = tasks.peek().is_some();
    for task in tasks {
        let cv = measure::once(
            task.command(bench.relsep()?, "cv")
                .arg("--max-features=100"),
        )?;
        let figures = [
            ("/auc", 3),
            ("/accuracy", 3),
            ("/lines", 1),
            ("/features", 1),
        ];
        section.row(
            &task.name,
            figures.map(|(name, digits)| fixed(cv.figure(name), digits)),
        );
    }
    Ok(is_any.then_some(section))
}

/// The rows that the tests of planted rules print, as those alone have the generators.
pub(super) fn planted(_: &Bench) -> Result<Option<Section>> {
    let mut tests = shell::cargo(&["test", "--package", "relsep-scorecard", "--lib"]);
    let (printed, _) = measure::output(tests.args(["planted", "--", "--show-output"]))?;
    let mut section =
        Section::table("Rule | Examples | Flipped | Agreement | Probability error | Lines");
    let mut rows = Vec::from_iter(
        printed
            .split_inclusive('\n')
            .filter(|l| l.starts_with("| ")),
    );
    rows.sort_unstable();
    section.text.extend(rows);
    Ok(Some(section))
}

pub(super) fn shuffled(bench: &Bench) -> Result<Option<Section>> {
    let mut section = Section::table("Task | AUC | Accuracy | Largest class | Lines");
    for task in &bench.tasks {
        let copy = task.copy_to(shell::scratch("shuffled")?)?;
        let largest = shuffle_labels(bench, task, &copy)?;
        let cv = measure::once(&mut copy.command(bench.relsep()?, "cv"))?;
        let cells = [
            fixed(cv.figure("/auc"), 3),
            fixed(cv.figure("/accuracy"), 3),
            fixed(largest, 3),
            fixed(cv.figure("/lines"), 1),
        ];
        section.row(&task.name, cells);
    }
    Ok(Some(section))
}

/// The table that holds the labels of a task, and their column in its CSV file.
pub(super) fn target(bench: &Bench, task: &Task) -> Result<(String, usize)> {
    let schema = measure::once(&mut task.command(bench.relsep()?, "inspect"))?.output;
    let target = schema["target"].as_str().and_then(|t| t.split_once('.'));
    let (table, column) = target.context("the task has no target")?;
    let mut rows = csv::Reader::from_path(task.tables().join(format!("{table}.csv")))?;
    let at = rows.headers()?.iter().position(|name| name == column);
    let at = at.with_context(|| format!("{table} has no column {column}"))?;
    Ok((table.into(), at))
}

/// Deals the labels of `task` at random to the rows of `copy`. Returns the commonest one's share.
fn shuffle_labels(bench: &Bench, task: &Task, copy: &Task) -> Result<f64> {
    let (table, at) = target(bench, task)?;
    let file = format!("{table}.csv");
    let open = || csv::Reader::from_path(task.tables().join(&file));
    let header = open()?.headers()?.clone();

    let mut left: BTreeMap<String, usize> = BTreeMap::new();
    for row in open()?.records() {
        *left.entry(row?[at].into()).or_default() += 1;
    }
    let total: usize = left.values().sum();
    let largest = left.values().copied().max().unwrap_or(0);

    let mut rng = fastrand::Rng::with_seed(1);
    let mut out = csv::Writer::from_path(copy.tables().join(&file))?;
    out.write_record(&header)?;
    for (done, row) in open()?.records().enumerate() {
        let (row, drawn, mut passed) = (row?, rng.usize(..total - done), 0);
        let label = left.iter_mut().find(|(_, count)| {
            passed += **count;
            drawn < passed
        });
        let (label, count) = label.context("the table changed")?;
        *count -= 1;
        let mut cells: Vec<&str> = row.iter().collect();
        cells[at] = label;
        out.write_record(cells)?;
    }
    out.flush()?;
    Ok(largest as f64 / total as f64)
}
