//! `relsep pack`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::{report, workflow};
use serde_json::json;

use crate::args::{DATA, Sampling, Task};
use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Pack {
    #[arg(help = DATA)]
    data: PathBuf,
    /// Where to save the snapshot
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    task: Task,
}

impl Pack {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let task = self.task.sampled(&self.sampling);
        let data = workflow::pack(&self.data, &task, &self.output, &cx.control)?;
        let (summary, path) = (report::summary(&data, cx.look), self.output.display());
        cx.note(format_args!("{summary}\nSaved the snapshot as {path}"));
        if cx.json {
            let (elements, examples) = (
                data.database().size(),
                data.examples().map_or(0, |all| all.len()),
            );
            context::print_json(&json!({ "elements": elements, "examples": examples }))?;
        }
        Ok(Outcome::Answered)
    }
}
