//! The logic FOCN(P) and its learner.

mod eval;
mod formula;
mod learn;
mod marked;
mod parameters;
mod predict;

use std::path::Path;

use anyhow::{Result, ensure};
use clap::Subcommand;
use relsep::focn_learner::Unknown;
use relsep::io::{self, Dataset};
use relsep::model::{Model, Predictor};
use relsep::{Budget, Database, Element, Examples, LocalAccess, Schema, Verdict};
use serde_json::{Value, json};

use crate::context::Context;
use crate::exact::{headline, unfinished};
use crate::text::visible;
use crate::{Outcome, output};

pub(crate) use predict::predict_locally;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Learn and evaluate formulas of first-order logic with counting
    #[command(subcommand)]
    Focn(Focn),
}

#[derive(Subcommand)]
pub(crate) enum Focn {
    /// Learn a formula that fits the examples, looking only at what is near them
    Learn(learn::Learn),
    /// Print whether a sentence is true, or the values that make a formula true
    Eval(eval::Eval),
    /// Find the elements and numbers that make a given formula fit the examples
    Parameters(parameters::Parameters),
}

impl Command {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        match self {
            Self::Focn(Focn::Learn(command)) => command.run(cx),
            Self::Focn(Focn::Eval(command)) => command.run(cx),
            Self::Focn(Focn::Parameters(command)) => command.run(cx),
        }
    }
}

/// The database, unless what an entity may see depends on a cutoff.
fn timeless(data: &Dataset) -> Result<&Database> {
    ensure!(
        !data.database().schema().is_timed(),
        "`focn` takes no cutoff: a formula is about one structure, and under a cutoff each entity sees its own"
    );
    Ok(data.database())
}

fn check_two_classes(examples: &Examples) -> Result<()> {
    let classes = examples.classes().len();
    ensure!(
        classes == 2,
        "a formula tells two classes apart, and the labels have {classes}; single one out with --positive"
    );
    Ok(())
}

/// A constant as it is, and a row as `table:id`.
fn qualified(table: &str, id: &str) -> String {
    if table.is_empty() {
        id.into()
    } else {
        format!("{table}:{id}")
    }
}

/// The table and the id of an element.
fn name(db: &Database, element: Element) -> (&str, String) {
    (db.sorts()[db.sort_of(element)].name(), db.id(&[element]))
}

/// As [`Database::id`].
fn id(access: &dyn LocalAccess, tuple: &[Element]) -> String {
    Vec::from_iter(tuple.iter().map(|&element| access.name(element).1)).join("|")
}

/// The budget of a search. Without `--time-limit` it has a few minutes' worth of steps.
fn budget(cx: &Context) -> Budget {
    const DEFAULT_WORK: u64 = 1 << 34;
    match cx.has_time_limit {
        true => cx.budget(),
        false => cx.budget().with_work(DEFAULT_WORK),
    }
}

fn save(cx: &Context, path: Option<&Path>, schema: &Schema, predictor: Predictor) -> Result<()> {
    if let Some(path) = path {
        io::write_json(path, &Model::new(schema, predictor))?;
        cx.note(format_args!("Wrote the model to {}", path.display()));
    }
    Ok(())
}

/// A yes has a sentence and lines that follow it, and a no its reason.
type Answer = Verdict<(String, Vec<String>), String, Unknown>;

/// Prints the answer, or as JSON its verdict with further `fields`.
fn conclude(cx: &Context, answer: &Answer, mut fields: Value) -> Result<Outcome> {
    let (word, sentence, lines) = match answer {
        Verdict::Yes((sentence, lines)) => ("yes", sentence.clone(), &lines[..]),
        Verdict::No(reason) => ("no", reason.clone(), &[][..]),
        Verdict::Unknown(unknown) => {
            let reason = match unknown {
                Unknown::Stopped(stop) => {
                    fields["stopped"] = json!(stop);
                    unfinished(*stop)
                }
                Unknown::Hub {
                    element, degree, ..
                } => {
                    fields["hub"] = json!({ "element": element, "degree": degree });
                    format!("{unknown}. Lower --radius or raise --max-sphere.")
                }
                _ => format!("{unknown}."),
            };
            ("unknown", reason, &[][..])
        }
    };
    if cx.json {
        fields["verdict"] = word.into();
        if word != "yes" {
            fields["reason"] = sentence.into();
        }
        output::print_json(&fields)?;
    } else {
        let lines = lines.iter().map(|line| format!("  {}\n", visible(line)));
        output::print(headline(answer, &visible(&sentence)) + &String::from_iter(lines))?;
    }
    Ok(match answer {
        Verdict::Unknown(_) => Outcome::Unknown,
        _ => Outcome::Answered,
    })
}
