//! What the benchmarks measure, and how two runs of them compare.

use serde::{Deserialize, Serialize};

/// Counts repeat, so this only lets small changes of the code pass.
const COUNT_SLACK: f64 = 1.1;
/// Other load can double a processor time, so a regression takes this factor and these seconds.
const TIME_SLACK: (f64, f64) = (4.0, 0.25);

/// One problem at growing sizes.
#[derive(Serialize, Deserialize)]
pub struct Series {
    /// The benchmark that it is part of.
    pub name: String,
    /// What grows. No other series of the benchmark has the same.
    pub grows: String,
    /// The problem, in words.
    pub problem: String,
    /// What the papers say of its growth.
    pub prediction: String,
    /// Whether that is a factor for each unit of size, and not a power of the size.
    pub is_exponential: bool,
    /// From the smallest size to the largest.
    pub points: Vec<Point>,
}

/// One problem at one size.
#[derive(Serialize, Deserialize)]
pub struct Point {
    /// In the unit that its series grows in.
    pub size: u32,
    /// What was found, in a few words.
    pub answer: String,
    /// What that took.
    pub cost: Cost,
    /// The processor seconds of the paper's own algorithm, if it was run.
    pub literal: Option<f64>,
}

/// The cost of a call on one thread. All but the time is counted, and so repeats.
#[derive(Serialize, Deserialize)]
pub struct Cost {
    /// What it spent of its `Budget`.
    pub steps: u64,
    /// The calls of the allocator.
    pub allocations: u64,
    /// The bytes that those asked for.
    pub allocated: u64,
    /// The most bytes held at once.
    pub peak: u64,
    /// The least processor time of a few runs.
    pub seconds: f64,
}

impl Cost {
    /// Each way in which this is clearly worse than `before`. Times count only on the same machine.
    pub fn regressions(&self, before: &Self, is_same_machine: bool) -> Vec<String> {
        let counts = [
            ("steps", before.steps, self.steps),
            ("allocations", before.allocations, self.allocations),
            ("bytes allocated", before.allocated, self.allocated),
            ("bytes at the peak", before.peak, self.peak),
        ];
        let mut worse = Vec::new();
        for (what, old, new) in counts {
            if new as f64 > COUNT_SLACK * old as f64 {
                worse.push(format!("{old} to {new} {what}"));
            }
        }
        let (old, new) = (before.seconds, self.seconds);
        if is_same_machine && new > TIME_SLACK.0 * old + TIME_SLACK.1 {
            worse.push(format!("{old:.3} to {new:.3} seconds"));
        }
        worse
    }
}
