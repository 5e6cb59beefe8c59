//! The losses of an amount. Labels and scores are in units of the labels' spread.

use std::sync::Arc;

use super::loss::Loss;
use crate::tuning::{BANDWIDTH, ROUNDED};

/// Half the squared error, whose best score is a mean.
pub(super) struct Squared(pub(super) Vec<f32>);

/// The pseudo-Huber loss, which stands in for the absolute error. Its best score is nearly a median.
pub(super) struct Absolute {
    pub(super) labels: Vec<f32>,
    /// What each error is measured against besides, and the share of the loss that is on that.
    pub(super) teacher: Option<(Vec<f32>, f32)>,
}

/// The weighted mean.
pub(super) fn mean(values: impl Iterator<Item = f64>, weights: &[f32]) -> f64 {
    let add = |(sum, all), (value, &weight): (f64, &f32)| {
        (sum + f64::from(weight) * value, all + f64::from(weight))
    };
    let (sum, all) = values.zip(weights).fold((0.0, 1e-300), add);
    sum / all
}

/// The weighted median.
pub(super) fn median(values: impl Iterator<Item = f64>, weights: &[f32]) -> f64 {
    let mut sorted = Vec::from_iter(values.zip(weights.iter().copied().map(f64::from)));
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = sorted.iter().map(|entry| entry.1).sum::<f64>() / 2.0;
    let middle = sorted.into_iter().find(|entry| {
        left -= entry.1;
        left <= 0.0
    });
    middle.map_or(0.0, |entry| entry.0)
}

/// Sets the slopes from `of`, which gives an example's loss, gradient and curvature.
#[inline(always)]
fn differentiate(weights: &[f32], slopes: [&mut [f32]; 2], of: impl Fn(usize) -> [f32; 3]) -> f64 {
    let ([gradients, curvatures], mut total) = (slopes, 0.0);
    for (row, weight) in weights.iter().enumerate() {
        let [loss, gradient, curvature] = of(row).map(|part| weight * part);
        (gradients[row], curvatures[row]) = (gradient, curvature);
        total += f64::from(loss);
    }
    total
}

impl Loss for Squared {
    fn start(&self, weights: &[f32]) -> f64 {
        mean(self.0.iter().copied().map(f64::from), weights)
    }

    fn value(&self, example: usize, score: f32) -> f32 {
        (self.0[example] - score).powi(2) / 2.0
    }

    fn differentiate(&self, scores: &[f32], weights: &[f32], slopes: [&mut [f32]; 2]) -> f64 {
        differentiate(weights, slopes, |row| {
            [self.value(row, scores[row]), self.0[row] - scores[row], 1.0]
        })
    }

    fn smoothed(&self, scores: &[f32], share: f32) -> Arc<dyn Loss> {
        let mut labels = self.0.clone();
        (labels.iter_mut().zip(scores))
            .for_each(|(label, score)| *label += share * (score - *label));
        Arc::new(Self(labels))
    }

    fn dispersion(&self, share: f64) -> f64 {
        share
    }
}

impl Absolute {
    /// The curvature is the density of errors near zero, as the true one is too spiky to step by.
    #[inline(always)]
    fn parts(&self, row: usize, score: f32) -> [f32; 3] {
        let against = |target: f32, rounded: f32, share: f32| {
            let error = target - score;
            let distance = (error * error + rounded * rounded).sqrt();
            let width = rounded.max(BANDWIDTH).powi(2);
            let curvature = width / (error * error + width).sqrt().powi(3) + ROUNDED;
            [distance - rounded, error / distance, curvature].map(|part| share * part)
        };
        let Some((scores, share)) = &self.teacher else {
            return against(self.labels[row], ROUNDED, 1.0);
        };
        // The expected error is smooth round a prediction, over about the labels' spread.
        let (own, taught) = (
            against(self.labels[row], ROUNDED, 1.0 - share),
            against(scores[row], 2.0 * BANDWIDTH, *share),
        );
        [0, 1, 2].map(|part| own[part] + taught[part])
    }
}

impl Loss for Absolute {
    fn start(&self, weights: &[f32]) -> f64 {
        median(self.labels.iter().copied().map(f64::from), weights)
    }

    fn value(&self, example: usize, score: f32) -> f32 {
        self.parts(example, score)[0]
    }

    fn differentiate(&self, scores: &[f32], weights: &[f32], slopes: [&mut [f32]; 2]) -> f64 {
        differentiate(weights, slopes, |row| self.parts(row, scores[row]))
    }

    fn smoothed(&self, scores: &[f32], share: f32) -> Arc<dyn Loss> {
        let mut scores = scores.to_vec();
        scores.resize(self.labels.len(), 0.0);
        let (labels, teacher) = (self.labels.clone(), Some((scores, share)));
        Arc::new(Self { labels, teacher })
    }

    /// Normal noise moves a median by so much more than a mean.
    fn dispersion(&self, share: f64) -> f64 {
        std::f64::consts::FRAC_PI_2 * share
    }
}
