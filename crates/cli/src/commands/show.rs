//! `relsep show`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use relsep::workflow;

use crate::context::{Context, Outcome};

#[derive(Args)]
pub(crate) struct Show {
    /// A saved model
    model: PathBuf,
}

impl Show {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        cx.show(&workflow::open(&self.model)?)?;
        Ok(Outcome::Answered)
    }
}
