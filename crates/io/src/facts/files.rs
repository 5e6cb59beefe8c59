//! Fact files, and the files that their directives load.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::clauses::{Clauses, Fact, Load, Rest};
use crate::error::{Error, Result, listed, quoted};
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
            let _ = parse(&path, &text, |_| Ok(())).and_then(|it| files.add(&path, it.loads));
        }
    }
    files.seen.into_iter().collect()
}

/// Visits the facts of `text`, and gives all else that it has.
pub(super) fn parse(
    path: &Path,
    text: &str,
    mut visit: impl FnMut(&Fact<'_>) -> Result<()>,
) -> Result<Rest> {
    let label = ["n", "f"].iter().position(|it| has_extension(path, it));
    let mut clauses = Clauses::new(text, label.map(|sign| sign == 1));
    let mut fact = Fact::default();
    let fault = |(line, cause)| Error::line(path, line, cause);
    while clauses.next(&mut fact).map_err(fault)? {
        visit(&fact)?;
    }
    Ok(clauses.rest)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    (path.extension()).is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Whether it is Popper's file of hints, which is no Prolog.
pub(super) fn is_bias(path: &Path) -> bool {
    (path.file_name()).is_some_and(|name| name.eq_ignore_ascii_case("bias.pl"))
}

fn listing(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.path()));
    paths.sort();
    paths
}

/// The files of a task of Popper's or Aleph's, if the folder has one.
pub(crate) fn in_folder(folder: &Path) -> Result<Option<Vec<PathBuf>>> {
    let all = listing(folder);
    let named = |name: &str| {
        let is_it = |path: &&PathBuf| {
            path.file_name()
                .is_some_and(|it| it.eq_ignore_ascii_case(name))
        };
        all.iter().find(is_it).cloned()
    };
    if named("bk.pl").is_some() {
        return Ok(Some(
            ["bk.pl", "exs.pl", "bias.pl"]
                .into_iter()
                .filter_map(named)
                .collect(),
        ));
    }
    let backgrounds = Vec::from_iter(all.iter().filter(|path| has_extension(path, "b")));
    match backgrounds[..] {
        [] => Ok(None),
        [only] => Ok(Some(with_companions(only))),
        _ => {
            let names = backgrounds.iter().filter_map(|path| path.file_name());
            let names = listed(names.map(|name| name.display()));
            let cause = format_args!("it has several of Aleph's tasks; name one of {names}");
            Err(Error::file(folder, cause))
        }
    }
}

/// The file, or all of Aleph's `NAME.b`, `NAME.f` and `NAME.n` if it is one of them.
pub(crate) fn with_companions(path: &Path) -> Vec<PathBuf> {
    const ALEPH: [&str; 3] = ["b", "f", "n"];
    if !ALEPH.iter().any(|it| has_extension(path, it)) {
        return vec![path.into()];
    }
    let found = |extension: &str| {
        let spellings = [extension.into(), extension.to_uppercase()];
        let mut paths = spellings
            .into_iter()
            .map(|it: String| path.with_extension(it));
        paths.find(|path| path.is_file())
    };
    let own = |extension| has_extension(path, extension).then(|| path.to_owned());
    (ALEPH
        .into_iter()
        .filter_map(|it| own(it).or_else(|| found(it))))
    .collect()
}

pub(super) fn text(path: &Path) -> Result<String> {
    text::read(path, limits::FACT_BYTES)
}
