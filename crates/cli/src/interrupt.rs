//! Ctrl-C ends the process at once until a search has begun. Then the first one only cancels that.

use std::sync::Mutex;

use relsep::workflow::Control;

/// The exit status of a process that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

static SEARCH: Mutex<Option<Control>> = Mutex::new(None);

/// From now on, Ctrl-C cancels the job under `control`.
pub(crate) fn cancels(control: &Control) {
    let Ok(mut search) = SEARCH.lock() else {
        return;
    };
    if search.replace(control.clone()).is_none() {
        // Without a handler Ctrl-C still ends the run, so a failure here is no reason to stop.
        let _ = ctrlc::set_handler(|| match SEARCH.lock().as_deref() {
            Ok(Some(control)) if !control.is_cancelled() => control.cancel(),
            _ => std::process::exit(INTERRUPTED),
        });
    }
    tracing::debug!("from now on, Ctrl-C gives the best answer so far");
}
