//! Exact questions, and their certificates.

mod classify;
mod closure;
mod qbe;
mod render;
mod separate;
mod setting;
mod told;
mod verify;

use anyhow::Result;
use clap::Subcommand;

use crate::Outcome;
use crate::context::Context;

pub(crate) use render::{headline, unfinished};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Decide whether any classifier over a class of queries separates the labels
    Separate(separate::Separate),
    /// Label new data by a classifier that separates the training data
    Classify(classify::Classify),
    /// Find the smallest query that selects the positive examples and no negative one
    Qbe(qbe::Qbe),
    /// Check a certificate from `separate` or `qbe` against the data
    Verify(verify::Verify),
}

impl Command {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        match self {
            Self::Separate(command) => command.run(cx),
            Self::Classify(command) => command.run(cx),
            Self::Qbe(command) => command.run(cx),
            Self::Verify(command) => command.run(cx),
        }
    }
}
