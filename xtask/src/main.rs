//! Chores for working on relsep. Run `cargo xtask` for the list.

mod bench;
mod engines;
mod review;
mod shell;

use std::process::ExitCode;

const USAGE: &str = "\
usage: cargo xtask COMMAND

  test [ARGS]                run every test; ARGS go to `cargo test`
  review [--accept]          rerun the fixtures, and ask about each snapshot that changed
  bench DATA [TASK...]       time the kernels, then fit and cross-validate the tasks under DATA
      --no-cv, --no-kernels    leave a part out
  engines [DATA [TASK...]]   compare the SQL with `predict` on real engines: for the fixtures and
                             random databases, or else for the tasks under DATA
      --only ENGINE,...        of sqlite, duckdb, postgres and spark

A task is a folder with tables/ and relsep.toml, and perhaps folds.csv.";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let outcome = match &args[..] {
        ["test", rest @ ..] => test(rest),
        ["review"] => review::run(false),
        ["review", "--accept"] => review::run(true),
        ["bench", rest @ ..] => bench::run(rest),
        ["engines", rest @ ..] => engines::run(rest),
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
