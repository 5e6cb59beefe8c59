//! A budget for the backtracking join, the one part of evaluation that can take more than a pass.

use std::sync::OnceLock;

use crate::{Budget, Stop};

#[derive(Debug)]
pub(crate) struct Limit {
    budget: Budget,
    /// Set once a join has been cut short, and so has given a wrong answer.
    stopped: OnceLock<Stop>,
}

impl Limit {
    pub(crate) fn new(budget: Budget) -> Self {
        let stopped = OnceLock::new();
        Self { budget, stopped }
    }

    /// Counts the steps, and tells whether the join may go on.
    pub(crate) fn allows(&self, steps: u64) -> bool {
        let outcome = self.budget.spend(steps);
        (outcome.map_err(|stop| self.stopped.set(stop))).is_ok()
    }

    pub(crate) fn stopped(&self) -> Option<Stop> {
        self.stopped.get().copied()
    }
}
