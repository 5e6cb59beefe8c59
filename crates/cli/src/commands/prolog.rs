//! `relsep prolog`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::workflow::{self, Inputs};
use serde_json::json;

use crate::context::{self, Context, Outcome};

#[derive(Args)]
pub(crate) struct Prolog {
    /// A saved model of facts
    model: PathBuf,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Prolog {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        let path = self.output.as_deref();
        Inputs::default().and([&self.model]).check(path)?;
        let program = workflow::open(&self.model)?.prolog()?;
        if path.is_some() || !cx.json {
            context::write(path, |out| out.write_all(program.as_bytes()))?;
        }
        if cx.json {
            context::print_json(&json!({ "prolog": program }))?;
        }
        Ok(Outcome::Answered)
    }
}
