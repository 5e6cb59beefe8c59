//! Chores for working on relsep. Run `cargo xtask` for the list.

mod args;
mod bench;
mod engines;
mod review;
mod shell;
mod task;

use std::process::ExitCode;

use args::Args;

const USAGE: &str = "\
usage: cargo xtask COMMAND

  test [ARGS]                run every test; ARGS go to `cargo test`
  review [--accept]          rerun the fixtures, and ask about each snapshot that changed
  bench DATA [TASK...]       measure quality, speed and memory on the tasks under DATA
      --write                  put the tables and plots into docs/benchmarks.md
      --peers                  also race Featuretools and getML, and --write
      --only SECTION,...       of race, threads, quality, larger, shuffled, facts, load,
                               formats, scale
                               and kernels
      --baselines FILE         the peers' scores [default: xtask/peers/baselines.csv]
      --rescore-peers          cross-validate the peers again, and overwrite that file
  engines [DATA [TASK...]]   compare the SQL with `predict` on real engines: for the fixtures and
                             random databases, or else for the tasks under DATA
      --only ENGINE,...        of sqlite, duckdb, postgres and spark

A task is a folder with tables/ and relsep.toml, and perhaps folds.csv.
RELSEP names a ready binary, and RELSEP_PYTHON a Python that has the peers or the engines.";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let outcome = match &args[..] {
        ["test", rest @ ..] => test(rest),
        ["review"] => review::run(false),
        ["review", "--accept"] => review::run(true),
        ["bench", rest @ ..] => bench::run(Args(rest.into())),
        ["engines", rest @ ..] => engines::run(Args(rest.into())),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if let Err(error) = &outcome {
        eprintln!("error: {error:#}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}

fn test(args: &[&str]) -> anyhow::Result<()> {
    shell::run(shell::cargo(&["test", "--workspace", "--no-fail-fast"]).args(args))
}
