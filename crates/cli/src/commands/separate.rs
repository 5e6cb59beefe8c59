//! `relsep separate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::approx_sep::Goal;
use relsep::workflow::exact;

use super::findings::Outputs;
use crate::args::{DATA, Features, Limits, Task};
use crate::context::{Context, Outcome};

#[derive(Args)]
pub(crate) struct Separate {
    #[arg(help = DATA)]
    data: PathBuf,
    #[command(flatten)]
    features: Features,
    #[command(flatten)]
    limits: Limits,
    /// Also find the fewest errors, and the examples that they fall on
    #[arg(long, conflicts_with = "min_dimension")]
    min_errors: bool,
    /// Also find the fewest features
    #[arg(long)]
    min_dimension: bool,
    /// Ask instead whether the definable sets and their complements are closed under intersection
    #[arg(long, conflicts_with_all = ["min_errors", "min_dimension", "dimension", "error", "output", "certificate"])]
    closure_test: bool,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    task: Task,
}

impl Separate {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let (task, mut options) = (self.task.options(), self.features.options(self.limits));
        (self.outputs).prepare(&self.task.inputs(&self.data), &mut options)?;
        if self.closure_test {
            let found = exact::closure(&self.data, &task, &options, &cx.control)?;
            cx.show(&found)?;
            return Ok(Outcome::of(&found.verdict));
        }
        options.goal = match (self.min_errors, self.min_dimension) {
            (true, _) => Goal::FewestErrors,
            (_, true) => Goal::FewestFeatures,
            _ => Goal::Verdict,
        };
        let found = exact::separate(&self.data, &task, &options, &cx.control)?;
        self.outputs.save(cx, found.findings())?;
        cx.show(&found)?;
        Ok(Outcome::unless(found.is_open))
    }
}
