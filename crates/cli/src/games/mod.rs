//! The logic FOCN(P) and its learner.

mod eval;
mod formula;
mod learn;
mod parameters;
mod predict;

use std::fmt::Display;

use anyhow::{Result, ensure};
use clap::Subcommand;
use relsep::io::Dataset;
use relsep::{Database, Element, Examples, LocalAccess};
use serde_json::Value;

use crate::context::Context;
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
        data.database().schema().cutoff.is_none(),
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

/// Prints a verdict with its reason, or as JSON with further `fields`.
fn conclude(
    cx: &Context,
    verdict: &str,
    reason: impl Display,
    mut fields: Value,
) -> Result<Outcome> {
    if cx.json {
        fields["verdict"] = verdict.into();
        if verdict != "yes" {
            fields["reason"] = reason.to_string().into();
        }
        output::print_json(&fields)?;
    } else {
        output::print(format_args!("{verdict}: {reason}"))?;
    }
    Ok(if verdict == "unknown" {
        Outcome::Unknown
    } else {
        Outcome::Answered
    })
}
