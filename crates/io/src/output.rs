//! Writing files so that a failed run damages nothing.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Writes to a temporary file beside `path`, and renames it once it is whole and on disk.
///
/// If anything fails, a file that was at `path` is as before. A device or pipe is written directly.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    replace(path, write)
        .map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display())))
}

fn replace(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut buffered = BufWriter::with_capacity(1 << 16, file);
        write(&mut buffered)?;
        buffered.flush()
    };
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fill(&File::create(path)?);
    }
    // A symbolic link stays one.
    let path = destination(path);
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    // Made by hand so that it gets the permissions of any new file, not those of a secret.
    let temporary = tempfile::Builder::new()
        .prefix(".relsep-")
        .suffix(".tmp")
        .make_in(folder.unwrap_or(Path::new(".")), |path| {
            File::create_new(path)
        })?;
    if let Some(old) = old {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    fill(temporary.as_file())?;
    temporary.as_file().sync_all()?;
    temporary.persist(path)?;
    Ok(())
}

/// The one spelling of the file that `path` leads to, whether or not it exists yet.
pub(crate) fn destination(path: &Path) -> PathBuf {
    // The bound is Linux's, and ends a loop of links.
    const LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(Path::new(".").join(path)), follow);
    let end = chain.take(LINKS).last().unwrap_or_default();
    let in_folder = || Some(end.parent()?.canonicalize().ok()?.join(end.file_name()?));
    end.canonicalize().ok().or_else(in_folder).unwrap_or(end)
}

/// A user's text as one field of a CSV file.
///
/// Text that a spreadsheet would run as a formula, such as `=1+1`, gets a leading apostrophe.
/// Files of examples and folds are read back without it.
pub fn csv_field(text: &str) -> Cow<'_, str> {
    let text = match is_formula(text) {
        true => Cow::Owned(format!("'{text}")),
        false => Cow::Borrowed(text),
    };
    match text.contains([',', '"', '\n', '\r']) {
        true => format!("\"{}\"", text.replace('"', "\"\"")).into(),
        false => text,
    }
}

pub(crate) fn is_formula(text: &str) -> bool {
    // Negative numbers, also as the parts of an id, and labels such as `+` are harmless.
    let is_harmless = || {
        text.chars()
            .all(|c| c.is_ascii_digit() || "+-.|".contains(c))
    };
    text.starts_with(['=', '@', '\t', '\r']) || (text.starts_with(['+', '-']) && !is_harmless())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.json");
        write_atomically(&path, |out| out.write_all(b"old")).unwrap();
        let failed = write_atomically(&path, |out| {
            out.write_all(&[0; 200_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(failed.unwrap_err().to_string().contains("model.json"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn text_stays_text() {
        let fields = ["-1", "=1+1", "-A1", "a,\"b\""].map(csv_field);
        assert_eq!(fields, ["-1", "'=1+1", "'-A1", "\"a,\"\"b\"\"\""]);
    }
}
