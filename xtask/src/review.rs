//! Shows each snapshot that changed: in `cargo insta` at a terminal, and else as a difference.

use std::io::{IsTerminal, stdin, stdout};

use anyhow::Result;

use crate::shell;

pub(crate) fn run(accept: bool) -> Result<()> {
    let can_ask = stdin().is_terminal() && stdout().is_terminal();
    if accept {
        return rerun("always", "diff");
    }
    if can_ask
        && shell::cargo(&["insta", "--version"])
            .output()?
            .status
            .success()
    {
        rerun("new", "none")?;
        return shell::run(&mut shell::cargo(&["insta", "review", "--workspace"]));
    }
    rerun("no", "diff")?;
    println!(
        "Any snapshot that changed is shown above. `cargo xtask review --accept` keeps them all."
    );
    if can_ask {
        println!("To choose among them, first run `cargo install cargo-insta --locked`.");
    }
    Ok(())
}

/// Runs the fixtures with those settings of insta, under which a changed snapshot fails nothing.
fn rerun(update: &str, output: &str) -> Result<()> {
    let settings = [
        ("INSTA_UPDATE", update),
        ("INSTA_OUTPUT", output),
        ("INSTA_FORCE_PASS", "1"),
    ];
    shell::run(shell::fixtures().args(["--", "--nocapture"]).envs(settings))
}
