//! Chores for working on relsep. Run `cargo xtask` for the list.

mod bench;
mod browser;
mod engines;
mod review;
mod shell;
mod task;
mod warehouse;

use std::process::ExitCode;

use clap::Parser;

/// Chores for working on relsep
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
#[command(
    after_help = "RELSEP names a ready binary, and RELSEP_PYTHON a Python that has the peers, the engines or Playwright."
)]
enum Chore {
    /// Run every test. A changed snapshot fails
    Test {
        /// Passed to `cargo test`
        #[arg(allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Rerun the fixtures, and show each snapshot that changed
    Review {
        /// Keep every change
        #[arg(long)]
        accept: bool,
    },
    /// Measure how each algorithm grows on seeded inputs; or, with DATA, quality, speed and memory
    Bench(bench::Args),
    /// Compare the SQL with `predict` on real engines
    Engines(engines::Args),
    /// Open reports in Chromium: on a desk, on a phone and in print
    Browser,
    /// Follow docs/warehouse.md on a local Spark
    Warehouse,
}

fn main() -> ExitCode {
    let outcome = match Chore::parse() {
        Chore::Test { .. } => {
            // As typed, since clap drops a leading `--`, which tells cargo's options from the tests'.
            let args = std::env::args_os().skip(2);
            shell::run(shell::workspace("test").arg("--no-fail-fast").args(args))
        }
        Chore::Review { accept } => review::run(accept),
        Chore::Bench(args) => bench::run(args),
        Chore::Browser => browser::run(),
        Chore::Engines(args) => engines::run(args),
        Chore::Warehouse => warehouse::run(),
    };
    if let Err(error) = &outcome {
        eprintln!("error: {error:#}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}
