//! The share of a fit that is done.

use std::sync::Mutex;

use relsep_core::{Budget, Progress};

/// From one share of the whole run to another.
#[derive(Clone, Copy)]
pub(crate) struct Part(f64, f64);

impl Part {
    pub(crate) const SEARCH: Self = Self(0.0, 0.8);
    pub(crate) const VALIDATION: Self = Self(0.8, 1.0);

    /// This one, from 0, of so many that are equal.
    pub(crate) fn turn(turn: usize, turns: usize) -> Self {
        Self(turn as f64 / turns as f64, (turn + 1) as f64 / turns as f64)
    }
}

/// A part of the whole run's progress, divided into steps.
pub(crate) struct Stretch {
    part: Part,
    steps: usize,
    done: Mutex<usize>,
}

impl Stretch {
    pub(crate) fn new(part: Part, steps: usize) -> Self {
        let done = Mutex::new(0);
        Self { part, steps, done }
    }

    /// For work that was not foreseen, and so has no stretch.
    pub(crate) fn silent() -> Self {
        Self::new(Part(0.0, 0.0), 0)
    }

    pub(crate) fn advance(&self, steps: usize, budget: &Budget) {
        // It is reported under the lock, so that progress never goes back.
        if self.steps > 0
            && let Ok(mut done) = self.done.lock()
        {
            *done = done.saturating_add(steps);
            let (Part(start, end), share) = (self.part, *done as f64 / self.steps as f64);
            budget.report(Progress::Fitted((1.0 - share) * start + share * end));
        }
    }
}
