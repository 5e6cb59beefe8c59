//! Gains and lift: how much of what is sought the highest predictions hold.

use super::chart::{Axis, Chart};
use super::markup::{Html, all};
use crate::words::percent;

/// The shares of the examples at which the curves are drawn are so many, and the first few are noise.
const STEPS: usize = 50;
/// The share that the captions speak of.
const TOP: f64 = 0.2;

/// Both charts, from each example's prediction and its part of what is `sought`.
/// There are none if some part is negative.
pub(super) fn charts(mut pairs: Vec<(f64, f64)>, sought: &str) -> Html {
    let total: f64 = pairs.iter().map(|pair| pair.1).sum();
    if total <= 0.0 || pairs.iter().any(|pair| pair.1 < 0.0) {
        return Html::default();
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let gain = |share: f64| held(&pairs, share) / total;
    let shares = || (0..=STEPS).map(|step| step as f64 / STEPS as f64);
    let across = || Axis::share("Examples taken, highest score first");

    let mut gains = Chart::new(across(), Axis::share("Found"));
    gains.line("reference", &[(0.0, 0.0), (1.0, 1.0)]);
    gains.line(
        "curve",
        &Vec::from_iter(shares().map(|share| (share, gain(share)))),
    );
    let reading = format!(
        "The top {} hold {} of {sought}.",
        percent(TOP),
        percent(gain(TOP))
    );
    gains.dot("chosen", (TOP, gain(TOP)), &reading);

    let lifts = Vec::from_iter(shares().skip(1).map(|share| (share, gain(share) / share)));
    let mut lift = Chart::new(
        across(),
        Axis::covering(
            "Times as much as by chance",
            lifts.iter().map(|it| it.1).chain([0.0]),
            0.1,
        ),
    );
    lift.line("reference", &[(0.0, 1.0), (1.0, 1.0)]);
    lift.line("curve", &lifts);
    let times = format!(
        "The top {} hold {:.1} times as much as a random pick would.",
        percent(TOP),
        gain(TOP) / TOP
    );
    lift.dot("chosen", (TOP, gain(TOP) / TOP), &times);
    all([gains.figure("Gains", &reading), lift.figure("Lift", &times)])
}

/// What the first `share` of the sorted pairs hold. Of a tie, it takes an even part.
fn held(sorted: &[(f64, f64)], share: f64) -> f64 {
    let mut room = share * sorted.len() as f64;
    let part = |tied: &[(f64, f64)]| {
        let taken = room.clamp(0.0, tied.len() as f64);
        room -= taken;
        tied.iter().map(|pair| pair.1).sum::<f64>() * taken / tied.len() as f64
    };
    sorted.chunk_by(|a, b| a.0 == b.0).map(part).sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_order_within_a_tie_gains_nothing() {
        let sorted = [(0.9, 1.0), (0.5, 1.0), (0.5, 0.0), (0.1, 0.0)];
        assert_eq!(
            [0.0, 0.25, 0.5, 1.0].map(|share| super::held(&sorted, share)),
            [0.0, 1.0, 1.5, 2.0]
        );
    }
}
