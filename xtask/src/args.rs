//! The words after a chore's name.

use anyhow::{Result, bail, ensure};

/// Options are taken out one by one, and what is left is positional.
pub(crate) struct Args<'a>(pub(crate) Vec<&'a str>);

impl<'a> Args<'a> {
    pub(crate) fn flag(&mut self, name: &str) -> bool {
        let before = self.0.len();
        self.0.retain(|&arg| arg != name);
        self.0.len() < before
    }

    pub(crate) fn value(&mut self, name: &str) -> Result<Option<&'a str>> {
        let Some(at) = self.0.iter().position(|&arg| arg == name) else {
            return Ok(None);
        };
        ensure!(at + 1 < self.0.len(), "{name} needs a value");
        Ok(self.0.drain(at..at + 2).next_back())
    }

    /// Those of `all` that `--only` lists, if it is given.
    pub(crate) fn only(&mut self, all: &[&str]) -> Result<Option<Vec<&'a str>>> {
        let chosen = self.value("--only")?;
        let chosen: Option<Vec<_>> = chosen.map(|list| list.split(',').collect());
        if let Some(name) = chosen.iter().flatten().find(|name| !all.contains(name)) {
            bail!("--only takes {}, and not {name}", all.join(", "));
        }
        Ok(chosen)
    }

    pub(crate) fn rest(self) -> Result<Vec<&'a str>> {
        match self.0.iter().find(|arg| arg.starts_with('-')) {
            Some(option) => bail!("unknown option {option}"),
            None => Ok(self.0),
        }
    }
}
