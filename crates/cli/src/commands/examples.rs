//! `relsep examples`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::{report, workflow};

use crate::args::{DATA, Sampling, Task};
use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Examples {
    #[arg(help = DATA)]
    data: PathBuf,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    task: Task,
}

impl Examples {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let path = context::file(self.output.as_deref());
        self.task.inputs(&self.data).check(path)?;
        let made = workflow::examples(&self.data, &self.task.sampled(&self.sampling), &cx.control)?;
        cx.note(report::task(&made.data, &made.examples, cx.look));
        cx.deliver(&made, path)?;
        if let Some(path) = path.filter(|_| !cx.json) {
            cx.note(format_args!(
                "Wrote {} to {}",
                report::counted(made.examples.len(), "example"),
                path.display()
            ));
        }
        Ok(Outcome::Answered)
    }
}
