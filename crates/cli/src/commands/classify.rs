//! `relsep classify`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use relsep::report;
use relsep::workflow::exact;

use crate::args::{DATA, Features, Limits, Task};
use crate::context::{Context, Outcome};

#[derive(Args)]
pub(crate) struct Classify {
    #[arg(help = DATA)]
    train: PathBuf,
    /// The data to label, of the same kind
    eval: PathBuf,
    #[command(flatten)]
    features: Features,
    #[command(flatten)]
    limits: Limits,
    /// A CSV file of what to label in EVAL [default: its entities, or else the --examples]
    #[arg(long, value_name = "FILE")]
    eval_examples: Option<PathBuf>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    task: Task,
}

impl Classify {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let (examples, output) = (self.eval_examples.as_deref(), self.output.as_deref());
        let inputs = self.task.inputs(&self.train).and([&self.eval]);
        inputs.and(examples).check(output)?;
        let (task, options) = (self.task.options(), self.features.options(self.limits));
        let found = exact::classify(
            &self.train,
            &task,
            &options,
            &self.eval,
            examples,
            &cx.control,
        )?;
        if let Some(cause) = report::refusal(&found) {
            bail!(cause);
        }
        if let wrong @ 1.. = found.separation.answer.misclassified.len() {
            let wrong = report::counted(wrong, "training example");
            cx.note(format_args!("The classifier is wrong on {wrong}."));
        }
        cx.deliver(&found, output)?;
        Ok(Outcome::Answered)
    }
}
