//! The `relsep` command.

mod args;
mod commands;
mod context;
mod deploy;
mod exact;
mod games;
mod output;
mod progress;
mod scorecard;
mod text;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use relsep::Stop;

use crate::context::Context;

/// Learns a classifier that a person can read and a database can run, from related tables.
#[derive(Parser)]
#[command(name = "relsep", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: args::Global,
}

const EXAMPLES: &str = "\
Examples:
  relsep inspect tables/                                       see the keys and types it finds
  relsep fit tables/ --target customer.churned -o model.json   learn a scorecard
  relsep predict model.json new_tables/ -o scores.csv          score new data
  relsep sql model.json --dialect postgres                     or score it in the database

Exit status: 0 answered, 1 certificate rejected, 2 bad usage or input, 3 unknown within the budget.";

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Main(commands::Command),
    #[command(flatten)]
    Deploy(deploy::Command),
    #[command(flatten)]
    Exact(exact::Command),
    #[command(flatten)]
    Games(games::Command),
}

/// How a command ended, unless it failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    /// With a yes, a no or a model.
    Answered = 0,
    /// `verify` rejected the certificate.
    #[allow(dead_code)]
    Rejected = 1,
    /// The budget ran out.
    Unknown = 3,
}

const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = Context::new(cli.global).and_then(|cx| match cli.command {
        Command::Main(command) => command.run(&cx),
        Command::Deploy(command) => command.run(&cx),
        Command::Exact(command) => command.run(&cx),
        Command::Games(command) => command.run(&cx),
    });
    progress::clear();
    ExitCode::from(match outcome {
        Ok(outcome) => outcome as u8,
        Err(error) if error.is::<Stop>() => {
            output::complain("unknown", &error);
            Outcome::Unknown as u8
        }
        Err(error) => {
            output::complain("error", format_args!("{error:#}"));
            BAD_INPUT
        }
    })
}
