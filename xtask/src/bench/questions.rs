//! What it costs to make examples of raw events, beside the fit that learns from them.

use anyhow::Result;

use super::Bench;
use super::measure::{self, geometric_mean};
use super::page::{Section, fixed, grouped, rough};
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
