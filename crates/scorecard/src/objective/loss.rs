//! All that the search knows of labels.

use std::sync::Arc;

/// The negative log-likelihood of each example's label, in nats, given its score.
///
/// Slices have an entry for each example, and may be padded with examples that weigh nothing.
pub(crate) trait Loss: Send + Sync {
    /// The best score for all examples alike.
    fn start(&self, weights: &[f32]) -> f64;

    /// The loss of one example.
    fn value(&self, example: usize, score: f32) -> f32;

    /// That of each example in place of its score.
    fn values(&self, mut scores: Vec<f32>) -> Vec<f32> {
        let each = scores.iter_mut().enumerate();
        each.for_each(|(example, score)| *score = self.value(example, *score));
        scores
    }

    /// Sets the gradient of each example's weighted log-likelihood and the curvature of its loss,
    /// and gives the sum of those losses.
    fn differentiate(&self, scores: &[f32], weights: &[f32], slopes: [&mut [f32]; 2]) -> f64;

    /// The same loss, with each label moved by that `share` of the way to what its score predicts.
    fn smoothed(&self, scores: &[f32], share: f32) -> Arc<dyn Loss>;

    /// How much of the labels' noise is left, if that `share` of the loss is. A gain counts beside this.
    fn dispersion(&self, share: f64) -> f64;

    /// Whether some threshold on the scores makes no error.
    fn separates(&self, _scores: &[f32], _weights: &[f32]) -> bool {
        false
    }
}
