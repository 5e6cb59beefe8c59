//! A progress bar on a terminal, and with `--verbose` a line for each step.

use std::io::{self, IsTerminal};
use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};
use relsep::Progress;
use tracing::{Dispatch, Level};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::{FmtSpan, debug_fn};
use tracing_subscriber::fmt::time::uptime;
use tracing_subscriber::prelude::*;

const LOOK: &str = "{bar:32.cyan/blue} {percent:>3}%  {elapsed}  {wide_msg}";
const LENGTH: f64 = 1000.0;

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

pub(crate) fn show(progress: Progress) {
    let Some(mut bar) = BAR.lock().ok().filter(|_| io::stderr().is_terminal()) else {
        return;
    };
    let bar = bar.get_or_insert_with(|| {
        let style = ProgressStyle::with_template(LOOK).expect("the template is valid");
        ProgressBar::new(LENGTH as u64).with_style(style.progress_chars("━╸─"))
    });
    bar.set_position((progress.share() * LENGTH) as u64);
    bar.set_message(progress.to_string());
}

/// Takes the bar off the screen, until there is more progress.
pub(crate) fn clear() {
    if let Some(bar) = BAR.lock().ok().and_then(|mut bar| bar.take()) {
        bar.finish_and_clear();
    }
}

/// What writes each step as it ends, after the seconds since the start.
pub(crate) fn log(verbose: bool) -> Dispatch {
    if !verbose {
        return Dispatch::none();
    }
    let fields = debug_fn(|out, field, value| match field.name() {
        "time.busy" => write!(out, "took {value:?}"),
        "time.idle" => Ok(()),
        "message" if format!("{value:?}") == "\"close\"" => Ok(()),
        "message" => write!(out, "{value:?}"),
        name => write!(out, "{name}={value:?}"),
    });
    let lines = tracing_subscriber::fmt::layer()
        .with_timer(uptime())
        .with_level(false)
        .with_target(false)
        .with_span_events(FmtSpan::CLOSE)
        .fmt_fields(fields)
        .with_writer(|| {
            clear();
            io::stderr()
        });
    // Other crates may log what they are sent.
    let own = Targets::new().with_target("relsep", Level::DEBUG);
    tracing_subscriber::registry()
        .with(lines.with_filter(own))
        .into()
}
