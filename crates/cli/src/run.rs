//! One run of the command, from its arguments to its exit status.

use std::backtrace::Backtrace;
use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

use anyhow::{Context as _, Result};
use clap::Parser;
use relsep::workflow;
use tracing::dispatcher::with_default;

use crate::command::Cli;
use crate::context::{Context, Outcome, complain, note};
use crate::passwords::Passwords;
use crate::progress;

const BAD_INPUT: u8 = 2;
/// The exit status that Rust gives a panic.
const BUG: u8 = 101;
/// As much as a main thread has.
const STACK: usize = 8 << 20;

/// Runs the command with these arguments, of which the first is its name, and gives its exit status.
///
/// It writes to the standard streams of the process, and takes over Ctrl-C once it searches.
pub fn run(args: impl IntoIterator<Item: Into<OsString>>) -> u8 {
    // The Parquet library panics on some damaged files, and the reader turns that into an error.
    // So a panic is shown only once it has got this far.
    static PANIC: Mutex<String> = Mutex::new(String::new());
    let args = Vec::from_iter(args.into_iter().map(Into::into));
    let (passwords, hook) = (Passwords::of(&args), panic::take_hook());
    panic::set_hook(Box::new(|info| {
        if let Ok(mut report) = PANIC.lock() {
            *report = format!("{info}\n{}", Backtrace::capture());
        }
    }));
    let status = panic::catch_unwind(AssertUnwindSafe(|| status(&args, &passwords)));
    panic::set_hook(hook);
    status.unwrap_or_else(|_| {
        if let Ok(report) = PANIC.lock() {
            complain(
                "error",
                &passwords.hide(format_args!("this is a bug in relsep: it {report}")),
            );
        }
        BUG
    })
}

fn status(args: &[OsString], passwords: &Passwords) -> u8 {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(usage) => {
            match passwords.hide(&usage) {
                safe if safe != usage.to_string() => note(safe),
                // With the stream closed there is nobody to tell.
                _ => drop(usage.print()),
            }
            return if usage.use_stderr() { BAD_INPUT } else { 0 };
        }
    };
    let outcome = on_threads(cli, passwords);
    progress::clear();
    let error = match outcome {
        Ok(outcome) => return outcome as u8,
        Err(error) => error,
    };
    let (kind, status) = match error.downcast_ref().and_then(workflow::Error::stop) {
        Some(_) => ("unknown", Outcome::Unknown as u8),
        None => ("error", BAD_INPUT),
    };
    complain(kind, &passwords.hide(format_args!("{error:#}")));
    status
}

/// The threads and the log are this run's own, so that a process can have many runs.
fn on_threads(Cli { command, global }: Cli, passwords: &Passwords) -> Result<Outcome> {
    let (cx, log) = (
        Context::new(&global, passwords),
        progress::log(global.verbose),
    );
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK);
    let pool = pool.num_threads(global.threads.map_or(0, usize::from));
    let outcome = pool.build_scoped(
        |thread| with_default(&log, || thread.run()),
        |pool| pool.install(|| command.run(&cx)),
    );
    outcome.context("cannot start the threads")?
}
