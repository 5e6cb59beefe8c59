//! One job's data and options, and its run on threads of its own while Python waits and listens.

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use arrow_pyarrow::PyArrowType;
use pyo3::prelude::*;
use relsep::io::arrow_array::RecordBatch;
use relsep::report::{Look, Report};
use relsep::workflow::{Control, Error, Event, Inputs, Source};
use relsep_cli::Settings;

use crate::error::{InternalError, OptionError, saying};

/// As much as a main thread has.
const STACK: usize = 8 << 20;
/// How often Python gets to see Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(50);

type Batches = PyArrowType<Vec<RecordBatch>>;

/// A result in words, and as JSON.
pub(crate) type Shown = (String, String);

pub(crate) fn shown(result: &impl Report) -> Shown {
    (result.text(Look::default()), result.json().to_string())
}

/// What a job works on.
#[derive(Clone)]
pub(crate) struct Given {
    pub(crate) source: Source,
    pub(crate) settings: Settings,
}

impl Given {
    pub(crate) fn inputs(&self) -> Inputs {
        Inputs::new(&self.source, &self.settings.task)
    }
}

#[pyclass(frozen, module = "relsep._native")]
pub(crate) struct Job {
    pub(crate) given: Given,
    /// Is called with the kind of an event, its text, and the share of the work that is done.
    listener: Py<PyAny>,
}

enum Message<T> {
    Event(&'static str, String, f64),
    Done(PyResult<T>),
}

#[pymethods]
impl Job {
    #[new]
    fn new(
        data: &Bound<'_, PyAny>,
        examples: Option<Batches>,
        mut options: Vec<OsString>,
        is_exact: bool,
        label_name: Option<String>,
        listener: Py<PyAny>,
    ) -> PyResult<Self> {
        let mut source = match data.extract::<PathBuf>() {
            Ok(path) => Source::from(path),
            Err(_) => {
                let tables: Vec<(String, Batches)> = data.extract()?;
                Source::tables(tables.into_iter().map(|(name, it)| (name, it.0)))
            }
        };
        if let Some(examples) = examples {
            source = source.with_examples(examples.0);
        }
        options.extend([
            "--".into(),
            source.path().map_or("tables".into(), Into::into),
        ]);
        let parse = match is_exact {
            true => Settings::parse_exact,
            false => Settings::parse,
        };
        let mut settings = parse(&options).map_err(OptionError::new_err)?;
        settings.task.derived_labels = label_name.is_some();
        settings.task.label_name = label_name;
        let given = Given { source, settings };
        Ok(Self { given, listener })
    }
}

impl Job {
    /// Does `work` without the interpreter's lock. An exception, as from Ctrl-C, cancels it.
    pub(crate) fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Given, &Control) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let (given, (sender, mut receiver)) = (self.given.clone(), mpsc::channel());
        let (events, limit) = (sender.clone(), given.settings.time_limit);
        let control = limit.map(|it| Control::default().with_time_limit(it));
        let control = control.unwrap_or_default().with_listener(move |event| {
            let message = match event {
                Event::Warning(text) => Message::Event("warning", text.into(), 0.0),
                Event::Note(text) => Message::Event("note", text.into(), 0.0),
                Event::Progress(step) => Message::Event("progress", step.to_string(), step.share()),
                _ => return,
            };
            // After a second Ctrl-C nobody listens.
            let _ = events.send(message);
        });
        // A pool of its own, as a shared one would not survive the fork of `multiprocessing`.
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK);
        let pool = pool
            .num_threads(given.settings.threads.unwrap_or(0))
            .build();
        let pool =
            pool.map_err(|it| InternalError::new_err(format!("cannot start threads: {it}")))?;
        let own = control.clone();
        pool.spawn(move || {
            let outcome = guarded(&given, || work(&given, &own));
            // The frames go back to Python before it can exit.
            drop(given);
            let _ = sender.send(Message::Done(outcome));
        });

        let mut interruption = None;
        loop {
            let receiver = &mut receiver;
            let heard = match py.detach(move || receiver.recv_timeout(PATIENCE)) {
                Ok(Message::Done(outcome)) => return interruption.map_or(outcome, Err),
                Ok(Message::Event(kind, text, share)) if interruption.is_none() => {
                    let event = (kind, self.given.settings.hide(&text), share);
                    self.listener.call1(py, event).map(drop)
                }
                Err(RecvTimeoutError::Disconnected) => {
                    Err(InternalError::new_err("a job was lost"))
                }
                _ => Ok(()),
            };
            if let Err(error) = heard.and_then(|()| py.check_signals()) {
                control.cancel();
                if interruption.is_some() {
                    return Err(error);
                }
                interruption = Some(error);
            }
        }
    }
}

fn guarded<T>(given: &Given, work: impl FnOnce() -> Result<T, Error>) -> PyResult<T> {
    let hide = |text: &str| given.settings.hide(text);
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome.map_err(|error| saying(&error, hide(&error.to_string()))),
        Err(payload) => {
            let cause = payload.downcast_ref::<String>().map(String::as_str);
            let cause = cause.or(payload.downcast_ref::<&str>().copied());
            let message = format!("this is a bug in relsep: {}", cause.unwrap_or("a panic"));
            Err(InternalError::new_err(hide(&message)))
        }
    }
}
