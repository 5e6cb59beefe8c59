//! Progress, reported as `tracing` events with the target `relsep::progress`.

use std::sync::Mutex;

/// A stretch of the whole run's progress, divided into steps.
pub(crate) struct Progress {
    start: usize,
    total: usize,
    steps: usize,
    done: Mutex<usize>,
}

/// The length of one fit's stretch.
const LENGTH: usize = 1000;

impl Progress {
    /// The stretch of fit number `fit` of `fits`.
    pub(crate) fn new((fit, fits): (usize, usize), steps: usize) -> Self {
        Self {
            start: fit * LENGTH,
            total: fits * LENGTH,
            steps,
            done: Mutex::new(0),
        }
    }

    /// For work that was not foreseen, and so has no stretch.
    pub(crate) fn silent() -> Self {
        Self::new((0, 0), 0)
    }

    pub(crate) fn advance(&self, steps: usize) {
        // The event is sent under the lock, so that progress never goes back.
        if self.steps > 0
            && let Ok(mut so_far) = self.done.lock()
        {
            *so_far = so_far.saturating_add(steps);
            let done = self.start + (*so_far as f64 / self.steps as f64 * LENGTH as f64) as usize;
            tracing::info!(target: "relsep::progress", done, total = self.total);
        }
    }
}
