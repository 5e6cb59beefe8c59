//! What it costs to make examples of raw events, and to steer and watch the card, beside the fit.

use std::process::Command;

use anyhow::Result;

use super::measure::{self, geometric_mean};
use super::page::{Section, fixed, grouped, rough};
use super::setting::Bench;
use crate::shell;
use crate::task::Task;

const RECENT: &str = "count(invoice where kind = 'sale', last 90d) > 0";

/// A database under `forecast/`, a name, and the options of a question.
const QUESTIONS: [(&str, &str, &[&str]); 4] = [
    (
        "retail",
        "churn",
        &[
            "--for",
            "customer",
            "--among",
            RECENT,
            "--predict",
            "count(invoice where kind = 'sale') = 0",
            "--within",
            "60d",
            "--every",
            "1mo",
        ],
    ),
    (
        "retail",
        "units",
        &[
            "--for",
            "customer",
            "--among",
            RECENT,
            "--predict",
            "sum(line.quantity)",
            "--within",
            "60d",
            "--every",
            "1w",
        ],
    ),
    (
        "f1",
        "position",
        &[
            "--for",
            "driver",
            "--predict",
            "mean(result.position_order)",
            "--within",
            "60d",
        ],
    ),
    (
        "hadoop",
        "fixed",
        &[
            "--at",
            "issue.time",
            "--predict",
            "count(resolution where outcome = 'Fixed') > 0",
            "--within",
            "30d",
        ],
    ),
];

pub(super) fn against_the_fit(bench: &Bench) -> Result<Option<Section>> {
    let Ok(databases) = Task::find(&bench.data("forecast"), &[]) else {
        return Ok(None);
    };
    let mut section = Section::table(
        "Question | Examples | `examples` (s) | `fit --examples` (s) | Share of the fit",
    );
    let (file, mut shares, mut dearer) = (
        shell::scratch("questions")?.join("examples.csv"),
        Vec::new(),
        Vec::new(),
    );
    for (database, name, question) in QUESTIONS {
        let Some(database) = databases.iter().find(|it| it.name == database) else {
            continue;
        };
        let mut examples = database.command(bench.relsep()?, "examples");
        examples.args(question).arg("-o").arg(&file);
        let made = measure::median(|| measure::once(&mut examples))?;
        let mut fit = database.command(bench.relsep()?, "fit");
        fit.arg("--examples").arg(&file);
        let fit = measure::median(|| measure::once(&mut fit))?;
        let (name, share) = (format!("{}/{name}", database.name), made.cpu / fit.cpu);
        section.row(
            &name,
            [
                grouped(made.output["rows"].as_u64().unwrap_or(0)),
                rough(made.cpu),
                rough(fit.cpu),
                fixed(share, 2),
            ],
        );
        shares.push(share);
        dearer.extend((share >= 1.0).then_some(name));
    }
    let none = String::new;
    section.row(
        "**Geometric mean**",
        [none(), none(), none(), fixed(geometric_mean(&shares), 2)],
    );
    section.losses(&[("Dearer than the fit", dearer)]);
    Ok(Some(section))
}

/// `refit` beside the fit that made its model, and `evaluate` beside `predict` on the same examples.
pub(super) fn steering(bench: &Bench) -> Result<Option<Section>> {
    let Ok(databases) = Task::find(&bench.data("forecast"), &[]) else {
        return Ok(None);
    };
    let mut section = Section::table(
        "Question | `fit` (s) | `refit --drop 1` (s) | Share of the fit | `predict` (s) | `evaluate` (s) | Times `predict`",
    );
    let (folder, mut ratios) = (shell::scratch("steering")?, Vec::new());
    let [model, file, scores] =
        ["model.json", "examples.csv", "scores.csv"].map(|name| folder.join(name));
    for (database, name, question) in QUESTIONS {
        let Some(database) = databases.iter().find(|it| it.name == database) else {
            continue;
        };
        let (relsep, cpu) = (bench.relsep()?, |command: &mut Command| {
            measure::median(|| measure::once(command)).map(|run| run.cpu)
        });
        measure::once(
            database
                .command(relsep, "examples")
                .args(question)
                .arg("-o")
                .arg(&file),
        )?;
        let fit = cpu(database
            .command(relsep, "fit")
            .args(question)
            .arg("-o")
            .arg(&model))?;
        let saved = |verb: &str| {
            let mut command = Command::new(relsep);
            command
                .args([verb, "--json", "--quiet"])
                .arg(&model)
                .arg(database.tables());
            command
        };
        let refit = cpu(saved("refit").arg("--drop=1"))?;
        let predict = cpu(saved("predict")
            .arg("--examples")
            .arg(&file)
            .arg("-o")
            .arg(&scores))?;
        let evaluate = cpu(saved("evaluate").arg("--examples").arg(&file))?;
        let cells = [
            rough(fit),
            rough(refit),
            fixed(refit / fit, 2),
            rough(predict),
            rough(evaluate),
            fixed(evaluate / predict, 2),
        ];
        section.row(&format!("{}/{name}", database.name), cells);
        ratios.push([refit / fit, evaluate / predict]);
    }
    let [refit, evaluate] = [0, 1].map(|at| {
        fixed(
            geometric_mean(&Vec::from_iter(ratios.iter().map(|it| it[at]))),
            2,
        )
    });
    let none = String::new;
    section.row(
        "**Geometric mean**",
        [none(), none(), refit, none(), none(), evaluate],
    );
    Ok(Some(section))
}
