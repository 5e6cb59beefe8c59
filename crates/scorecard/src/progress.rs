//! The share of a fit that is done.

use std::sync::Mutex;

use relsep_core::{Budget, Progress};

/// A stretch of the whole run's progress, divided into steps.
pub(crate) struct Stretch {
    /// It is this one, from 0, of so many.
    turn: (usize, usize),
    steps: usize,
    done: Mutex<usize>,
}

impl Stretch {
    pub(crate) fn new(turn: (usize, usize), steps: usize) -> Self {
        let done = Mutex::new(0);
        Self { turn, steps, done }
    }

    /// For work that was not foreseen, and so has no stretch.
    pub(crate) fn silent() -> Self {
        Self::new((0, 0), 0)
    }

    pub(crate) fn advance(&self, steps: usize, budget: &Budget) {
        // It is reported under the lock, so that progress never goes back.
        if self.steps > 0
            && let Ok(mut done) = self.done.lock()
        {
            *done = done.saturating_add(steps);
            let turns = self.turn.0 as f64 + *done as f64 / self.steps as f64;
            budget.report(Progress::Fitted(turns / self.turn.1 as f64));
        }
    }
}
