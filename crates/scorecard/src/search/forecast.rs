//! The second-order forecast of the loss as a line enters a model and another leaves, with all
//! weights refitted. It costs a few overlaps, and no refit.

use std::ops::Range;
use std::sync::Arc;

use relsep_core::BitSet;

use crate::objective::{Matrix, Regression, dot};

/// What adding some features to a model would do.
pub(super) struct Forecast<'a> {
    model: &'a Regression,
    /// For each new feature, how far each weight of the model falls for each unit of its own.
    displacements: Vec<Vec<f64>>,
    /// The inverse of their Hessian, beyond what the model explains.
    spread: Matrix,
    pub(super) weights: Vec<f64>,
    /// The loss that they save.
    pub(super) gain: f64,
}

impl<'a> Forecast<'a> {
    pub(super) fn new(model: &'a Regression, new: &[&Arc<BitSet>]) -> Self {
        let old = model.features.len();
        let overlaps = |(at, rows): (usize, &&Arc<BitSet>)| {
            let others = model.features.iter().chain(new[..at].iter().copied());
            Vec::from_iter(model.overlaps(rows, others.map(|rows| &**rows)))
        };
        let shared = Vec::from_iter(new.iter().enumerate().map(overlaps));
        let displacements =
            Vec::from_iter(shared.iter().map(|own| model.inverse.times(&own[..old])));
        let beyond = |i: usize, j: usize| {
            let explained = dot(&shared[i][..old], &displacements[j]);
            match i == j {
                true => (shared[i][0] - explained).max(0.0) + model.ridge(),
                false => shared[i][old + j] - explained,
            }
        };
        let spread = Matrix::from_fn(new.len(), beyond).inverse();
        let gradients = Vec::from_iter(new.iter().map(|rows| model.gradient(rows)));
        let weights = spread.times(&gradients);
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
        dot(
            &self.weights[..count],
            &spread.inverse().times(&self.weights[..count]),
        ) / 2.0
    }

    /// The weight of a feature of the model, once the new ones are in.
    pub(super) fn weight(&self, at: usize) -> f64 {
        let falls = self.displacements.iter().zip(&self.weights);
        self.model.weights[at] - falls.map(|(fall, weight)| fall[at] * weight).sum::<f64>()
    }

    /// The loss that dropping some features of the model would then add.
    pub(super) fn loss_without(&self, features: Range<usize>) -> f64 {
        let shift = |at: usize| Vec::from_iter(self.displacements.iter().map(|fall| fall[at]));
        let shifts = Vec::from_iter(features.clone().map(shift));
        let spreads = Vec::from_iter(shifts.iter().map(|shift| self.spread.times(shift)));
        let first = features.start;
        let cell = |i: usize, j: usize| {
            self.model.inverse.row(first + i)[first + j] + dot(&shifts[i], &spreads[j])
        };
        let weights = Vec::from_iter(features.clone().map(|at| self.weight(at)));
        dot(
            &weights,
            &Matrix::from_fn(features.len(), cell)
                .inverse()
                .times(&weights),
        ) / 2.0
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
            let forecast = Forecast::new(&model, &Vec::from_iter(&sets[old..]));
            assert!((model.loss - both.loss - forecast.gain).abs() < 0.1 + 0.06 * forecast.gain);
            let rest = fitted(&[&sets[..old], &sets[old + 1..]].concat()).loss - both.loss;
            assert!((rest - forecast.gain_of_first(1)).abs() < 0.1 + 0.06 * rest);
            let lost = forecast.loss_without(1..1 + old);
            let real = fitted(&sets[old..]).loss - both.loss;
            assert!((real - lost).abs() < 0.1 + 0.06 * lost, "{lost} for {real}");
        }
    }
}
