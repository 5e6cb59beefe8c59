//! Giving an optional step of a search a share of the budget.

use crate::{Budget, Stop};

impl Budget {
    /// Runs `step` with at most `steps` of work, which count against this budget too.
    ///
    /// Gives `None` if the step ran out of those or of memory, and an error if this budget has ended.
    pub fn attempt<T>(
        &self,
        steps: u64,
        step: impl FnOnce(&Self) -> Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        self.check()?;
        let share = self.clone().with_work(steps.min(self.left()));
        let outcome = step(&share);
        let left = self.spend(share.spent());
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(_) => left.map(|()| None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_that_runs_out_does_not_end_the_search() {
        let budget = Budget::default().with_work(100);
        assert_eq!(budget.attempt(10, |share| share.spend(5)), Ok(Some(())));
        assert_eq!(budget.attempt(10, |share| share.spend(50)), Ok(None));
        assert_eq!(budget.attempt(10, |share| share.spend(50)), Err(Stop::Work));
    }
}
