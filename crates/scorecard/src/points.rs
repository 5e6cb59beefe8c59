//! From real weights to small whole numbers of points, a threshold and a calibration.

use relsep_core::{BitSet, Calibration};

use crate::logistic::{Logistic, rivals};
use crate::matrix::dot;
use crate::search::Targets;

/// The largest points of a feature that are tried, in turn, until rounding costs next to nothing.
const LARGEST_POINTS: [f64; 13] = [1., 2., 3., 4., 5., 6., 8., 10., 12., 15., 20., 30., 50.];
/// What rounding may cost: these nats, and this share of the loss.
const ROUNDING_NATS: f64 = 0.1;
const ROUNDING_SHARE: f64 = 0.001;

/// For each scorecard, the points of its features and its threshold.
pub(crate) struct Points {
    pub(crate) cards: Vec<(Vec<i64>, i64)>,
    pub(crate) calibration: Calibration,
}

/// Fits the features of each class, given as their rows, and rounds the weights.
/// The log-odds are then stretched by `trust`.
pub(crate) fn assign(
    classes: &[BitSet],
    features: &[&[BitSet]],
    targets: &[Targets],
    trust: f64,
) -> Points {
    if let ([class], [rules]) = (classes, features) {
        // Rules that make no error read best with a point each.
        let scores = scores(&vec![1; rules.len()], rules, class);
        if let Some((1, _)) = separating(&scores, class) {
            return of_rules(rules.len(), class);
        }
    }
    let models = fit_weights(classes, features, targets);
    let weights = models.iter().flat_map(|model| &model.weights[1..]);
    let largest = weights.fold(0.0, |most, weight| weight.abs().max(most));
    let largest = if largest > 0.0 { largest } else { 1.0 };
    let loss = models.iter().map(|model| model.loss).fold(0.0, f64::max);
    let mut best = (0.0, Vec::new());
    for top in LARGEST_POINTS {
        let rounded: Vec<_> = models
            .iter()
            .map(|m| round(m, largest / top, models.len() > 1))
            .collect();
        let excess: f64 = rounded.iter().map(|card| card.1).sum();
        let allowed = (ROUNDING_NATS + ROUNDING_SHARE * loss) * models.len() as f64;
        best = (
            largest / top,
            rounded.into_iter().map(|card| card.0).collect(),
        );
        // Where the weights make no error, the smallest points that make none either will do.
        let done = match models[0].separates() {
            true => separating(
                &scores(&best.1[0][1..], features[0], &classes[0]),
                &classes[0],
            )
            .is_some(),
            false => excess <= allowed,
        };
        if done {
            break;
        }
    }
    let (unit, cards): (f64, Vec<Vec<i64>>) = best;
    let slope = unit * trust;
    if let [points] = &cards[..] {
        let scores = scores(&points[1..], features[0], &classes[0]);
        return calibrate(points[1..].to_vec(), &scores, &classes[0], slope);
    }
    Points {
        cards: cards
            .iter()
            .map(|card| (card[1..].to_vec(), -card[0]))
            .collect(),
        calibration: Calibration::new(slope, 0.0),
    }
}

/// A point for each rule, with Laplace's odds for a row that one accepts and for one that none does.
fn of_rules(rules: usize, positive: &BitSet) -> Points {
    let odds = |count: usize| (count as f64 + 1.0).ln();
    let (accepted, rejected) = (
        odds(positive.count()),
        odds(positive.universe() - positive.count()),
    );
    Points {
        cards: vec![(vec![1; rules], 1)],
        calibration: Calibration::new(tidy(accepted + rejected), tidy(accepted)),
    }
}

/// Six digits, so that the model file is tidy.
fn tidy(x: f64) -> f64 {
    (x * 1e6).round() / 1e6
}

fn fit_weights(classes: &[BitSet], features: &[&[BitSet]], targets: &[Targets]) -> Vec<Logistic> {
    let model = |(class, features): (&BitSet, &&[BitSet])| {
        let mut model = Logistic::new(BitSet::full(class.universe()), class);
        model
            .features
            .extend(features.iter().cloned().map(Into::into));
        model.weights.resize(model.features.len(), 0.0);
        model.refit();
        model
    };
    let mut models: Vec<Logistic> = classes.iter().zip(features).map(model).collect();
    for (model, targets) in models.iter_mut().zip(targets) {
        *model = model.clone().smoothed(targets);
    }
    let sweeps = if models.len() > 1 { 6 } else { 0 };
    for class in (0..sweeps).flat_map(|_| 0..classes.len()) {
        let rivals = rivals(models.iter(), class);
        models[class].face(rivals);
    }
    models
}

/// The weights in whole `unit`s, the intercept first, with the loss that this adds.
/// Neighbouring points are tried too, as errors of related features can cancel.
fn round(model: &Logistic, unit: f64, whole_intercept: bool) -> (Vec<i64>, f64) {
    let excess = |points: &mut [i64]| {
        let mut errors: Vec<f64> = points
            .iter()
            .zip(&model.weights)
            .map(|(&p, w)| p as f64 * unit - w)
            .collect();
        let first = model.hessian.row(0);
        errors[0] = -dot(&first[1..], &errors[1..]) / first[0];
        points[0] = ((model.weights[0] + errors[0]) / unit).round() as i64;
        if whole_intercept {
            errors[0] = points[0] as f64 * unit - model.weights[0];
        }
        dot(&errors, &model.hessian.times(&errors)) / 2.0
    };
    let mut points: Vec<i64> = model
        .weights
        .iter()
        .map(|w| (w / unit).round() as i64)
        .collect();
    let mut least = excess(&mut points);
    for at in (0..3).flat_map(|_| 1..model.weights.len()) {
        let mut other = points.clone();
        other[at] += if (points[at] as f64) < model.weights[at] / unit {
            1
        } else {
            -1
        };
        let cost = excess(&mut other);
        if cost < least {
            (points, least) = (other, cost);
        }
    }
    (points, least)
}

fn scores(points: &[i64], features: &[BitSet], class: &BitSet) -> Vec<i64> {
    let mut scores = vec![0; class.universe()];
    for (rows, points) in features.iter().zip(points) {
        rows.iter().for_each(|row| scores[row] += points);
    }
    scores
}

/// The thresholds that make no error, if there are any.
fn separating(scores: &[i64], positive: &BitSet) -> Option<(i64, i64)> {
    let lowest = positive.iter().map(|row| scores[row]).min()?;
    let highest = positive
        .clone()
        .complement()
        .iter()
        .map(|row| scores[row])
        .max()?;
    (highest < lowest).then_some((highest + 1, lowest))
}

/// Sets the intercept so that probabilities add up to the positives, and accepts from one half.
fn calibrate(points: Vec<i64>, scores: &[i64], positive: &BitSet, slope: f64) -> Points {
    let mut sorted = scores.to_vec();
    sorted.sort_unstable();
    let tally: Vec<(f64, f64)> = sorted
        .chunk_by(|a, b| a == b)
        .map(|same| (same[0] as f64, same.len() as f64))
        .collect();
    let expected = |intercept: f64| -> f64 {
        let hits = |(score, count): &(f64, f64)| count / (1.0 + (-slope * score - intercept).exp());
        tally.iter().map(hits).sum()
    };
    let (mut low, mut high) = (-1e3, 1e3);
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        match expected(middle) < positive.count() as f64 {
            true => low = middle,
            false => high = middle,
        }
    }
    let mut threshold = (-low / slope - 1e-6).ceil() as i64;
    let mut offset = low + slope * threshold as f64;
    if let Some((least, most)) = separating(scores, positive)
        && !(least..=most).contains(&threshold)
    {
        (threshold, offset) = (threshold.clamp(least, most), slope / 2.0);
    }
    Points {
        cards: vec![(points, threshold)],
        calibration: Calibration::new(tidy(slope), tidy(offset)),
    }
}
