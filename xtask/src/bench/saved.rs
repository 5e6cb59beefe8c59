//! A run of the benchmarks as a file, for `--save` and `--against`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use xtask::record::{Point, Series};

#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    pub(super) machine: String,
    pub(super) series: Vec<Series>,
}

impl Saved {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
        read().with_context(|| format!("cannot read {} as a run from --save", path.display()))
    }

    pub(super) fn write(&self, path: &Path) -> Result<()> {
        let written = fs::write(path, serde_json::to_string_pretty(self)? + "\n");
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    fn points(&self) -> impl Iterator<Item = (String, &Point)> {
        self.series.iter().flat_map(|series| {
            let (name, unit) = (&series.name, series.grows.to_lowercase());
            let points = series.points.iter();
            points.map(move |point| (format!("{name} at {} {unit}", point.size), point))
        })
    }

    /// Prints what has changed since `before`, and fails on a regression.
    pub(super) fn compare(&self, before: &Self) -> Result<()> {
        let (mut compared, mut regressed) = (0, 0);
        for (place, new) in self.points() {
            let Some((_, old)) = before.points().find(|old| old.0 == place) else {
                println!("- Not in the saved run: {place}.");
                continue;
            };
            let is_same_machine = self.machine == before.machine;
            let worse = new.cost.regressions(&old.cost, is_same_machine);
            if !worse.is_empty() {
                println!("- Regression: {place}, from {}.", worse.join(", "));
            } else if !old.cost.regressions(&new.cost, is_same_machine).is_empty() {
                println!("- Cheaper: {place}.");
            }
            if new.answer != old.answer {
                println!(
                    "- Another answer: {place}, from \"{}\" to \"{}\".",
                    old.answer, new.answer
                );
            }
            compared += 1;
            regressed += usize::from(!worse.is_empty());
        }
        ensure!(compared > 0, "the saved run has none of these benchmarks");
        ensure!(
            regressed == 0,
            "{regressed} of {compared} measurements regressed"
        );
        println!("No regression in {compared} measurements.");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Saved;

    fn run(machine: &str, name: &str, steps: u64, seconds: f64) -> Saved {
        let cost = json!({"steps": steps, "allocations": 9, "allocated": 99, "peak": 50, "seconds": seconds});
        let series = json!({
            "name": name, "grows": "Rows", "problem": "", "prediction": "", "is_exponential": false,
            "points": [{"size": 10, "answer": "yes", "cost": cost}],
        });
        serde_json::from_value(json!({"machine": machine, "series": [series]})).unwrap()
    }

    #[test]
    fn only_more_work_or_far_more_time_fails() {
        let failure = |new: Saved| {
            let outcome = new.compare(&run("a", "qbe", 1000, 1.0));
            outcome.err().map(|error| error.to_string())
        };
        let regressed = Some("1 of 1 measurements regressed".into());
        assert_eq!(failure(run("a", "qbe", 1000, 3.0)), None);
        assert_eq!(failure(run("a", "qbe", 500, 1.0)), None);
        assert_eq!(failure(run("b", "qbe", 1000, 9.0)), None);
        assert_eq!(failure(run("a", "qbe", 1000, 9.0)), regressed);
        assert_eq!(failure(run("b", "qbe", 1200, 0.5)), regressed);
        assert!(
            failure(run("a", "fit", 1000, 1.0))
                .unwrap()
                .contains("none of these")
        );
    }
}
