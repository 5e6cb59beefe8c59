//! Has `engines/warehouse.py` follow `docs/warehouse.md` on Spark.

use std::process::Command;

use anyhow::Result;

use crate::shell;

pub(crate) fn run() -> Result<()> {
    let mut python = Command::new(shell::python("engines")?);
    python
        .args(["xtask/engines/warehouse.py", "docs/warehouse.md"].map(|it| shell::root().join(it)));
    python.arg(std::path::absolute(shell::relsep()?)?);
    shell::run(python.current_dir(shell::scratch("warehouse")?))
}
