//! What a call costs.

use std::hint::black_box;

use anyhow::Result;
use cpu_time::ThreadTime;
use relsep_core::Budget;
use xtask::record::Cost;

/// A call is timed up to this many times, until the runs add up to this many seconds.
const REPEATS: (usize, f64) = (5, 1.0);

/// Allocations are counted for each thread, and repeat only where no work is stolen.
pub(crate) fn on_one_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
    pool.stack_size(8 << 20).build()?.install(work)
}

/// The result of a call, and its processor seconds.
pub(crate) fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = ThreadTime::now();
    (black_box(work()), start.elapsed().as_secs_f64())
}

pub(crate) fn measure<T>(mut work: impl FnMut(&Budget) -> Result<T>) -> Result<(T, Cost)> {
    // The first run is not counted, as it builds the indexes that an input keeps.
    let (answer, mut seconds) = timed(|| work(&Budget::default()));
    let (answer, mut total, mut runs) = (answer?, seconds, 1);
    loop {
        let budget = Budget::default();
        let (heap, again) =
            timed(|| allocation_counter::measure(|| drop(black_box(work(&budget)))));
        (seconds, total, runs) = (seconds.min(again), total + again, runs + 1);
        if runs == REPEATS.0 || total > REPEATS.1 {
            let cost = Cost {
                steps: budget.spent(),
                allocations: heap.count_total,
                allocated: heap.bytes_total,
                peak: heap.bytes_max,
                seconds,
            };
            return Ok((answer, cost));
        }
    }
}

#[cfg(test)]
mod tests {
    use relsep_cq_enum::{Extensions, Options};

    use super::*;
    use crate::problems::PROBLEMS;
    use crate::{inputs, literal};

    #[test]
    fn no_problem_regresses_against_itself() {
        for problem in PROBLEMS {
            let run = || {
                on_one_thread(|| (problem.run)(problem.sizes[0]))
                    .unwrap()
                    .cost
            };
            let (first, second) = (run(), run());
            assert!(first.allocations > 0);
            let changes = [
                first.regressions(&second, false),
                second.regressions(&first, false),
            ];
            assert_eq!(changes.concat(), [""; 0], "{}", problem.problem);
        }
    }

    #[test]
    fn a_worse_algorithm_is_a_regression() {
        let (db, tuples) = inputs::molecules(10);
        let costs = on_one_thread(|| {
            let fast =
                measure(|budget| Ok(Extensions::new(&db, &tuples, &Options::new(3), budget)?))?;
            let slow = measure(|_| literal::sets(&db, &tuples, 3))?;
            assert_eq!(fast.0.len(), slow.0);
            Ok((fast.1, slow.1))
        });
        let (fast, slow) = costs.unwrap();
        let worse = slow.regressions(&fast, false);
        assert!(
            worse.iter().any(|how| how.ends_with(" allocations")),
            "{worse:?}"
        );
    }
}
