//! `relsep evaluate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::{report, workflow};

use crate::args::{DATA, Task};
use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Evaluate {
    /// A saved model
    model: PathBuf,
    #[arg(help = DATA)]
    data: PathBuf,
    /// Write a report with the card, charts and drift, as one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Give the drift alone, of the entities at this cutoff
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    as_of: Option<String>,
    #[command(flatten)]
    task: Task,
}

impl Evaluate {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let (model, mut task) = (workflow::open(&self.model)?, self.task.options());
        self.task
            .inputs(&self.data)
            .and([&self.model])
            .check(&self.report)?;
        task.as_of = self.as_of;
        let evaluation = workflow::evaluate(&model, &self.data, &task, &cx.control)?;
        cx.show(&evaluation)?;
        if let Some(path) = &self.report {
            let page = report::evaluation_html(&evaluation)?;
            context::write(Some(path), |out| out.write_all(page.as_bytes()))?;
            cx.note(format_args!("\nWrote the report to {}", path.display()));
        }
        Ok(Outcome::Answered)
    }
}
