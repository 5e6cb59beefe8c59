//! Writes cases for `engines/run.py`, which runs them on the real engines.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

use crate::shell;
use crate::task::Task;

pub(crate) const ENGINES: [&str; 4] = ["sqlite", "duckdb", "postgres", "spark"];
const RANDOM_CASES: &str = "30";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder of tasks to fit, in place of the fixtures and random databases
    data: Option<PathBuf>,
    /// Those of its tasks to use [default: all]
    #[arg(value_name = "TASK")]
    tasks: Vec<String>,
    /// The engines to run
    #[arg(long, value_name = "ENGINE,...", value_delimiter = ',')]
    #[arg(value_parser = ENGINES, default_values = ENGINES, hide_default_value = true)]
    only: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let python = shell::python("engines")?;
    let cases = shell::scratch("cases")?;
    if let Some(data) = &args.data {
        let (tasks, relsep) = (Task::find(data, &args.tasks)?, shell::relsep()?);
        for task in tasks {
            let case = task.copy_to(cases.join(&task.name))?;
            write_case(&case, &relsep, &fit(&case, &relsep)?)?;
        }
    } else {
        let mut build = shell::workspace("build");
        shell::run(build.args(["--example", "random_cases"]))?;
        shell::run(shell::fixtures().env("RELSEP_CASES", &cases))?;
        let generator = shell::target()?.join("debug/examples/random_cases");
        shell::run(Command::new(generator).arg(&cases).arg(RANDOM_CASES))?;
    }
    let runner = shell::root().join("xtask/engines/run.py");
    shell::run(Command::new(python).arg(runner).arg(cases).args(args.only))
}

/// Fits a model, and saves it in the folder of its task.
pub(crate) fn fit(task: &Task, relsep: &Path) -> Result<PathBuf> {
    let (mut fit, model) = (task.command(relsep, "fit"), task.folder.join("model.json"));
    shell::run(fit.arg("-o").arg(&model).stdout(Stdio::null()))?;
    Ok(model)
}

/// Adds the scores of `model` and its statements to the folder of a task.
pub(crate) fn write_case(task: &Task, relsep: &Path, model: &Path) -> Result<()> {
    let save = |command: &mut Command, name: &str| {
        shell::run(
            command
                .arg("--quiet")
                .stdout(File::create(task.folder.join(name))?),
        )
    };
    let mut predict = Command::new(relsep);
    save(
        predict.arg("predict").arg(model).arg(task.tables()),
        "expected.csv",
    )?;
    for engine in ENGINES {
        for (suffix, flag) in [("", None), ("-typed", Some("--typed"))] {
            let mut sql = Command::new(relsep);
            sql.arg("sql")
                .arg(model)
                .args(["--dialect", engine])
                .args(flag);
            save(&mut sql, &format!("{engine}{suffix}.sql"))?;
        }
    }
    Ok(())
}
