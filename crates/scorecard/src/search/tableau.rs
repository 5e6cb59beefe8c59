//! The second-order forecast of the loss as features enter and leave a model, all weights refitted.
//!
//! This is the sweep of stepwise regression. A step costs one column of overlaps and no refit.

use std::sync::Arc;

use rayon::prelude::*;
use relsep_core::BitSet;

use crate::logistic::{Logistic, RIDGE};
use crate::matrix::dot;

pub(super) struct Tableau<'a> {
    model: &'a Logistic,
    /// The intercept and the features that are in, as in [`Logistic`].
    features: Vec<Arc<BitSet>>,
    weights: Vec<f64>,
    /// The inverse of their Hessian.
    inverse: Vec<Vec<f64>>,
    candidates: Vec<Candidate>,
}

struct Candidate {
    rows: Arc<BitSet>,
    /// Its overlap with each feature.
    shared: Vec<f64>,
    /// How far each feature's weight falls for each unit of its own.
    displacement: Vec<f64>,
    /// Its gradient and curvature, beyond what the features explain.
    gradient: f64,
    variance: f64,
}

impl<'a> Tableau<'a> {
    pub(super) fn new(model: &'a Logistic, candidates: Vec<Arc<BitSet>>) -> Self {
        let candidate = |rows: Arc<BitSet>| {
            let features = model.features.iter().map(|rows| &**rows);
            let shared: Vec<f64> = model.overlaps(&rows, features).collect();
            let displacement = model.inverse.times(&shared);
            Candidate {
                variance: (shared[0] - dot(&shared, &displacement)).max(0.0)
                    + RIDGE * model.firmness(),
                gradient: model.gradient(&rows),
                rows,
                shared,
                displacement,
            }
        };
        let row = |at| model.inverse.row(at).to_vec();
        let candidates = candidates.into_par_iter();
        let candidates = candidates.with_min_len(model.grain(model.features.len()));
        Self {
            model,
            features: model.features.clone(),
            weights: model.weights.clone(),
            inverse: (0..model.weights.len()).map(row).collect(),
            candidates: candidates.map(candidate).collect(),
        }
    }

    /// The loss that a candidate would save.
    pub(super) fn gain(&self, candidate: usize) -> f64 {
        let new = &self.candidates[candidate];
        new.gradient * new.gradient / (2.0 * new.variance)
    }

    /// The loss that dropping each feature would add, once the candidate is in.
    pub(super) fn losses_after(&self, candidate: usize) -> impl Iterator<Item = f64> {
        let new = &self.candidates[candidate];
        let (weight, spread) = (new.gradient / new.variance, new.variance.recip());
        (1..self.weights.len()).map(move |at| {
            let shift = new.displacement[at];
            let left = self.weights[at] - shift * weight;
            left * left / (2.0 * (self.inverse[at][at] + shift * shift * spread))
        })
    }

    /// Makes a candidate the last feature. The last candidate takes its place.
    pub(super) fn add(&mut self, candidate: usize) {
        let new = self.candidates.swap_remove(candidate);
        let rows = self.candidates.iter().map(|other| &*other.rows);
        let overlaps: Vec<f64> = self.model.overlaps(&new.rows, rows).collect();
        for (other, overlap) in self.candidates.iter_mut().zip(overlaps) {
            let shift = (overlap - dot(&other.shared, &new.displacement)) / new.variance;
            extend(&mut other.displacement, &new.displacement, shift);
            other.shared.push(overlap);
            other.gradient -= shift * new.gradient;
            other.variance =
                (other.variance - shift * shift * new.variance).max(RIDGE * self.model.firmness());
        }
        let weight = new.gradient / new.variance;
        extend(&mut self.weights, &new.displacement, weight);
        self.inverse.push(vec![0.0; new.displacement.len()]);
        for (row, shift) in (self.inverse.iter_mut()).zip(new.displacement.iter().chain(&[-1.0])) {
            extend(row, &new.displacement, -shift / new.variance);
        }
        self.features.push(new.rows);
    }

    /// Drops a feature, by its index among the features alone.
    pub(super) fn drop(&mut self, feature: usize) {
        let at = feature + 1;
        let column = self.inverse.remove(at);
        let eliminate = |vector: &mut Vec<f64>| {
            let (own, factor) = (vector[at], vector[at] / column[at]);
            (vector.iter_mut().zip(&column)).for_each(|(x, c)| *x -= factor * c);
            vector.remove(at);
            own
        };
        let weight = eliminate(&mut self.weights);
        for other in &mut self.candidates {
            let shift = eliminate(&mut other.displacement);
            other.shared.remove(at);
            other.gradient += shift * weight / column[at];
            other.variance += shift * shift / column[at];
        }
        for row in &mut self.inverse {
            eliminate(row);
        }
        self.features.remove(at);
    }

    /// The model with the features that are now in, refitted.
    pub(super) fn fitted(&self) -> Logistic {
        let mut model = self.model.clone();
        model.features.clone_from(&self.features);
        model.weights.clone_from(&self.weights);
        model.refit();
        model
    }
}

/// Subtracts `amount` times the displacement, and appends `amount`.
fn extend(vector: &mut Vec<f64>, displacement: &[f64], amount: f64) {
    (vector.iter_mut().zip(displacement)).for_each(|(x, d)| *x -= amount * d);
    vector.push(amount);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With weak signals the loss is nearly quadratic, so forecasts must match real refits.
    #[test]
    fn forecasts_agree_with_refits() {
        let (mut rng, len) = (fastrand::Rng::with_seed(8), 6000);
        let common = BitSet::from_fn(len, |_| rng.bool());
        let mut alike = || BitSet::from_fn(len, |row| common.contains(row) ^ (rng.u8(..4) == 0));
        let mut sets: Vec<Arc<BitSet>> = (0..6).map(|_| alike().into()).collect();
        let positive = BitSet::from_fn(len, |row| {
            rng.u8(..20) < 9 + 3 * u8::from(common.contains(row))
        });
        let empty = Logistic::new(BitSet::full(len), &positive);
        let mut tableau = Tableau::new(&empty, sets.clone());
        for step in 0..4 {
            let (before, gain) = (tableau.fitted().loss, tableau.gain(0));
            let lost = tableau.losses_after(0).next().filter(|_| step % 2 == 1);
            tableau.add(0);
            assert_eq!(tableau.features.last(), Some(&sets.swap_remove(0)));
            let after = tableau.fitted().loss;
            assert!((before - after - gain).abs() < 0.1 + 0.03 * gain);
            if let Some(lost) = lost {
                tableau.drop(0);
                assert!((tableau.fitted().loss - after - lost).abs() < 0.1 + 0.03 * lost);
            }
        }
    }
}
