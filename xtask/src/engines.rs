//! Writes cases for `engines/run.py`, which runs them on the real engines.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::shell::{self, Task};

const ENGINES: [&str; 4] = ["sqlite", "duckdb", "postgres", "spark"];
const RANDOM_CASES: &str = "48";

pub(crate) fn run(args: &[&str]) -> Result<()> {
    let (mut places, mut engines) = (args.to_vec(), ENGINES.to_vec());
    if let Some(at) = args.iter().position(|&arg| arg == "--only") {
        ensure!(at + 1 < args.len(), "--only needs a list of engines");
        engines = args[at + 1].split(',').collect();
        places.drain(at..at + 2);
    }
    let python = python()?;
    let cases = shell::scratch("cases")?;
    if let Some((data, names)) = places.split_first() {
        let (tasks, relsep) = (Task::find(data, names)?, shell::relsep()?);
        for task in tasks {
            write_case(&task, &relsep, &cases.join(&task.name))?;
        }
    } else {
        shell::run(shell::fixtures().env("RELSEP_CASES", &cases))?;
        shell::run(&mut shell::cargo(&[
            "build",
            "--workspace",
            "--example",
            "random_cases",
        ]))?;
        let generator = shell::target()?.join("debug/examples/random_cases");
        shell::run(Command::new(generator).arg(&cases).arg(RANDOM_CASES))?;
    }
    let runner = shell::root().join("xtask/engines/run.py");
    shell::run(Command::new(python).arg(runner).arg(cases).args(engines))
}

/// The Python that `RELSEP_PYTHON` names, or else one under the target folder with the engines.
fn python() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("RELSEP_PYTHON") {
        return Ok(path.into());
    }
    let venv = shell::target()?.join("venv");
    let python = venv.join("bin/python");
    if !python.exists() {
        shell::run(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
    }
    let mut pip = Command::new(&python);
    pip.args([
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "-r",
    ]);
    shell::run(pip.arg(shell::root().join("xtask/engines/requirements.txt")))?;
    Ok(python)
}

fn write_case(task: &Task, relsep: &Path, case: &Path) -> Result<()> {
    fs::create_dir_all(case.join("tables"))?;
    for entry in fs::read_dir(task.tables())? {
        let entry = entry?;
        fs::write(
            case.join("tables").join(entry.file_name()),
            fs::read(entry.path())?,
        )?;
    }
    let model = case.join("model.json");
    shell::run(
        task.command(relsep, "fit")
            .arg("-o")
            .arg(&model)
            .stdout(Stdio::null()),
    )?;
    let save = |command: &mut Command, name: &str| {
        shell::run(
            command
                .arg("--quiet")
                .stdout(File::create(case.join(name))?),
        )
    };
    let mut predict = Command::new(relsep);
    save(
        predict.arg("predict").arg(&model).arg(task.tables()),
        "expected.csv",
    )?;
    for engine in ENGINES {
        for (suffix, flag) in [("", None), ("-typed", Some("--typed"))] {
            let mut sql = Command::new(relsep);
            sql.arg("sql")
                .arg(&model)
                .args(["--dialect", engine])
                .args(flag);
            save(&mut sql, &format!("{engine}{suffix}.sql"))?;
        }
    }
    Ok(())
}
