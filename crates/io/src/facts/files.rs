//! Fact files, and the files that their directives load.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::parser::{Fact, Load, Parser};
use crate::error::{Error, Result, quoted};
use crate::{limits, text};

/// The files that are still to be read. Each is read once, however often it is loaded.
pub(super) struct Files {
    waiting: VecDeque<PathBuf>,
    seen: HashSet<PathBuf>,
}

impl Files {
    pub(super) fn new(paths: &[PathBuf]) -> Self {
        let real = paths.iter().filter_map(|path| path.canonicalize().ok());
        Self {
            waiting: paths.iter().cloned().collect(),
            seen: real.collect(),
        }
    }

    pub(super) fn next(&mut self) -> Option<PathBuf> {
        self.waiting.pop_front()
    }

    /// Adds what the file `from` loads. As in Prolog, a name is relative to that file, and may
    /// lack its extension.
    pub(super) fn add(&mut self, from: &Path, loads: Vec<Load>) -> Result<()> {
        for (line, name) in loads {
            let spellings = [".pl", ".prolog", ".yap", ".P", ""].map(|extension| {
                let folder = from.parent().unwrap_or(Path::new(""));
                folder.join(format!("{name}{extension}"))
            });
            let Some(path) = spellings.into_iter().find(|path| path.is_file()) else {
                let cause = format_args!(
                    "the directive loads {}, and there is no such file beside this one; add the \
                     file, or remove the directive",
                    quoted(&name)
                );
                return Err(Error::line(from, line, cause));
            };
            let real = path.canonicalize();
            if self.seen.insert(real.map_err(|e| Error::file(&path, e))?) {
                self.waiting.push_back(path);
            }
        }
        Ok(())
    }
}

/// The files at `paths` and all that they load, as far as they can be read.
pub(crate) fn with_loaded(paths: &[PathBuf]) -> Vec<PathBuf> {
    let mut files = Files::new(paths);
    while let Some(path) = files.next() {
        let has_directive = |text: &String| text.contains(":-") || text.contains("?-");
        if let Some(text) = text(&path).ok().filter(has_directive) {
            // Reading the facts reports the fault, before anything is written.
            let _ = parse(&path, &text, |_| Ok(())).and_then(|loads| files.add(&path, loads));
        }
    }
    files.seen.into_iter().collect()
}

/// Visits the facts of `text`, and gives the files that it loads.
pub(super) fn parse(
    path: &Path,
    text: &str,
    mut visit: impl FnMut(&Fact<'_>) -> Result<()>,
) -> Result<Vec<Load>> {
    let (mut parser, mut fact) = (Parser::new(text), Fact::default());
    let fault = |(line, cause)| Error::line(path, line, cause);
    while parser.next(&mut fact).map_err(fault)? {
        visit(&fact)?;
    }
    Ok(parser.loads)
}

pub(super) fn text(path: &Path) -> Result<String> {
    text::read(path, limits::FACT_BYTES)
}
