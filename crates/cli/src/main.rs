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
mod validation;

use std::backtrace::Backtrace;
use std::panic;
use std::process::ExitCode;
use std::sync::Mutex;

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
    Rejected = 1,
    /// The budget ran out.
    Unknown = 3,
}

const BAD_INPUT: u8 = 2;

/// The exit status that Rust gives a panic.
const BUG: u8 = 101;

fn main() -> ExitCode {
    // The Parquet library panics on some damaged files, and the reader turns that into an error.
    // So a panic is shown only once it has got this far.
    static PANIC: Mutex<String> = Mutex::new(String::new());
    panic::set_hook(Box::new(|info| {
        if let Ok(mut report) = PANIC.lock() {
            *report = format!("{info}\n{}", Backtrace::capture());
        }
    }));
    panic::catch_unwind(run).unwrap_or_else(|_| {
        if let Ok(report) = PANIC.lock() {
            output::complain(
                "error",
                format_args!("this is a bug in relsep: it {report}"),
            );
        }
        BUG.into()
    })
}

fn run() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) => {
            let (text, safe) = (
                usage.to_string(),
                output::without_passwords(&usage.to_string()),
            );
            if text == safe {
                usage.exit();
            }
            output::note(safe);
            return BAD_INPUT.into();
        }
    };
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
            output::complain("unknown", format_args!("{error:#}"));
            Outcome::Unknown as u8
        }
        Err(error) => {
            output::complain("error", format_args!("{error:#}"));
            BAD_INPUT
        }
    })
}
