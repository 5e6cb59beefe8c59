//! The logic FOCN(P) and its learner.

use anyhow::Result;
use clap::Subcommand;

use crate::Outcome;
use crate::context::Context;

#[derive(Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self, _cx: &Context) -> Result<Outcome> {
        match self {}
    }
}
