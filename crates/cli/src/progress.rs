//! Turns `tracing` events into a progress bar, and with `--verbose` into timed lines.
//!
//! An event with the target `relsep::progress` has the fields `done` and `total`, and may have a
//! message. The bar is drawn only on a terminal.

use std::fmt::{Debug, Write};
use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

const TARGET: &str = "relsep::progress";
const LOOK: &str = "{bar:32.cyan/blue} {percent:>3}%  {elapsed}  {wide_msg}";

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

pub(crate) fn show(verbose: bool) {
    let subscriber = Shown {
        has_bar: std::io::stderr().is_terminal(),
        verbose,
        start: Instant::now(),
    };
    // This fails only if it was called before.
    let _ = tracing::subscriber::set_global_default(subscriber);
}

/// Takes the bar off the screen, until the next event.
pub(crate) fn clear() {
    if let Some(bar) = BAR.lock().ok().and_then(|mut bar| bar.take()) {
        bar.finish_and_clear();
    }
}

struct Shown {
    has_bar: bool,
    verbose: bool,
    start: Instant,
}

#[derive(Default)]
struct Fields {
    done: u64,
    total: u64,
    message: String,
    others: String,
}

impl Visit for Fields {
    fn record_u64(&mut self, field: &Field, value: u64) {
        match field.name() {
            "done" => self.done = value,
            "total" => self.total = value,
            _ => self.record_debug(field, &value),
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        // Writing to a string does not fail.
        let _ = match field.name() {
            "message" => write!(self.message, "{value:?}"),
            name => write!(self.others, " {name}={value:?}"),
        };
    }
}

impl Subscriber for Shown {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        match metadata.target() {
            TARGET => self.has_bar,
            target => self.verbose && metadata.is_event() && target.starts_with("relsep"),
        }
    }

    fn event(&self, event: &Event<'_>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        if event.metadata().target() != TARGET {
            let seconds = self.start.elapsed().as_secs_f64();
            let (message, others) = (fields.message, fields.others);
            return crate::output::note(format_args!("{seconds:9.4} s  {message}{others}"));
        }
        let Ok(mut bar) = BAR.lock() else { return };
        let bar = bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(LOOK).expect("the template is valid");
            ProgressBar::new(fields.total).with_style(style.progress_chars("━╸─"))
        });
        bar.set_length(fields.total);
        bar.set_position(fields.done);
        bar.set_message(fields.message);
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
