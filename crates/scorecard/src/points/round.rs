//! From real weights to small whole numbers.

use crate::objective::{Regression, dot};
use crate::search::Selection;
use crate::tuning::{ROUNDING_NATS, ROUNDING_SHARE};

/// The largest points of a step that are tried, in turn, until rounding costs next to nothing.
const LARGEST_POINTS: [f64; 13] = [1., 2., 3., 4., 5., 6., 8., 10., 12., 15., 20., 30., 50.];

/// What a point is worth, and each scorecard's points, the intercept's first.
/// Where the weights make no error, `separates` tells whether points make none either.
pub(super) fn smallest(
    cards: &[Selection],
    separates: impl Fn(&[i64]) -> bool,
) -> (f64, Vec<Vec<i64>>) {
    let models = || cards.iter().map(|card| &card.model);
    let weights = models().flat_map(|model| &model.weights[1..]);
    let largest = weights.fold(0.0, |most, weight| weight.abs().max(most));
    let largest = if largest > 0.0 { largest } else { 1.0 };
    let loss = models().map(|model| model.loss).fold(0.0, f64::max);
    let allowed = (ROUNDING_NATS + ROUNDING_SHARE * loss) * cards.len() as f64;
    let mut best = (0.0, Vec::new());
    for unit in LARGEST_POINTS.map(|top| largest / top) {
        let (points, excesses): (Vec<_>, Vec<f64>) = models()
            .map(|model| round(model, unit, cards.len() > 1))
            .unzip();
        let done = match cards[0].model.separates() {
            true => separates(&points[0][1..]),
            false => excesses.iter().sum::<f64>() <= allowed,
        };
        best = (unit, points);
        if done {
            break;
        }
    }
    best
}

/// The weights in whole `unit`s, the intercept first, with the loss that this adds.
/// Each may also be rounded the other way, as errors of related features can cancel.
pub(super) fn round(model: &Regression, unit: f64, whole_intercept: bool) -> (Vec<i64>, f64) {
    let excess = |points: &mut [i64]| {
        let pairs = points.iter().zip(&model.weights);
        let mut errors: Vec<f64> = pairs.map(|(&p, w)| p as f64 * unit - w).collect();
        let first = model.hessian.row(0);
        errors[0] = -dot(&first[1..], &errors[1..]) / first[0];
        points[0] = ((model.weights[0] + errors[0]) / unit).round() as i64;
        if whole_intercept {
            errors[0] = points[0] as f64 * unit - model.weights[0];
        }
        dot(&errors, &model.hessian.times(&errors)) / 2.0
    };
    let mut points = Vec::from_iter(model.weights.iter().map(|w| (w / unit).round() as i64));
    let mut least = excess(&mut points);
    for at in (0..3).flat_map(|_| 1..model.weights.len()) {
        let (mut other, real) = (points.clone(), model.weights[at] / unit);
        other[at] = if (points[at] as f64) < real {
            real.ceil()
        } else {
            real.floor()
        } as i64;
        let cost = excess(&mut other);
        if cost < least {
            (points, least) = (other, cost);
        }
    }
    (points, least)
}
