//! Results go to standard output or a file, and everything else to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use console::style;
use relsep::Classifier;
use relsep::model::Model;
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

/// Refuses, before a long search, outputs that cannot be written or that would replace an input or
/// each other.
pub(crate) fn check_apart<'a, P: AsRef<Path> + ?Sized + 'a>(
    outputs: impl IntoIterator<Item = &'a P>,
    inputs: &[&Path],
) -> Result<()> {
    let outputs = Vec::from_iter(outputs.into_iter().map(P::as_ref));
    Ok(relsep::io::check_apart(&outputs, inputs, None)?)
}

/// Whether `model` is what a search had before it found anything, and would replace the file at
/// `path`.
pub(crate) fn would_lose(path: &Path, model: &Model) -> bool {
    let is_bare = |classifier: &Classifier| classifier.features().next().is_none();
    model.stopped().is_some() && model.classifier().is_some_and(is_bare) && path.is_file()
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
