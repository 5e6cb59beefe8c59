//! `relsep explain`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::{report, workflow};

use crate::args::{DATA, Scoring};
use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Explain {
    /// A saved model
    model: PathBuf,
    #[arg(help = DATA)]
    data: PathBuf,
    /// The entity, as `predict` writes its id; of several cutoffs, the last counts
    #[arg(long, allow_hyphen_values = true)]
    id: String,
    /// The most rows to list for each count or aggregate
    #[arg(long, value_name = "N", default_value_t = 3)]
    rows: usize,
    /// Also list the features that are false
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    scoring: Scoring,
}

impl Explain {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let (model, task) = (workflow::open(&self.model)?, self.scoring.options());
        let found = workflow::explain(&model, &self.data, &task, &self.id, self.rows, &cx.control)?;
        match cx.json {
            true => context::print_json(&found)?,
            false => context::print(&report::explanation(&found, self.all, cx.look))?,
        }
        Ok(Outcome::Answered)
    }
}
