//! The exported SQL: its growth on each engine, and on DuckDB beside a hand-written query.

use std::fs;
use std::panic::resume_unwind;
use std::path::Path;
use std::process::Command;
use std::thread;

use anyhow::Result;
use xtask::shop::generate;

use super::measure;
use super::page::{Section, fixed, rough};
use super::setting::Bench;
use crate::engines::{self, ENGINES};
use crate::shell;
use crate::task::Task;

/// The cards for the shop. `engines/cards` has each as a model, and as a hand-written query.
const CARDS: [&str; 2] = ["customers", "orders"];
/// The name of each case of a card, and the rows of its shop.
const SIZES: [(&str, u64); 2] = [("tenth", 50_000), ("whole", 500_000)];
const TITLES: [&str; 4] = ["SQLite", "DuckDB", "PostgreSQL", "Spark"];

pub(super) fn on_engines(bench: &Bench) -> Result<Option<Section>> {
    let (python, folder) = (shell::python("engines")?, shell::scratch("scoring")?);
    let cards = write_cases(bench, &folder)?;
    let mut section = Section::table(
        "Engine and card | A tenth (s) | All rows (s) | Growth | `--typed`, a tenth (s) | All rows (s) | Growth",
    );
    let mut by_hand =
        Section::table("Card | By hand (s) | Default, against that | `--typed`, against that");
    let time = |engine| {
        let mut clock = Command::new(&python);
        clock.arg(shell::root().join("xtask/engines/clock.py"));
        let cases = |card| SIZES.map(|(size, _)| folder.join(format!("{card}-{size}")));
        measure::once(clock.arg(engine).args(cards.iter().flat_map(cases)))
    };
    // Each counts its own processor time, so they need not take turns.
    let runs = thread::scope(|scope| {
        let clocks = ENGINES.map(|engine| scope.spawn(move || time(engine)));
        clocks.map(|clock| clock.join().unwrap_or_else(|it| resume_unwind(it)))
    });
    for ((engine, title), run) in ENGINES.into_iter().zip(TITLES).zip(runs) {
        let run = run?;
        for card in &cards {
            let seconds = |variant: &str| {
                SIZES.map(|(size, _)| run.figure(&format!("/{card}-{size}/{engine}{variant}")))
            };
            let ratio = |over: Option<f64>, under: Option<f64>| Some(over? / under?);
            let ours = ["", "-typed"].map(seconds);
            let cells = |[tenth, whole]: [Option<f64>; 2]| {
                [rough(tenth), rough(whole), fixed(ratio(whole, tenth), 1)]
            };
            section.row(&format!("{title}, `{card}`"), ours.map(cells).concat());
            if let [_, hand @ Some(_)] = seconds("-hand") {
                let [default, typed] = ours.map(|[_, whole]| fixed(ratio(whole, hand), 1));
                by_hand.row(&format!("`{card}`"), [rough(hand), default, typed]);
            }
        }
    }
    section.paragraph("DuckDB on all rows, beside the hand-written query:");
    section.paragraph(by_hand.text.trim_end());
    fs::remove_dir_all(folder)?;
    Ok(Some(section))
}

/// Writes each card's cases into `folder`, and returns the names of the cards.
fn write_cases(bench: &Bench, folder: &Path) -> Result<Vec<&'static str>> {
    let (relsep, stored) = (bench.relsep()?, shell::root().join("xtask/engines/cards"));
    let mut cards = Vec::from(CARDS);
    for card in CARDS {
        let file = |extension| stored.join(card).with_extension(extension);
        for (size, rows) in SIZES {
            let case = Task::new(folder.join(format!("{card}-{size}")));
            generate(&case.folder, rows)?;
            engines::write_case(&case, relsep, &file("json"))?;
            fs::copy(file("sql"), case.folder.join("duckdb-hand.sql"))?;
        }
    }
    if let Some(task) = bench.tasks.iter().find(|task| task.name == "flights") {
        let [tenth, whole] = SIZES.map(|it| task.copy_to(folder.join(format!("flights-{}", it.0))));
        let (tenth, whole) = (tenth?, whole?);
        // The earliest flights have the same airports and airlines, so those hubs grow tenfold.
        let path = tenth.tables().join("flight.csv");
        let text = fs::read_to_string(&path)?;
        let kept = text.split_inclusive('\n').take(text.lines().count() / 10);
        fs::write(&path, String::from_iter(kept))?;
        let model = engines::fit(&whole, relsep)?;
        for case in [tenth, whole] {
            engines::write_case(&case, relsep, &model)?;
        }
        cards.push("flights");
    }
    Ok(cards)
}
