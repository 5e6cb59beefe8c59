//! What every command is given. Results go to standard output or a file, and all else to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context as _, Result};
use console::{Term, style};
use relsep::Verdict;
use relsep::report::{self, Look, Report, Rows};
use relsep::workflow::{Control, Event};
use serde::Serialize;

use crate::args::Global;
use crate::passwords::Passwords;
use crate::{interrupt, progress};

/// How a command ended, unless it failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// With a yes, a no or a model.
    Answered = 0,
    /// `verify` rejected the certificate.
    Rejected = 1,
    /// The budget ran out.
    Unknown = 3,
}

impl Outcome {
    pub(crate) fn unless(is_open: bool) -> Self {
        if is_open {
            Self::Unknown
        } else {
            Self::Answered
        }
    }

    pub(crate) fn of<Y, N, U>(verdict: &Verdict<Y, N, U>) -> Self {
        Self::unless(matches!(verdict, Verdict::Unknown(_)))
    }
}

#[derive(Clone)]
pub(crate) struct Context {
    /// Whether the result is to be one JSON object.
    pub(crate) json: bool,
    pub(crate) look: Look,
    pub(crate) control: Control,
    quiet: bool,
    passwords: Passwords,
}

impl Context {
    pub(crate) fn new(global: &Global, passwords: &Passwords) -> Self {
        let columns = (Term::stdout().size_checked()).map_or(u16::MAX, |size| size.1);
        let limited = |limit| Control::default().with_time_limit(limit);
        let mut cx = Self {
            json: global.json,
            look: Look::new(columns.into(), console::colors_enabled()),
            control: global.time_limit.map(limited).unwrap_or_default(),
            quiet: global.quiet,
            passwords: passwords.clone(),
        };
        let listener = cx.clone();
        cx.control = cx.control.with_listener(move |event| listener.hear(event));
        cx
    }

    fn hear(&self, event: Event<'_>) {
        match event {
            Event::Searching => interrupt::cancels(&self.control),
            _ if self.quiet => {}
            Event::Loaded(data) => self.note(report::summary(data, self.look)),
            Event::Note(text) => self.note(text),
            Event::Warning(text) => self.warn(text),
            Event::Progress(step) => progress::show(step),
            _ => {}
        }
    }

    /// Prints a result, in words or as JSON.
    pub(crate) fn show(&self, result: &impl Report) -> Result<()> {
        match self.json {
            true => print_json(&result.json()),
            false => print(&result.text(self.look)),
        }
    }

    /// Writes a table as CSV. JSON takes its place on standard output.
    pub(crate) fn deliver(&self, rows: &(impl Rows + Sync), path: Option<&Path>) -> Result<()> {
        if path.is_some() || !self.json {
            write(path, |out| rows.write_csv(out))?;
        }
        match self.json {
            true => print_json(&rows.json(path.is_none())),
            false => Ok(()),
        }
    }

    /// A line on standard error, unless `--quiet`.
    pub(crate) fn note(&self, text: impl Display) {
        if !self.quiet {
            note(text);
        }
    }

    /// A warning on standard error, unless `--quiet`.
    pub(crate) fn warn(&self, text: impl Display) {
        if !self.quiet {
            complain("warning", &self.passwords.hide(text));
        }
    }
}

/// The path, unless it stands for standard output.
pub(crate) fn file(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| *path != Path::new("-"))
}

/// Writes to `path` atomically, or else to standard output, where a closed pipe is a normal end.
pub(crate) fn write(
    path: Option<&Path>,
    write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> Result<()> {
    if let Some(path) = file(path) {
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
pub(crate) fn print(text: &str) -> Result<()> {
    write(None, |out| writeln!(out, "{}", text.trim_end_matches('\n')))
}

pub(crate) fn print_json(object: &impl Serialize) -> Result<()> {
    print(&serde_json::to_string_pretty(object)?)
}

pub(crate) fn note(text: impl Display) {
    progress::clear();
    // With standard error closed there is nobody to tell.
    let _ = writeln!(io::stderr(), "{text}");
}

/// `kind: text` on standard error.
pub(crate) fn complain(kind: &str, text: &str) {
    let lead = style(format!("{kind}:")).for_stderr().bold();
    let lead = if kind == "error" {
        lead.red()
    } else {
        lead.yellow()
    };
    note(format_args!("{lead} {text}"));
}
