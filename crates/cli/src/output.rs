//! Results go to standard output or a file, and everything else to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use console::style;
use relsep::io::TABLE_EXTENSIONS;
use serde::Serialize;

use crate::progress;

/// Writes to `path` atomically, or else to standard output, where a closed pipe is a normal end.
pub(crate) fn write(
    path: Option<&Path>,
    write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> Result<()> {
    if let Some(path) = path.filter(|path| *path != Path::new("-")) {
        return Ok(relsep::io::write_atomically(path, write)?);
    }
    progress::clear();
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}

/// Prints the text, ending with one line feed.
pub(crate) fn print(text: impl Display) -> Result<()> {
    let text = text.to_string();
    write(None, |out| writeln!(out, "{}", text.trim_end_matches('\n')))
}

pub(crate) fn print_json(object: &impl Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(object)?)
}

/// Refuses a path that cannot be written before a long search, rather than after it.
fn check_writable(path: Option<&Path>) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let folder = path.parent().filter(|folder| *folder != Path::new(""));
    if path.is_dir() {
        bail!("cannot write {}: it is a folder", path.display());
    }
    if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
        let (path, folder) = (path.display(), folder.display());
        bail!("cannot write {path}: there is no folder {folder}");
    }
    Ok(())
}

/// As [`check_writable`], and also refuses to write over one of the command's own inputs, or over
/// a table or fact file in a folder among them.
pub(crate) fn check_apart(path: Option<&Path>, inputs: &[&Path]) -> Result<()> {
    let real = path.and_then(|path| path.canonicalize().ok());
    if let (Some(path), Some(real)) = (path, real.filter(|real| real.is_file())) {
        let extension = real.extension().unwrap_or_default().to_ascii_lowercase();
        let is_data = extension == "pl" || TABLE_EXTENSIONS.iter().any(|known| extension == *known);
        let covers = |input: PathBuf| input == real || (is_data && real.parent() == Some(&input));
        if inputs
            .iter()
            .filter_map(|input| input.canonicalize().ok())
            .any(covers)
        {
            bail!("the output would replace the input {}", path.display());
        }
    }
    check_writable(path)
}

/// The text with `***` for the password in any URL or connection string, for one that was typed
/// in the wrong place and is repeated in a message.
pub(crate) fn without_passwords(text: &str) -> String {
    let mut text = text.to_owned();
    for argument in std::env::args_os() {
        for password in passwords(&argument.to_string_lossy()) {
            text = text.replace(password, &format!("{}***", &password[..1]));
        }
    }
    text
}

/// Each password in the argument, with the `:` or `=` before it.
fn passwords(argument: &str) -> impl Iterator<Item = &str> {
    let user = argument
        .split_once("://")
        .and_then(|(_, rest)| rest.rsplit_once('@'));
    let in_user = user.and_then(|(user, _)| Some(&user[user.find(':')?..]));
    let named = argument
        .find("password=")
        .map(|at| &argument[at + "password".len()..]);
    let named = named.and_then(|rest| rest.split(['&', ' ']).next());
    in_user
        .into_iter()
        .chain(named)
        .filter(|password| password.len() > 1)
}

pub(crate) fn note(text: impl Display) {
    progress::clear();
    // With standard error closed there is nobody to tell.
    let _ = writeln!(io::stderr(), "{text}");
}

/// `kind: text` on standard error.
pub(crate) fn complain(kind: &str, text: impl Display) {
    let lead = style(format!("{kind}:")).for_stderr().bold();
    let lead = if kind == "error" {
        lead.red()
    } else {
        lead.yellow()
    };
    note(format_args!(
        "{lead} {}",
        without_passwords(&text.to_string())
    ));
}
