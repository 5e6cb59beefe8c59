//! `relsep focn eval`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::Args;
use relsep::workflow::focn;

use crate::args::{DATA, Task, formula};
use crate::context::{Context, Outcome};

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
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        self.task.inputs(&self.data).check(&self.output)?;
        let formula = formula::read(&self.formula)?;
        let set: Option<Vec<_>> = self.set.iter().map(|it| it.split_once('=')).collect();
        let set = set.context("write --set as VARIABLE=VALUE")?;
        let answers = focn::eval(&self.data, &self.task.options(), formula, &set, &cx.control)?;
        cx.deliver(&answers, self.output.as_deref())?;
        Ok(Outcome::Answered)
    }
}
