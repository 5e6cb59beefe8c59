//! The list of commands, with their help.

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::args::Global;
use crate::commands::{
    classify, cv, evaluate, examples, explain, features, fit, focn, inspect, pack, predict, qbe,
    refit, separate, show, sql, verify,
};
use crate::commands::{frontier, prolog, sample};
use crate::context::{self, Context, Outcome};

/// Learns a classifier that a person can read and a database can run, from related tables.
#[derive(Parser)]
#[command(name = "relsep", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) global: Global,
}

const EXAMPLES: &str = "\
Examples:
  relsep inspect tables/                                       see the keys and types it finds
  relsep fit tables/ --target customer.churned -o model.json   learn a scorecard
  relsep predict model.json new_tables/ -o scores.csv          score new data
  relsep sql model.json --dialect postgres                     or score it in the database

Exit status: 0 answered, 1 certificate rejected, 2 bad usage or input, 3 unknown within the budget.";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show the keys, joins and column types that are read or inferred, with reasons
    #[command(after_help = "Examples:
  relsep inspect tables/
  relsep inspect shop.sqlite --target customer.churned -o relsep.toml")]
    Inspect(inspect::Inspect),
    /// Write the examples that a question makes of raw events, as CSV that --examples reads
    #[command(after_help = "Examples:
  relsep examples tables/ --for customer --predict 'count(invoice) = 0' --within 60d
  relsep examples orders.csv --for orders.customer_id --predict 'sum(orders.total)' --within 3mo -o spend.csv")]
    Examples(examples::Examples),
    /// Learn a scorecard: a few lines, whole-number points and a threshold
    #[command(after_help = "Examples:
  relsep fit tables/ --target customer.churned -o model.json
  relsep fit tables/ --for customer --among 'count(invoice, last 90d) > 0' --predict 'count(invoice) = 0' --within 60d
  relsep fit bank.sqlite --target loan.defaulted --cutoff loan.date --max-lines 5
  relsep fit postgresql://me@localhost/shop --schema relsep.toml --sample 20000
  relsep fit trains/ --kinds exists")]
    Fit(fit::Fit),
    /// Cross-validate the whole fit, search included
    #[command(after_help = "Examples:
  relsep cv tables/ --target customer.churned
  relsep cv tables/ --schema relsep.toml --folds-file folds.csv --predictions held_out.csv")]
    Cv(cv::Cv),
    /// Give a saved card new points, and drop, add, rename or recut its lines
    #[command(after_help = "Examples:
  relsep refit model.json tables/ -o next_quarter.json
  relsep refit model.json tables/ --drop 3 --cuts 1=30,90 --name \"2=Complaints\" -o edited.json
  relsep refit model.json tables/ --add \"sum(orders.total, last 1y)\" --flag 20% -o edited.json")]
    Refit(refit::Refit),
    /// Give a saved card's result on later data, by period, and the drift of each line
    #[command(after_help = "Examples:
  relsep evaluate model.json tables/ --report later.html
  relsep evaluate model.json tables/ --examples test.csv")]
    Evaluate(evaluate::Evaluate),
    /// Print the card of a saved model
    #[command(after_help = "Examples:
  relsep show model.json")]
    Show(show::Show),
    /// Apply a model, and write id,prediction,score,probability as CSV
    #[command(after_help = "Examples:
  relsep predict model.json tables/ -o scores.csv
  relsep predict model.json tables/ --as-of 2025-01-01 --reasons 3
  relsep predict model.json facts.pl --examples pairs.csv")]
    Predict(predict::Predict),
    /// Write the 0/1 value of each feature for each entity, as CSV or Parquet
    #[command(after_help = "Examples:
  relsep features model.json tables/ -o features.csv
  relsep features model.json tables/ --measures -o values.parquet")]
    Features(features::Features),
    /// Save the data as an indexed snapshot, which every command reads much sooner
    #[command(after_help = "Examples:
  relsep pack tables/ --target customer.churned -o shop.relsep
  relsep pack postgresql://me@localhost/shop --schema relsep.toml --sample 20000 -o sample.relsep
  relsep fit shop.relsep")]
    Pack(pack::Pack),
    /// Show which features are true of one entity, and the rows that make them so
    #[command(after_help = "Examples:
  relsep explain model.json tables/ --id 1001
  relsep explain model.json tables/ --id 1001 --rows 20 --all
  relsep explain model.json facts.pl --id 'ann|bob'      a tuple, or a key of two columns")]
    Explain(explain::Explain),
    /// Write a model as one SELECT of id, prediction and score
    #[command(after_help = "Examples:
  relsep sql model.json | sqlite3 -header -csv shop.db
  relsep sql model.json --dialect postgres | psql shop
  relsep sql model.json --dialect duckdb --probability --reasons 3
  relsep sql model.json --dialect spark --typed -o score.sql")]
    Sql(sql::Sql),
    /// Write the SQL that cuts a sample to train on out of a warehouse, and its schema file
    #[command(after_help = "Examples:
  relsep sample warehouse/ --target customer.churned --sample 20000 --dialect spark --typed --save-schema sample.toml -o sample.sql
  relsep sample excerpt/ --schema relsep.toml --sample 20000 --dialect duckdb --save-schema sample.toml")]
    Sample(sample::Sample),
    /// Write a model of facts as a Prolog program
    #[command(after_help = "Examples:
  relsep prolog model.json -o rules.pl")]
    Prolog(prolog::Prolog),
    /// Decide whether any classifier over a class of queries separates the labels
    Separate(separate::Separate),
    /// Tabulate the fewest errors for each number of atoms and of features
    #[command(after_help = "Examples:
  relsep frontier trains/ --language cq:4 --dimension 3
  relsep frontier trains/ -l cq:5 --time-limit 60 --save cells/")]
    Frontier(frontier::Frontier),
    /// Label new data by a classifier that separates the training data
    Classify(classify::Classify),
    /// Find the smallest query that selects the positive examples and no negative one
    Qbe(qbe::Qbe),
    /// Check a certificate from `separate` or `qbe` against the data
    Verify(verify::Verify),
    /// Learn and evaluate formulas of first-order logic with counting
    #[command(subcommand)]
    Focn(focn::Focn),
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
            Self::Examples(command) => command.run(cx),
            Self::Fit(command) => command.run(cx),
            Self::Cv(command) => command.run(cx),
            Self::Refit(command) => command.run(cx),
            Self::Evaluate(command) => command.run(cx),
            Self::Show(command) => command.run(cx),
            Self::Predict(command) => command.run(cx),
            Self::Features(command) => command.run(cx),
            Self::Pack(command) => command.run(cx),
            Self::Explain(command) => command.run(cx),
            Self::Sql(command) => command.run(cx),
            Self::Sample(command) => command.run(cx),
            Self::Separate(command) => command.run(cx),
            Self::Prolog(command) => command.run(cx),
            Self::Frontier(command) => command.run(cx),
            Self::Classify(command) => command.run(cx),
            Self::Qbe(command) => command.run(cx),
            Self::Verify(command) => command.run(cx),
            Self::Focn(command) => command.run(cx),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "relsep", &mut script);
                context::write(None, |out| out.write_all(&script))?;
                Ok(Outcome::Answered)
            }
        }
    }
}
