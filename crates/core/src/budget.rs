//! How long a search may run, and what it answers when it may not finish.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::Progress;

/// Why a search ended before its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// The allowed steps were used up.
    #[error("the work budget ran out")]
    Work,
    /// The search would have passed its memory limit.
    #[error("the memory budget ran out")]
    Memory,
    /// The time limit passed.
    #[error("the time limit passed")]
    Time,
    /// [`Budget::cancel`] was called.
    #[error("the run was interrupted")]
    Cancelled,
}

/// The answer to an exact question. Running out of budget is never a no.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict<Y, N, U = Stop> {
    /// Yes, with a witness.
    Yes(Y),
    /// No, with the reason.
    No(N),
    /// Undecided, with how far the search got.
    Unknown(U),
}

/// Limits on a search. Clones share the work spent and the cancellation.
///
/// The default has no limit. Only a time limit makes a result depend on the machine.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    work: Option<u64>,
    deadline: Option<Instant>,
    spent: Arc<AtomicU64>,
    cancelled: Arc<AtomicBool>,
    listener: Option<Listener>,
}

#[derive(Clone)]
struct Listener(Arc<dyn Fn(Progress) + Send + Sync>);

// A budget stays usable across `catch_unwind`, whatever listens to it.
impl std::panic::UnwindSafe for Listener {}
impl std::panic::RefUnwindSafe for Listener {}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Listener")
    }
}

impl Budget {
    /// Allows `steps` steps, counted afresh. A step is about one tuple or word looked at.
    #[must_use]
    pub fn with_work(self, steps: u64) -> Self {
        let (work, spent) = (Some(steps), Arc::default());
        Self {
            work,
            spent,
            ..self
        }
    }

    /// Ends the search once `limit` has passed from now.
    #[must_use]
    pub fn with_time_limit(self, limit: Duration) -> Self {
        let deadline = Instant::now().checked_add(limit);
        Self { deadline, ..self }
    }

    /// Has searches tell `listener` how far they have got. It may be called on any thread.
    #[must_use]
    pub fn with_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        let listener = Some(Listener(Arc::new(listener)));
        Self { listener, ..self }
    }

    /// Tells the listener, if there is one.
    pub fn report(&self, progress: Progress) {
        if let Some(Listener(listener)) = &self.listener {
            listener(progress);
        }
    }

    /// Asks every search that holds a clone to stop soon.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Whether the search may go on. This may read the clock, so call it between batches of work.
    pub fn check(&self) -> Result<(), Stop> {
        self.spend(0)
    }

    /// Counts `steps` of work, then does as [`check`](Self::check).
    pub fn spend(&self, steps: u64) -> Result<(), Stop> {
        let spent = self.spent.fetch_add(steps, Relaxed).saturating_add(steps);
        if self.cancelled.load(Relaxed) {
            Err(Stop::Cancelled)
        } else if self.work.is_some_and(|work| spent > work) {
            Err(Stop::Work)
        } else if self.deadline.is_some_and(|end| Instant::now() >= end) {
            Err(Stop::Time)
        } else {
            Ok(())
        }
    }

    /// The steps that may still be spent.
    pub(crate) fn left(&self) -> u64 {
        self.work.unwrap_or(u64::MAX).saturating_sub(self.spent())
    }

    /// The steps counted so far.
    pub fn spent(&self) -> u64 {
        self.spent.load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_names_itself() {
        let budget = Budget::default().with_work(10);
        assert_eq!(budget.spend(10), Ok(()));
        assert_eq!(budget.clone().spend(1), Err(Stop::Work));
        budget.clone().with_work(5).cancel();
        assert_eq!(budget.check(), Err(Stop::Cancelled));
        let late = Budget::default().with_time_limit(Duration::ZERO);
        assert_eq!(late.check(), Err(Stop::Time));
    }
}
