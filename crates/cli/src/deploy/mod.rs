//! Commands that put a model to use.

mod evidence;
mod explain;
pub(crate) mod report;
mod sql;

use anyhow::Result;
use clap::Subcommand;

use crate::Outcome;
use crate::context::Context;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show which features are true of one entity, and the rows that make them so
    #[command(after_help = explain::EXAMPLES)]
    Explain(explain::Explain),
    /// Write a model as one SELECT of id, prediction and score
    #[command(after_help = sql::EXAMPLES)]
    Sql(sql::Sql),
}

impl Command {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        match self {
            Self::Explain(explain) => explain.run(cx),
            Self::Sql(sql) => sql.run(cx),
        }?;
        Ok(Outcome::Answered)
    }
}
