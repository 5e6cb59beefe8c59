//! The points of the charts, from held-out predictions.

/// A probability, and whether the event came about.
pub(super) type Outcome = (f64, bool);

/// The most points on a curve.
const POINTS: usize = 300;

/// The numbers of misses and hits among the outcomes above each probability, from the highest on.
fn tallies(outcomes: &[Outcome]) -> Vec<(f64, f64)> {
    let mut sorted = outcomes.to_vec();
    sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut misses, mut hits) = (0, 0);
    let tally = |tied: &[Outcome]| {
        let own = tied.iter().filter(|outcome| outcome.1).count();
        (misses, hits) = (misses + tied.len() - own, hits + own);
        (misses as f64, hits as f64)
    };
    let all: Vec<_> = sorted.chunk_by(|a, b| a.0 == b.0).map(tally).collect();
    let stride = all.len().div_ceil(POINTS).max(1);
    all.rchunks(stride)
        .rev()
        .map(|run| run[run.len() - 1])
        .collect()
}

/// The false and true positive rates at each threshold.
pub(super) fn roc(outcomes: &[Outcome]) -> Vec<(f64, f64)> {
    let tallies = tallies(outcomes);
    let (negatives, positives) = tallies.last().copied().unwrap_or_default();
    let rates =
        |(misses, hits): (f64, f64)| (misses / negatives.max(1.0), hits / positives.max(1.0));
    [(0.0, 0.0)].into_iter().chain(tallies).map(rates).collect()
}

/// The share of the outcomes kept at each threshold, and the share of those that came about.
pub(super) fn surest(outcomes: &[Outcome]) -> Vec<(f64, f64)> {
    let shares = |(misses, hits)| {
        (
            (misses + hits) / outcomes.len() as f64,
            hits / (misses + hits),
        )
    };
    tallies(outcomes).into_iter().map(shares).collect()
}

/// Outcomes with similar probabilities.
#[derive(Debug, PartialEq)]
pub(super) struct Bin {
    pub(super) size: usize,
    pub(super) predicted: f64,
    pub(super) observed: f64,
}

/// The bins, of up to ten equally wide ones, that are not empty.
pub(super) fn calibration(outcomes: &[Outcome]) -> Vec<Bin> {
    let count = (outcomes.len() / 60).clamp(3, 10);
    let mut sums = vec![(0, 0.0, 0.0); count];
    for &(probability, happened) in outcomes {
        let sum = &mut sums[((probability * count as f64) as usize).min(count - 1)];
        *sum = (sum.0 + 1, sum.1 + probability, sum.2 + f64::from(happened));
    }
    let bin = |(size, predicted, observed): (usize, f64, f64)| Bin {
        size,
        predicted: predicted / size as f64,
        observed: observed / size as f64,
    };
    sums.into_iter().filter(|sum| sum.0 > 0).map(bin).collect()
}

impl Bin {
    /// Wilson's 95% interval for the observed share.
    pub(super) fn interval(&self) -> (f64, f64) {
        let (p, n, z) = (self.observed, self.size as f64, 1.96_f64);
        let (centre, scale) = (p + z * z / (2.0 * n), 1.0 + z * z / n);
        let spread = z * (p * (1.0 - p) / n + z * z / (4.0 * n * n)).sqrt();
        ((centre - spread) / scale, (centre + spread) / scale)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OUTCOMES: [Outcome; 4] = [(0.5, false), (1.0, true), (0.5, true), (0.0, false)];

    #[test]
    fn tied_probabilities_make_one_step() {
        assert_eq!(
            roc(&OUTCOMES),
            [(0.0, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 1.0)]
        );
        assert_eq!(
            surest(&OUTCOMES),
            [(0.25, 1.0), (0.75, 2.0 / 3.0), (1.0, 0.5)]
        );
    }

    #[test]
    fn bins_have_their_shares_and_intervals() {
        let bins = calibration(&OUTCOMES);
        let shares: Vec<_> = bins.iter().map(|bin| (bin.size, bin.observed)).collect();
        assert_eq!(shares, [(1, 0.0), (2, 0.5), (1, 1.0)]);
        let (low, high) = bins[1].interval();
        assert!((low - 0.0945).abs() < 1e-4 && (high - 0.9055).abs() < 1e-4);
    }
}
