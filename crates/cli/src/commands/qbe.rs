//! `relsep qbe`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::workflow::exact;

use super::findings::Outputs;
use crate::args::{DATA, Features, Limits, Task};
use crate::context::{Context, Outcome};

#[derive(Args)]
pub(crate) struct Qbe {
    #[arg(help = DATA)]
    data: PathBuf,
    #[command(flatten)]
    features: Features,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    task: Task,
}

impl Qbe {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let mut options = self.features.options(Limits::default());
        (self.outputs).prepare(&self.task.inputs(&self.data), &mut options)?;
        let found = exact::qbe(&self.data, &self.task.options(), &options, &cx.control)?;
        self.outputs.save(cx, found.findings())?;
        cx.show(&found)?;
        Ok(Outcome::of(&found.verdict))
    }
}
