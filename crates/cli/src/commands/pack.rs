//! `relsep pack`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::inspect;
use crate::args::{DATA, Sampling, Task};
use crate::context::Context;
use crate::output;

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
    pub(super) fn run(self, cx: &Context) -> Result<()> {
        let inputs: Vec<_> = self.task.files().chain([&*self.data]).collect();
        output::check_apart(Some(&self.output), &inputs)?;
        let data = relsep::io::pack(&self.data, &self.task.sampled(&self.sampling), &self.output)?;
        data.warnings().iter().for_each(|text| cx.warn(text));
        let summary = inspect::summary(&data);
        cx.note(format_args!(
            "{summary}\nSaved the snapshot as {}",
            self.output.display()
        ));
        if cx.json {
            let examples = data.examples().map_or(0, |examples| examples.len());
            output::print_json(
                &json!({ "elements": data.database().size(), "examples": examples }),
            )?;
        }
        Ok(())
    }
}
