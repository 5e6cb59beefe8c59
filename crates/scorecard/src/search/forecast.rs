//! The second-order forecast of the loss as a line enters a model and another leaves, with all
//! weights refitted. It costs a few overlaps, and no refit.

use std::ops::Range;
use std::sync::Arc;

use relsep_core::BitSet;

use crate::objective::{Few, Matrix, Regression, dot};

/// What adding some features to a model would do.
pub(super) struct Forecast<'a> {
    model: &'a Regression,
    /// For each new feature, how far each weight of the model falls for each unit of its own.
    displacements: Vec<f64>,
    /// The inverse of their Hessian, beyond what the model explains.
    spread: Matrix,
    pub(super) weights: Few,
    /// The loss that they save.
    pub(super) gain: f64,
}

impl<'a> Forecast<'a> {
    pub(super) fn new(model: &'a Regression, new: &[Arc<BitSet>]) -> Self {
        let (old, len) = (model.features.len(), new.len());
        let mut displacements = vec![0.0; len * (2 * old + len)];
        let (falls, shared) = displacements.split_at_mut(len * old);
        for (at, shared) in shared.chunks_exact_mut(old + len).enumerate() {
            let (with_old, with_new) = shared.split_at_mut(old);
            model.overlaps(&new[at], &model.features, with_old);
            model.overlaps(&new[at], &new[..at], with_new);
            (model.inverse).add_times(with_old, &mut falls[at * old..][..old]);
        }
        let beyond = |i: usize, j: usize| {
            let own = &shared[i * (old + len)..];
            let explained = dot(&own[..old], &falls[j * old..]);
            match i == j {
                true => (own[0] - explained).max(0.0) + model.ridge(),
                false => own[old + j] - explained,
            }
        };
        let spread = Matrix::from_fn(len, beyond).inverse();
        let gradients = Few::from_iter(new.iter().map(|rows| model.gradient(rows)));
        let weights = spread.times(&gradients);
        displacements.truncate(len * old);
        Self {
            gain: dot(&weights, &gradients) / 2.0,
            model,
            displacements,
            spread,
            weights,
        }
    }

    /// What the first `count` of the new features save beside the others.
    pub(super) fn gain_of_first(&self, count: usize) -> f64 {
        let spread = Matrix::from_fn(count, |i, j| self.spread.row(i)[j]);
        spread.half_form(&mut self.weights.clone())
    }

    /// The loss that dropping some features of the model would then add.
    pub(super) fn loss_without(&self, features: Range<usize>) -> f64 {
        let (model, first) = (self.model, features.start);
        let falls = |at: usize| {
            self.displacements
                .iter()
                .skip(at)
                .step_by(model.features.len())
        };
        let mut weights = Few::from_slice(&model.weights[features.clone()]);
        let (mut row, mut spread) = (usize::MAX, Few::new());
        let covariances = Matrix::from_fn(features.len(), |i, j| {
            if row != i {
                let own = Few::from_iter(falls(first + i).copied());
                weights[i] -= dot(&own, &self.weights);
                (row, spread) = (i, self.spread.times(&own));
            }
            let added: f64 = falls(first + j).zip(&spread).map(|(a, b)| a * b).sum();
            model.inverse.row(first + i)[first + j] + added
        });
        covariances.half_form(&mut weights)
    }
}

#[cfg(test)]
mod tests {
    use relsep_core::{Examples, Tuples};

    use super::*;
    use crate::objective::Objective;

    /// With weak signals the loss is nearly quadratic, so forecasts must match real refits.
    #[test]
    fn forecasts_agree_with_refits() {
        let (mut rng, len) = (fastrand::Rng::with_seed(8), 6000);
        let common = BitSet::from_fn(len, |_| rng.bool());
        let mut alike = || BitSet::from_fn(len, |row| common.contains(row) ^ (rng.u8(..4) == 0));
        let sets: Vec<Arc<BitSet>> = (0..6).map(|_| alike().into()).collect();
        let examples = Examples::binary(Tuples::new(1, (0..len as u32).collect()), |row| {
            rng.u8(..20) < 9 + 3 * u8::from(common.contains(row))
        });
        let bare = Objective::new(&examples).bare(&BitSet::full(len)).remove(0);
        let fitted = |sets: &[Arc<BitSet>]| bare.with(sets.iter().map(|rows| (rows.clone(), 0.0)));
        for old in 1..5 {
            let (model, both) = (fitted(&sets[..old]), fitted(&sets));
            let forecast = Forecast::new(&model, &sets[old..]);
            assert!((model.loss - both.loss - forecast.gain).abs() < 0.1 + 0.06 * forecast.gain);
            let rest = fitted(&[&sets[..old], &sets[old + 1..]].concat()).loss - both.loss;
            assert!((rest - forecast.gain_of_first(1)).abs() < 0.1 + 0.06 * rest);
            let lost = forecast.loss_without(1..1 + old);
            let real = fitted(&sets[old..]).loss - both.loss;
            assert!((real - lost).abs() < 0.1 + 0.06 * lost, "{lost} for {real}");
        }
    }
}
