//! Tasks: folders with `tables/` and `relsep.toml`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

pub(crate) struct Task {
    pub(crate) name: String,
    pub(crate) folder: PathBuf,
}

impl Task {
    pub(crate) fn new(folder: PathBuf) -> Self {
        let name = folder.file_name().unwrap_or_default();
        let name = name.to_string_lossy().into();
        Self { name, folder }
    }

    /// The tasks of those names under `data`; with no names, `data` itself or all under it.
    pub(crate) fn find(data: &Path, names: &[String]) -> Result<Vec<Self>> {
        let unopened = || format!("cannot open the folder of tasks {}", data.display());
        let data = fs::canonicalize(data).with_context(unopened)?;
        let is_task = |folder: &PathBuf| folder.join("relsep.toml").is_file();
        let mut folders: Vec<PathBuf> = names.iter().map(|name| data.join(name)).collect();
        if let Some(folder) = folders.iter().find(|folder| !is_task(folder)) {
            bail!("{} has no relsep.toml", folder.display());
        }
        if names.is_empty() {
            let inside = fs::read_dir(&data)?.flatten().map(|entry| entry.path());
            folders.extend(inside.chain([data.clone()]).filter(is_task));
            folders.sort();
        }
        ensure!(!folders.is_empty(), "{} holds no task", data.display());
        Ok(folders.into_iter().map(Self::new).collect())
    }

    pub(crate) fn tables(&self) -> PathBuf {
        self.folder.join("tables")
    }

    /// The same task in another folder, whose files may be changed.
    pub(crate) fn copy_to(&self, folder: PathBuf) -> Result<Self> {
        let copy = Self::new(folder);
        for (from, to) in [
            (&self.folder, &copy.folder),
            (&self.tables(), &copy.tables()),
        ] {
            fs::create_dir_all(to)?;
            for entry in fs::read_dir(from)? {
                let entry = entry?;
                if entry.path().is_file() {
                    // Unlike `fs::copy`, this does not keep a file read-only.
                    let mut file = fs::File::create(to.join(entry.file_name()))?;
                    std::io::copy(&mut fs::File::open(entry.path())?, &mut file)?;
                }
            }
        }
        Ok(copy)
    }

    /// A command of relsep on this task, which prints JSON. `cv` uses `folds.csv` if there is one.
    pub(crate) fn command(&self, relsep: &Path, verb: &str) -> Command {
        let mut command = Command::new(relsep);
        command.args([verb, "--quiet", "--json"]).arg(self.tables());
        command.arg("--schema").arg(self.folder.join("relsep.toml"));
        let folds = self.folder.join("folds.csv");
        if verb == "cv" && folds.exists() {
            command.arg("--folds-file").arg(folds);
        }
        command
    }
}
