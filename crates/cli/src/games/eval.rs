//! `relsep focn eval`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use relsep::Database;
use relsep::io::csv_field;
use relsep::logic::{Evaluator, Parameter, Predicates, Range};
use serde_json::{Value, json};

use super::formula::{self, failure, spelled};
use crate::args::{DATA, Task};
use crate::context::Context;
use crate::{Outcome, output};

/// The most values in all answers together, which are held in order to be sorted.
const MAX_VALUES: usize = 1 << 25;

#[derive(Args)]
pub(crate) struct Eval {
    #[arg(help = DATA)]
    data: PathBuf,
    #[arg(help = formula::HELP, allow_hyphen_values = true)]
    formula: String,
    /// Give a free variable a value: a number, a constant, or a row as TABLE:ID
    #[arg(long, value_name = "VARIABLE=VALUE")]
    set: Vec<String>,
    /// Write the answers to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    task: Task,
}

impl Eval {
    pub(super) fn run(self, cx: &Context) -> Result<Outcome> {
        let path = self.output.as_deref();
        let inputs: Vec<_> = self.task.files().chain([&*self.data]).collect();
        output::check_apart(path, &inputs)?;
        let formula = formula::read(&self.formula)?;
        let data = cx.load(&self.data, &self.task.options())?;
        let db = super::timeless(&data)?;
        formula::warn_of_unknown_relations(cx, &formula, db);

        let (mut free, mut given, mut values) = (formula.free_variables()?, Vec::new(), Vec::new());
        for setting in &self.set {
            let (variable, value) = setting
                .split_once('=')
                .context("write --set as VARIABLE=VALUE")?;
            let at = free.iter().position(|(name, _)| name == variable.trim());
            let (variable, range) = free.remove(
                at.with_context(|| format!("{variable} is no free variable, or is set twice"))?,
            );
            values.push(value_of(db, range, value.trim())?);
            given.push(variable);
        }
        let (budget, mut found, mut count) = (cx.time_limit(), Vec::new(), 0);
        let mut evaluator = Evaluator::new(&formula, &given, db, &Predicates::default(), &budget)
            .map_err(failure)?;
        let collect = |answer: &[u32]| {
            found.extend_from_slice(answer);
            count += 1;
            if found.len() > MAX_VALUES {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        evaluator.answers(&values, collect).map_err(failure)?;
        ensure!(
            found.len() <= MAX_VALUES,
            "the answers have more than {MAX_VALUES} values, which is the limit; quantify or --set a variable"
        );
        let mut answers: Vec<_> = found.chunks(free.len().max(1)).collect();
        answers.sort_unstable();
        let row = |answer: &&[u32]| {
            Vec::from_iter(
                free.iter()
                    .zip(*answer)
                    .map(|((_, range), &value)| spelled(db, *range, value)),
            )
        };
        let variables: Vec<_> = free.iter().map(|(name, _)| name.clone()).collect();

        if path.is_some() || !cx.json {
            output::write(path, |out| {
                if free.is_empty() {
                    return writeln!(out, "{}", count > 0);
                }
                let mut lines = [variables.clone()]
                    .into_iter()
                    .chain(answers.iter().map(row));
                lines.try_for_each(|line| {
                    writeln!(
                        out,
                        "{}",
                        Vec::from_iter(line.iter().map(|it| csv_field(it))).join(",")
                    )
                })
            })?;
        }
        if cx.json {
            let (rank, width) = formula.rank_and_width()?;
            let mut result = json!({ "formula": formula, "rank": rank, "width": width, "variables": variables, "holds": count > 0, "rows": answers.len() });
            if path.is_none() {
                result["answers"] = answers.iter().map(row).collect::<Value>();
            }
            output::print_json(&result)?;
        }
        Ok(Outcome::Answered)
    }
}

fn value_of(db: &Database, range: Range, text: &str) -> Result<u32> {
    if range == Range::Numbers {
        return text
            .parse()
            .with_context(|| format!("{text:?} is not a whole number from 0 to {}", u32::MAX));
    }
    let rows = text
        .match_indices(':')
        .map(|(at, _)| (&text[..at], &text[at + 1..]));
    let found = rows
        .chain([("", text)])
        .find_map(|(table, id)| Parameter::new("", table, id).find(db).ok());
    let hint = if db.schema().is_facts() {
        ""
    } else {
        "; write a row as TABLE:ID"
    };
    found.with_context(|| format!("the data has no element {text:?}{hint}"))
}
