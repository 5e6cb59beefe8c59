//! The loss of one class against the rest, whose score is a log-odds.

use std::sync::Arc;

use multiversion::multiversion;

use super::kernels::exp_of_minus;
use super::loss::Loss;

/// For each example, 1 if it is of the class and 0 if not; or in between, once smoothed.
pub(super) struct Logistic(pub(super) Vec<f32>);

impl Loss for Logistic {
    fn start(&self, weights: &[f32]) -> f64 {
        // Half an example of each kind keeps it finite.
        let (mut hits, mut misses) = (0.5, 0.5);
        for (&label, &weight) in self.0.iter().zip(weights) {
            hits += f64::from(weight * label);
            misses += f64::from(weight * (1.0 - label));
        }
        (hits / misses).ln()
    }

    fn value(&self, example: usize, score: f32) -> f32 {
        value(self.0[example], score, exp_of_minus(score.abs()))
    }

    fn values(&self, mut scores: Vec<f32>) -> Vec<f32> {
        values(&self.0, &mut scores);
        scores
    }

    fn differentiate(&self, scores: &[f32], weights: &[f32], slopes: [&mut [f32]; 2]) -> f64 {
        let [gradients, curvatures] = slopes;
        differentiate(&self.0, scores, weights, gradients, curvatures)
    }

    fn smoothed(&self, scores: &[f32], share: f32) -> Arc<dyn Loss> {
        let mut labels = self.0.clone();
        for (label, score) in labels.iter_mut().zip(scores) {
            *label += share * (1.0 / (1.0 + (-score).exp()) - *label);
        }
        Arc::new(Self(labels))
    }

    /// Where labels are all but certain, the prior outweighs their curvature and noise gains less.
    fn dispersion(&self, share: f64) -> f64 {
        share * share
    }

    fn separates(&self, scores: &[f32], weights: &[f32]) -> bool {
        let (mut lowest, mut highest) = (f32::INFINITY, f32::NEG_INFINITY);
        let counted = (scores.iter().zip(&self.0).zip(weights)).filter(|row| *row.1 > 0.0);
        counted.map(|row| row.0).all(|(&score, &label)| {
            match label > 0.5 {
                true => lowest = lowest.min(score),
                false => highest = highest.max(score),
            }
            lowest > highest
        })
    }
}

/// `small` is `exp(-|score|)`. Its `ln_1p` is a series that vectorises, good to six digits.
#[inline(always)]
fn value(label: f32, score: f32, small: f32) -> f32 {
    let z = small / (2.0 + small);
    let terms = [2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0];
    let series = terms.iter().fold(2.0 / 9.0, |sum, term| sum * z * z + term);
    let hinge = if score > 0.0 { 1.0 - label } else { -label } * score;
    hinge + z * series
}

#[multiversion(targets("x86_64+avx512vl", "x86_64+avx2"))]
fn values(labels: &[f32], scores: &mut [f32]) {
    for (score, &label) in scores.iter_mut().zip(labels) {
        *score = value(label, *score, exp_of_minus(score.abs()));
    }
}

/// Each lane adds in a fixed order, so results are the same with and without vector instructions.
#[multiversion(targets("x86_64+avx512vl", "x86_64+avx2"))]
fn differentiate(
    labels: &[f32],
    scores: &[f32],
    weights: &[f32],
    gradients: &mut [f32],
    curvatures: &mut [f32],
) -> f64 {
    let mut total = 0.0;
    let inputs = (labels.chunks(256).zip(scores.chunks(256))).zip(weights.chunks(256));
    let outputs = gradients.chunks_mut(256).zip(curvatures.chunks_mut(256));
    for (((labels, scores), weights), (gradients, curvatures)) in inputs.zip(outputs) {
        let (len, mut losses) = (scores.len().min(256), [0f32; 256]);
        let (labels, weights) = (&labels[..len], &weights[..len]);
        let (gradients, curvatures) = (&mut gradients[..len], &mut curvatures[..len]);
        for row in 0..len {
            let (label, score, weight) = (labels[row], scores[row], weights[row]);
            let small = exp_of_minus(score.abs());
            let likelier = 1.0 / (1.0 + small);
            let miss = small * likelier;
            gradients[row] = weight
                * if score > 0.0 {
                    label - 1.0 + miss
                } else {
                    label - miss
                };
            curvatures[row] = weight * miss * likelier;
            losses[row] = weight * value(label, score, small);
        }
        let mut sums = [0f32; 8];
        for losses in losses.as_chunks::<8>().0 {
            (0..8).for_each(|lane| sums[lane] += losses[lane]);
        }
        total += sums.map(f64::from).iter().sum::<f64>();
    }
    total
}
