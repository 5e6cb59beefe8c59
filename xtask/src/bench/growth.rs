//! The benchmarks on seeded inputs: their tables, and how their cost grows.

use anyhow::Result;
use xtask::record::{Cost, Series};

use super::measure::{self, mean};
use super::page::{MIB, Section, grouped, rough};
use super::setting::Bench;
use crate::shell;

type Figure = fn(&Cost) -> f64;

const WORKLOADS: [&str; 5] = ["--release", "--package", "xtask", "--example", "workloads"];

/// Builds the program in `xtask/workloads`, with cargo's progress on show.
pub(super) fn build() -> Result<()> {
    shell::run(shell::cargo(&["build"]).args(WORKLOADS))
}

/// What that program prints for a name.
pub(super) fn workload(name: &str) -> Result<String> {
    let mut run = shell::cargo(&["run", "--quiet"]);
    Ok(measure::output(run.args(WORKLOADS).arg(name))?.0)
}

pub(super) fn of(name: &str, bench: &Bench) -> Result<Option<Section>> {
    let all: Vec<Series> = serde_json::from_str(&workload(name)?)?;
    let tables: Vec<String> = all.iter().map(table).collect();
    bench.series.borrow_mut().extend(all);
    Ok(Some(tables.join("\n").into()))
}

fn table(series: &Series) -> String {
    let has_literal = series.points.iter().any(|point| point.literal.is_some());
    let mut table = Section::table(&format!(
        "{} | Answer | Steps | Allocated (MiB) | Peak (MiB) | Time (ms){}",
        series.grows,
        if has_literal {
            " | As in the paper (ms)"
        } else {
            ""
        }
    ));
    for point in &series.points {
        let cost = &point.cost;
        let steps = (cost.steps > 0).then(|| grouped(cost.steps));
        let cells = [
            point.answer.clone(),
            steps.unwrap_or_default(),
            rough(cost.allocated as f64 / MIB),
            rough(cost.peak as f64 / MIB),
            rough(1e3 * cost.seconds),
        ];
        let literal = has_literal.then(|| rough(point.literal.map(|seconds| 1e3 * seconds)));
        table.row(
            &grouped(point.size.into()),
            cells.into_iter().chain(literal),
        );
    }
    let figures: [(_, Figure); 3] = [
        ("steps", |cost| cost.steps as f64),
        ("allocated", |cost| cost.allocated as f64),
        ("time", |cost| cost.seconds),
    ];
    let measured = figures.into_iter().filter_map(|(what, figure)| {
        let points = series
            .points
            .iter()
            .map(|p| (p.size.into(), figure(&p.cost)));
        Some(format!("{what} {}", growth(points, series.is_exponential)?))
    });
    let (measured, predicted) = (Vec::from_iter(measured).join(", "), &series.prediction);
    table.paragraph(&format!(
        "- Predicted: {predicted}\n- Measured: {measured}."
    ));
    format!("{}\n\n{}", series.problem, table.text)
}

/// The power of the size, or its base, that fits the logarithms of the costs by least squares.
fn growth(points: impl Iterator<Item = (f64, f64)>, is_exponential: bool) -> Option<String> {
    let scaled = |(n, cost): (f64, f64)| (if is_exponential { n } else { n.ln() }, cost.ln());
    let points: Vec<_> = points.filter(|point| point.1 > 0.0).map(scaled).collect();
    let centre = mean(points.iter().map(|point| point.0))?;
    let covariance = mean(points.iter().map(|(x, y)| (x - centre) * y))?;
    let slope = covariance / mean(points.iter().map(|(x, _)| (x - centre).powi(2)))?;
    slope.is_finite().then(|| match is_exponential {
        true => format!("{:.2}^n", slope.exp()),
        false => format!("n^{slope:.2}"),
    })
}

#[cfg(test)]
mod tests {
    use super::growth;

    #[test]
    fn finds_a_power_and_a_base() {
        let of = |cost: fn(f64) -> f64| [2.0, 3.0, 8.0].map(|n| (n, cost(n))).into_iter();
        assert_eq!(growth(of(|n| 7.0 * n * n), false).unwrap(), "n^2.00");
        assert_eq!(growth(of(|n| 5.0 * 3f64.powf(n)), true).unwrap(), "3.00^n");
        assert_eq!(growth(of(|_| 0.0), false), None);
    }
}
