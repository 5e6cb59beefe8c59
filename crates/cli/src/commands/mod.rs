//! The commands of the main job: look at the data, fit a scorecard, and apply it.

mod apply;
mod cv;
mod features;
mod fit;
mod inspect;
mod pack;
mod predict;
mod search;

use anyhow::Result;
use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;

use crate::context::Context;
use crate::{Cli, Outcome, output};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show the keys, joins and column types that are read or inferred, with reasons
    #[command(after_help = "Examples:
  relsep inspect tables/
  relsep inspect shop.sqlite --target customer.churned -o relsep.toml")]
    Inspect(inspect::Inspect),
    /// Learn a scorecard: a few queries, whole-number points and a threshold
    #[command(after_help = "Examples:
  relsep fit tables/ --target customer.churned -o model.json
  relsep fit bank.sqlite --target loan.defaulted --cutoff loan.date --max-features 8
  relsep fit postgresql://me@localhost/shop --schema relsep.toml --sample 20000
  relsep fit trains/ --kinds exists")]
    Fit(fit::Fit),
    /// Cross-validate the whole fit, search included
    #[command(after_help = "Examples:
  relsep cv tables/ --target customer.churned
  relsep cv tables/ --schema relsep.toml --folds-file folds.csv --predictions held_out.csv")]
    Cv(cv::Cv),
    /// Apply a model, and write id,prediction,score,probability as CSV
    #[command(after_help = "Examples:
  relsep predict model.json tables/ -o scores.csv
  relsep predict model.json facts.pl --examples pairs.csv")]
    Predict(predict::Predict),
    /// Write the 0/1 value of each feature for each entity, as CSV or Parquet
    #[command(after_help = "Examples:
  relsep features model.json tables/ -o features.csv
  relsep features model.json tables/ -o features.parquet")]
    Features(features::Features),
    /// Save the data as an indexed snapshot, which every command reads much sooner
    #[command(after_help = "Examples:
  relsep pack tables/ --target customer.churned -o shop.relsep
  relsep pack postgresql://me@localhost/shop --schema relsep.toml --sample 20000 -o sample.relsep
  relsep fit shop.relsep")]
    Pack(pack::Pack),
    /// Print a script that completes relsep's commands and options in a shell
    #[command(
        display_order = 1000,
        after_help = "Examples:
  relsep completions bash > ~/.local/share/bash-completion/completions/relsep
  relsep completions zsh > ~/.zfunc/_relsep
  relsep completions fish > ~/.config/fish/completions/relsep.fish"
    )]
    Completions {
        /// The shell
        shell: Shell,
    },
}

impl Command {
    pub(crate) fn run(self, cx: &Context) -> Result<Outcome> {
        match self {
            Self::Inspect(command) => command.run(cx),
            Self::Fit(command) => command.run(cx),
            Self::Cv(command) => return command.run(cx),
            Self::Predict(command) => command.run(cx),
            Self::Features(command) => command.run(cx),
            Self::Pack(command) => command.run(cx),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "relsep", &mut script);
                output::write(None, |out| out.write_all(&script))
            }
        }
        .map(|()| Outcome::Answered)
    }
}
