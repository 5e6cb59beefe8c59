//! `relsep verify`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::workflow::exact;

use crate::args::{DATA, Task};
use crate::context::{Context, Outcome};

#[derive(Args)]
pub(crate) struct Verify {
    /// A certificate. It records the task, except for a file of --examples
    certificate: PathBuf,
    #[arg(help = DATA)]
    data: PathBuf,
    #[command(flatten)]
    task: Task,
}

impl Verify {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let found = exact::verify(
            &self.certificate,
            &self.data,
            &self.task.options(),
            &cx.control,
        )?;
        cx.show(&found)?;
        Ok(match found.outcome {
            Ok(report) => Outcome::unless(!report.unchecked.is_empty()),
            Err(_) => Outcome::Rejected,
        })
    }
}
