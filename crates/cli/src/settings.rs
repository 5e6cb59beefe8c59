//! The command's options for another front, which so gets the same defaults, limits and messages.

use std::ffi::OsString;
use std::time::Duration;

use clap::Parser;
use relsep::workflow::{self, exact};

use crate::args::{Features, Global, Limits, Search};
use crate::passwords::Passwords;

/// What `DATA` and some options, such as `--max-lines=5`, ask of a job.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The options `TASK`, and `--as-of`.
    pub task: workflow::Task,
    /// The options `FIT`.
    pub search: workflow::Search,
    /// What an exact question asks, if this is one.
    pub exact: Option<exact::Options>,
    /// `--time-limit`.
    pub time_limit: Option<Duration>,
    /// `--threads`.
    pub threads: Option<usize>,
    passwords: Passwords,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Usual {
    #[arg(long)]
    as_of: Option<String>,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    global: Global,
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Exact {
    #[command(flatten)]
    features: Features,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    usual: Usual,
}

impl Settings {
    /// Reads the arguments of a job on a card, or else gives the command's complaint.
    pub fn parse(args: &[OsString]) -> Result<Self, String> {
        Ok(Self::new(parsed(args)?, None, args))
    }

    /// The same for an exact question, which needs `--language`.
    pub fn parse_exact(args: &[OsString]) -> Result<Self, String> {
        let all: Exact = parsed(args)?;
        let exact = all.features.options(all.limits);
        Ok(Self::new(all.usual, Some(exact), args))
    }

    fn new(usual: Usual, exact: Option<exact::Options>, args: &[OsString]) -> Self {
        let mut task = usual.search.task();
        task.as_of = usual.as_of;
        Self {
            task,
            search: usual.search.options(),
            exact,
            time_limit: usual.global.time_limit,
            threads: usual.global.threads.map(usize::from),
            passwords: Passwords::of(args),
        }
    }

    /// A message without any password that the arguments hold.
    pub fn hide(&self, message: &str) -> String {
        self.passwords.hide(message)
    }
}

fn parsed<T: Parser>(args: &[OsString]) -> Result<T, String> {
    T::try_parse_from(args).map_err(|usage| {
        let text = Passwords::of(args).hide(usage);
        // What follows the first paragraph is about typing in a shell.
        let cause = text.split("\n\n").next().unwrap_or_default();
        cause.trim_start_matches("error: ").trim_end().into()
    })
}
