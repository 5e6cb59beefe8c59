//! Shows each snapshot that changed, and keeps it if told to.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use anyhow::Result;

use crate::shell;

pub(crate) fn run(accept_all: bool) -> Result<()> {
    // With these, a changed snapshot is saved beside the old one and fails nothing.
    let settings = [
        ("INSTA_UPDATE", "new"),
        ("INSTA_FORCE_PASS", "1"),
        ("INSTA_OUTPUT", "none"),
    ];
    shell::run(shell::fixtures().envs(settings))?;

    let mut folders = vec![shell::root().join("fixtures"), shell::root().join("crates")];
    let (mut changed, mut accepted) = (0, 0);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() {
                folders.push(path);
            } else if path.to_string_lossy().ends_with(".snap.new") {
                changed += 1;
                accepted += usize::from(review(&path, accept_all)?);
            }
        }
    }
    println!("{changed} snapshots changed, {accepted} accepted");
    Ok(())
}

fn review(new: &Path, accept: bool) -> Result<bool> {
    let old = new.with_extension("");
    // The line of the assertion is noise in a stored snapshot.
    let text = fs::read_to_string(new)?;
    let lines = text.split_inclusive('\n');
    fs::write(
        new,
        lines
            .filter(|line| !line.starts_with("assertion_line: "))
            .collect::<String>(),
    )?;
    if old.exists() {
        let mut diff = Command::new("git");
        diff.args(["--no-pager", "diff", "--no-index"])
            .args([&old, new])
            .status()?;
    } else {
        println!("New: {}\n{text}", old.display());
    }
    let mut answer = String::from(if accept { "y" } else { "" });
    if !accept {
        println!("Accept {}? [y/N]", old.display());
        io::stdin().read_line(&mut answer)?;
    }
    let accepted = answer.trim().eq_ignore_ascii_case("y");
    if accepted {
        fs::rename(new, old)
    } else {
        fs::remove_file(new)
    }?;
    Ok(accepted)
}
