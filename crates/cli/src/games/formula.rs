//! A formula as an argument, and the values of its variables as text.

use std::io;

use anyhow::{Context as _, Result};
use relsep::Database;
use relsep::logic::{self, Formula, Range};

use super::{name, qualified};
use crate::context::Context;

pub(super) const HELP: &str =
    "A formula such as '#(y).E(x,y) >= 3', or - to read it from standard input";

pub(super) fn read(argument: &str) -> Result<Formula> {
    let text = match argument {
        "-" => io::read_to_string(io::stdin()).context("cannot read the formula")?,
        text => text.into(),
    };
    text.parse().context("cannot read the formula")
}

/// A relation that the data lacks is empty, which is more often a slip than meant.
pub(super) fn warn_of_unknown_relations(cx: &Context, formula: &Formula, db: &Database) {
    for (name, arity) in formula.relations() {
        if db.relation(name, arity).is_none() && (arity > 1 || db.sort(name).is_none()) {
            let tables = db.sorts().iter().filter(|sort| !sort.name().is_empty());
            let tables = tables.map(|sort| format!("{}/1", sort.name()));
            let relations = db.relations().iter();
            let relations = relations.map(|it| format!("{}/{}", it.name(), it.arity()));
            let known = tables.chain(relations).take(30);
            let known = Vec::from_iter(known).join(", ");
            cx.warn(format_args!(
                "the data has no relation {name}/{arity}, so it is empty; the relations are {known}"
            ));
        }
    }
}

pub(super) fn spelled(db: &Database, range: Range, value: u32) -> String {
    match range {
        Range::Numbers => value.to_string(),
        Range::Elements => {
            let (table, id) = name(db, value);
            qualified(table, &id)
        }
    }
}

/// Keeps running out of budget apart from bad input.
pub(super) fn failure(error: logic::Error) -> anyhow::Error {
    match error {
        logic::Error::Stopped(stop) => stop.into(),
        other => other.into(),
    }
}
