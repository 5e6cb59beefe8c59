//! The threshold of a card for two classes, and what its scores mean.

use std::collections::BTreeMap;

use relsep_core::{BitSet, Calibration};

use crate::Threshold;

/// The thresholds that make no error, if there are any.
pub(super) fn separating(scores: &[i64], positive: &BitSet, weights: &[f32]) -> Option<(i64, i64)> {
    let counted = || (0..scores.len()).filter(|&row| weights[row] > 0.0);
    let side = |is_positive| counted().filter(move |&row| positive.contains(row) == is_positive);
    let lowest = side(true).map(|row| scores[row]).min()?;
    let highest = side(false).map(|row| scores[row]).max()?;
    (highest < lowest).then_some((highest + 1, lowest))
}

/// With a point for each rule: Laplace's odds for a row that one accepts, and for one that none does.
pub(super) fn of_rules(positive: &BitSet) -> Calibration {
    let odds = |count: usize| (count as f64 + 1.0).ln();
    let (accepted, rejected) = (
        odds(positive.count()),
        odds(positive.universe() - positive.count()),
    );
    Calibration::new(tidy(accepted + rejected), tidy(accepted))
}

/// Six digits, so that the model file is tidy.
pub(super) fn tidy(x: f64) -> f64 {
    (x * 1e6).round() / 1e6
}

/// Sets the intercept so that probabilities add up to the positives, and accepts from even odds.
/// If no score reaches those, it accepts from the score with the best F1.
pub(super) fn calibrate(
    scores: &[i64],
    positive: &BitSet,
    weights: &[f32],
    slope: f64,
) -> (i64, Calibration) {
    // The weight of all examples with each score, and of the positive ones.
    let mut tally: BTreeMap<i64, [f64; 2]> = BTreeMap::new();
    let rows = scores.iter().zip(weights).enumerate();
    for (row, (&score, &weight)) in rows.filter(|row| *row.1.1 > 0.0) {
        let [all, hits] = tally.entry(score).or_default();
        *all += f64::from(weight);
        *hits += f64::from(weight) * f64::from(positive.contains(row));
    }
    let positives: f64 = tally.values().map(|sums| sums[1]).sum();
    let expected = |intercept: f64| -> f64 {
        let hits = |(&score, sums): (&i64, &[f64; 2])| {
            sums[0] / (1.0 + (-slope * score as f64 - intercept).exp())
        };
        tally.iter().map(hits).sum()
    };
    let (mut low, mut high) = (-1e3, 1e3);
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        match expected(middle) < positives {
            true => low = middle,
            false => high = middle,
        }
    }
    let mut threshold = (-low / slope - 1e-6).ceil() as i64;
    if let Some((least, most)) = separating(scores, positive, weights)
        && !(least..=most).contains(&threshold)
    {
        return (
            threshold.clamp(least, most),
            Calibration::new(tidy(slope), tidy(slope / 2.0)),
        );
    } else if tally.len() > 1 && tally.range(threshold..).next().is_none() {
        let (mut flagged, mut best) = ([0.0; 2], 0.0);
        for (&score, sums) in tally.iter().skip(1).rev() {
            flagged = [flagged[0] + sums[0], flagged[1] + sums[1]];
            if flagged[1] / (flagged[0] + positives) > best {
                (threshold, best) = (score, flagged[1] / (flagged[0] + positives));
            }
        }
    }
    (
        threshold,
        Calibration::new(tidy(slope), tidy(low + slope * threshold as f64)),
    )
}

/// The `wanted` threshold in place of the `old` one, with the calibration that keeps each score's chance.
pub(super) fn moved(
    (old, calibration): (i64, Calibration),
    wanted: Threshold,
    scores: &[i64],
    weights: Option<&[f64]>,
) -> (i64, Calibration) {
    let Calibration { slope, offset, .. } = calibration;
    let least = match wanted {
        Threshold::Cost { miss, false_alarm } => {
            old + (((false_alarm / miss).ln() - offset) / slope - 1e-6).ceil() as i64
        }
        Threshold::Flag(share) => {
            let mut tally: BTreeMap<i64, f64> = BTreeMap::new();
            for (row, &score) in scores.iter().enumerate() {
                *tally.entry(score).or_default() += weights.map_or(1.0, |all| all[row]);
            }
            let mut room = share * tally.values().sum::<f64>() + 1e-9;
            let fitting = tally.iter().rev().take_while(|(_, weight)| {
                room -= **weight;
                room >= 0.0
            });
            // The top score is flagged even if too many have it, or the card would say nothing.
            let lowest = fitting.last().or(tally.last_key_value());
            lowest.map_or(old, |(&score, _)| {
                score + i64::from(tally.len() == 1 && share < 1.0)
            })
        }
    };
    (
        least,
        Calibration::new(slope, tidy(offset + slope * (least - old) as f64)),
    )
}
