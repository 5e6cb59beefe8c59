//! How well scores agree with labels.

use relsep_core::{BitSet, Examples};

/// The chance that a positive outscores a negative, ties counting half; none without both.
pub(crate) fn auc(scored: impl Iterator<Item = (f64, bool)>) -> Option<f64> {
    let mut scored: Vec<(f64, bool)> = scored.collect();
    scored.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut positives, mut negatives, mut wins) = (0.0, 0.0, 0.0);
    for tied in scored.chunk_by(|a, b| a.0 == b.0) {
        let hits = tied.iter().filter(|example| example.1).count() as f64;
        let misses = tied.len() as f64 - hits;
        wins += hits * (negatives + misses / 2.0);
        (positives, negatives) = (positives + hits, negatives + misses);
    }
    (positives * negatives > 0.0).then(|| wins / (positives * negatives))
}

/// The mean `of` some `rows` of the `examples`, by their weights; 0 for none.
pub(crate) fn weighted_mean(examples: &Examples, rows: &BitSet, of: &dyn Fn(usize) -> f64) -> f64 {
    let weight = |row: usize| examples.weights().map_or(1.0, |all| all[row]);
    let (sum, all) = rows.iter().fold((0.0, 0.0), |(sum, all), row| {
        (sum + weight(row) * of(row), all + weight(row))
    });
    if all > 0.0 { sum / all } else { 0.0 }
}

pub(crate) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), x| (count + 1.0, sum + x));
    (count > 0.0).then(|| sum / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auc_agrees_with_counting_pairs() {
        let mut rng = fastrand::Rng::with_seed(5);
        for len in 0..40 {
            let scored: Vec<_> = (0..len)
                .map(|_| (f64::from(rng.u8(..6)), rng.bool()))
                .collect();
            let pairs = scored
                .iter()
                .flat_map(|a| scored.iter().map(move |b| (a, b)));
            let wins = pairs
                .filter(|(a, b)| a.1 && !b.1)
                .map(|(a, b)| (a.0.total_cmp(&b.0) as i8 + 1) as f64 / 2.0);
            assert_eq!(auc(scored.iter().copied()), mean(wins));
        }
    }
}
