//! `relsep focn`.

mod eval;
mod learn;
mod parameters;

use anyhow::Result;
use clap::Subcommand;

use crate::context::{Context, Outcome};

#[derive(Subcommand)]
pub(crate) enum Focn {
    /// Learn a formula that fits the examples, looking only at what is near them
    Learn(learn::Learn),
    /// Print whether a sentence is true, or the values that make a formula true
    Eval(eval::Eval),
    /// Find the elements and numbers that make a given formula fit the examples
    Parameters(parameters::Parameters),
}

impl Focn {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        match self {
            Self::Learn(command) => command.run(cx),
            Self::Eval(command) => command.run(cx),
            Self::Parameters(command) => command.run(cx),
        }
    }
}
