//! Writes reports for `browser/check.py`, which opens them in Chromium.

use std::process::{Command, Stdio};

use anyhow::Result;

use crate::shell;

const CHURN: &str = "fit store/tables --for customer --predict count(orders)=0 --within 60d --until 2024-04-01 --protect customer.country";

/// The name of each report, and the command that writes it. `MODEL` is a file that they share.
const REPORTS: [(&str, &str); 5] = [
    ("forecast", CHURN),
    ("evaluation", "evaluate MODEL store/tables"),
    (
        "amount",
        "fit store/tables --for customer --predict sum(orders.total) --within 3mo",
    ),
    ("classes", "fit recipes/tables --target recipe.course"),
    ("awkward", "fit awkward/tables --schema awkward/relsep.toml"),
];

pub(crate) fn run() -> Result<()> {
    let (python, folder) = (shell::python("browser")?, shell::scratch("reports")?);
    // The tests' own build of the binary will do.
    shell::run(shell::fixtures().arg("--no-run"))?;
    let (relsep, model) = (
        shell::target()?.join("debug/relsep"),
        folder.join("model.json"),
    );
    for (name, line) in REPORTS {
        let mut command = Command::new(&relsep);
        command
            .current_dir(shell::root().join("fixtures"))
            .stdout(Stdio::null());
        command.args(line.split(' ').map(|word| {
            if word == "MODEL" {
                model.as_os_str()
            } else {
                word.as_ref()
            }
        }));
        if line == CHURN {
            command.arg("-o").arg(&model);
        }
        shell::run(
            command
                .args(["--quiet", "--report"])
                .arg(folder.join(name).with_extension("html")),
        )?;
    }
    shell::run(
        Command::new(python)
            .arg(shell::root().join("xtask/browser/check.py"))
            .arg(folder),
    )
}
