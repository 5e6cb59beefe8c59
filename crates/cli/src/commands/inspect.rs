//! `relsep inspect`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::workflow;

use crate::args::{DATA, Task};
use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Inspect {
    #[arg(help = DATA)]
    data: PathBuf,
    /// Save all that was read or inferred as a schema file, to edit and pass to --schema
    #[arg(short, long, value_name = "relsep.toml")]
    output: Option<PathBuf>,
    #[command(flatten)]
    task: Task,
}

impl Inspect {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let file = context::file(self.output.as_deref());
        let found = workflow::inspect(&self.data, &self.task.options(), file, &cx.control)?;
        cx.show(&found)?;
        match file {
            Some(path) => cx.note(format_args!("\nSaved the schema as {}", path.display())),
            None if self.output.is_some() => context::print(&found.data.schema_file())?,
            None => {}
        }
        Ok(Outcome::Answered)
    }
}
