//! Runs one benchmark of `cargo xtask bench` on one thread, and prints its series as JSON.

mod inputs;
mod kernels;
mod literal;
mod meter;
mod problems;

use anyhow::{Context, Result};
use xtask::record::Series;

use problems::PROBLEMS;

fn main() -> Result<()> {
    let name = std::env::args().nth(1).context("name a benchmark")?;
    meter::on_one_thread(|| {
        if name == "kernels" {
            kernels::print();
            return Ok(());
        }
        let mut all = Vec::new();
        for problem in PROBLEMS.iter().filter(|problem| problem.name == name) {
            let point = |&size| {
                let point = (problem.run)(size);
                point.with_context(|| format!("{name}: {} {size}", problem.grows))
            };
            all.push(Series {
                name: name.clone(),
                grows: problem.grows.into(),
                problem: problem.problem.into(),
                prediction: problem.prediction.into(),
                is_exponential: problem.is_exponential,
                points: problem.sizes.iter().map(point).collect::<Result<_>>()?,
            });
        }
        println!("{}", serde_json::to_string(&all)?);
        Ok(())
    })
}
