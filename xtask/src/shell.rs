//! The places and programs that the chores share.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The top of the checkout.
pub(crate) fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// Cargo's target folder, in which this program is `debug/xtask`.
pub(crate) fn target() -> Result<PathBuf> {
    let program = std::env::current_exe()?;
    let folder = program.ancestors().nth(2).context("no target folder")?;
    Ok(folder.into())
}

/// An empty folder under the target folder.
pub(crate) fn scratch(name: &str) -> Result<PathBuf> {
    let folder = target()?.join("xtask").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

pub(crate) fn cargo(args: &[&str]) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root()).args(args);
    // Build scripts that watch these would rebuild on every switch between here and a shell.
    for (name, _) in std::env::vars_os() {
        let is_ours =
            |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
        if name.to_str().is_some_and(is_ours) {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Cargo on every crate but that for Python, which needs an interpreter. All these share one build.
pub(crate) fn workspace(verb: &str) -> Command {
    cargo(&[verb, "--workspace", "--exclude", "relsep-python"])
}

/// The run of the fixtures.
pub(crate) fn fixtures() -> Command {
    let mut run = workspace("test");
    run.args(["--test", "fixtures"]);
    run
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let status = command
        .status()
        .with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

/// The binary that `RELSEP` names, or else a fresh release build.
pub(crate) fn relsep() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("RELSEP") {
        return Ok(path.into());
    }
    run(&mut cargo(&[
        "build",
        "--release",
        "--package",
        "relsep-cli",
    ]))?;
    Ok(target()?.join("release/relsep"))
}

/// The Python that `RELSEP_PYTHON` names, or else one with what `xtask/FOLDER` requires.
pub(crate) fn python(folder: &str) -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("RELSEP_PYTHON") {
        return Ok(path.into());
    }
    venv(
        folder,
        &root().join("xtask").join(folder).join("requirements.txt"),
    )
}

/// The Python of an environment that has just these `requirements`.
pub(crate) fn venv(name: &str, requirements: &Path) -> Result<PathBuf> {
    let venv = target()?.join("venv").join(name);
    let python = venv.join("bin/python");
    if !python.exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
    }
    let install = "-m pip install --quiet --disable-pip-version-check -r".split(' ');
    run(Command::new(&python).args(install).arg(requirements))?;
    Ok(python)
}
