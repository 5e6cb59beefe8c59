//! The labels of some examples, as a loss for each scorecard.

use std::sync::Arc;

use relsep_core::{BitSet, Examples};

use super::amount::{Absolute, Squared, mean, median};
use super::logistic::Logistic;
use super::loss::Loss;
use super::regression::Regression;
use super::softmax::Softmax;

#[derive(Clone)]
pub(crate) struct Objective {
    losses: Vec<Arc<dyn Loss>>,
    /// Each example's, which add up to the effective number of examples.
    pub(crate) weights: Vec<f32>,
    /// The examples of each class that gets a scorecard. There are none for an amount.
    pub(crate) classes: Vec<BitSet>,
    /// For an amount, what a score of zero stands for, and what one more does.
    pub(crate) scale: (f64, f64),
    /// The share of the prior that is still to be applied.
    prior: f64,
}

impl Objective {
    pub(crate) fn new(examples: &Examples) -> Self {
        let (len, is_absolute) = (
            examples.len(),
            examples.loss() == relsep_core::Loss::Absolute,
        );
        let given = |row: usize| examples.weights().map_or(1.0, |all| all[row]);
        let weights = Vec::from_iter((0..len).map(given));
        // Uneven weights hold less evidence than even ones.
        let unit = weights.iter().map(|it| it * it).sum::<f64>() / weights.iter().sum::<f64>();
        let weights = Vec::from_iter(weights.into_iter().map(|weight| (weight / unit) as f32));
        let padded = |of: &dyn Fn(usize) -> f64| {
            let all = (0..len)
                .map(|row| of(row) as f32)
                .chain(std::iter::repeat(0.0));
            Vec::from_iter(all.take(len.next_multiple_of(64)))
        };
        let count = examples.classes().len() as u32;
        let class = |class| BitSet::from_fn(len, |row| examples.labels()[row] == class);
        let classes = Vec::from_iter((u32::from(count == 2)..count).map(class));
        let (mut losses, mut scale) = (Vec::<Arc<dyn Loss>>::new(), (0.0, 1.0));
        for class in &classes {
            losses.push(Arc::new(Logistic(padded(&|row| {
                class.contains(row).into()
            }))));
        }
        if let Some(amounts) = examples.amounts() {
            let all = || amounts.iter().copied();
            scale = match is_absolute {
                true => {
                    let centre = median(all(), &weights);
                    (centre, mean(all().map(|x| (x - centre).abs()), &weights))
                }
                false => {
                    let centre = mean(all(), &weights);
                    (
                        centre,
                        mean(all().map(|x| (x - centre).powi(2)), &weights).sqrt(),
                    )
                }
            };
            scale.1 = if scale.1 > 0.0 { scale.1 } else { 1.0 };
            let labels = padded(&|row| (amounts[row] - scale.0) / scale.1);
            losses.push(match is_absolute {
                true => Arc::new(Absolute {
                    labels,
                    teacher: None,
                }),
                false => Arc::new(Squared(labels)),
            });
        }
        Self {
            losses,
            weights,
            classes,
            scale,
            prior: 1.0,
        }
    }

    /// The number of examples.
    pub(crate) fn len(&self) -> usize {
        self.weights.len()
    }

    /// For each scorecard, the model with no feature of the examples in `train`.
    pub(crate) fn bare(&self, train: &BitSet) -> Vec<Regression> {
        let counted = |row| {
            if train.contains(row) {
                self.weights[row]
            } else {
                0.0
            }
        };
        let weights: Arc<[f32]> = (0..self.len().next_multiple_of(64)).map(counted).collect();
        let bare = |loss: &Arc<dyn Loss>| {
            Regression::new(loss.clone(), weights.clone(), train.clone(), self.prior)
        };
        self.losses.iter().map(bare).collect()
    }

    /// With each label moved by that `share` of the way to what the scorecards' `scores` predict.
    pub(crate) fn smoothed(&self, scores: &[Vec<f32>], share: f32) -> Self {
        let smoothed = |(loss, net): (&Arc<dyn Loss>, Vec<f32>)| loss.smoothed(&net, share);
        Self {
            losses: self.losses.iter().zip(net(scores)).map(smoothed).collect(),
            // Those scores have had the prior already.
            prior: 1.0 - f64::from(share),
            ..self.clone()
        }
    }

    /// The weighted loss of each of the `rows`, given each scorecard's scores of just those.
    pub(crate) fn values(&self, rows: &[usize], scores: &[Vec<f32>]) -> Vec<f32> {
        let mut values = vec![0.0; rows.len()];
        for ((card, loss), net) in self.losses.iter().enumerate().zip(net(scores)) {
            for ((value, &row), score) in values.iter_mut().zip(rows).zip(net) {
                // Against the others' offsets, the loss of the true class is that of the softmax.
                if scores.len() == 1 || self.classes[card].contains(row) {
                    *value = self.weights[row] * loss.value(row, score);
                }
            }
        }
        values
    }
}

/// Each scorecard's scores, less what those of the other classes take away.
fn net(scores: &[Vec<f32>]) -> impl Iterator<Item = Vec<f32>> {
    let softmax = Softmax::new(scores.iter().map(Vec::as_slice));
    scores
        .iter()
        .cloned()
        .enumerate()
        .map(move |(card, mut own)| {
            if let Some(offsets) = softmax.as_ref().map(|all| all.offsets(card)) {
                (own.iter_mut().zip(&*offsets)).for_each(|(score, offset)| *score -= offset);
            }
            own
        })
}

#[cfg(test)]
mod tests {
    use relsep_core::Tuples;

    use super::*;

    #[test]
    fn each_loss_has_the_gradient_of_its_value_and_starts_at_its_best() {
        let (mut rng, len) = (fastrand::Rng::with_seed(3), 300);
        let tuples = Tuples::new(1, (0..len as u32).collect());
        let amounts = Vec::from_iter((0..len).map(|_| 90.0 * rng.f64().powi(3)));
        let of = |loss| Examples::of_amounts(tuples.clone(), amounts.clone(), loss).unwrap();
        let [squared, absolute] = [relsep_core::Loss::Squared, relsep_core::Loss::Absolute].map(of);
        let examples = [
            Examples::binary(tuples, |_| rng.u8(..3) == 0),
            squared,
            absolute,
        ];
        let mut all = Vec::from_iter(
            examples
                .iter()
                .map(|it| Objective::new(it).losses.remove(0)),
        );
        let scores = Vec::from_iter((0..len).map(|_| 12.0 * (rng.f32() - 0.5)));
        all.extend(
            all.clone()
                .iter()
                .map(|loss| loss.smoothed(&vec![0.1; len], 0.5)),
        );
        let weights = Vec::from_iter((0..len).map(|_| f32::from(rng.u8(..3))));
        for (at, loss) in all.iter().enumerate() {
            let (mut gradients, mut curvatures) = (vec![9.0; len], vec![9.0; len]);
            let total = loss.differentiate(&scores, &weights, [&mut gradients, &mut curvatures]);
            let each = (0..len).map(|row| loss.value(row, scores[row]));
            assert_eq!(loss.values(scores.clone()), Vec::from_iter(each));
            let of = |row: usize, score| f64::from(weights[row] * loss.value(row, score));
            assert!((total - (0..len).map(|row| of(row, scores[row])).sum::<f64>()).abs() < 0.01);
            for row in 0..len {
                let slope = (of(row, scores[row] - 0.01) - of(row, scores[row] + 0.01)) / 0.02;
                assert!((slope - f64::from(gradients[row])).abs() < 0.02 && curvatures[row] >= 0.0);
            }
            let flat = |by: f64| {
                (0..len)
                    .map(|row| of(row, (loss.start(&weights) + by) as f32))
                    .sum::<f64>()
            };
            assert!(at > 2 || flat(0.0) < flat(0.1).min(flat(-0.1)));
        }
        let plain = |score: f32| (1.0 + f64::from(score).exp()).ln();
        let logistic = Logistic(vec![0.0]);
        assert!(
            scores
                .iter()
                .all(|&s| (f64::from(logistic.value(0, s)) - plain(s)).abs() < 1e-5)
        );
    }
}
