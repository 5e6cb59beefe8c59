//! Ridge regression on yes/no features, under any loss.

use std::sync::Arc;

use rayon::prelude::*;
use relsep_core::BitSet;

use super::kernels::{self, Eight, PLANES, Planes};
use super::loss::Loss;
use super::matrix::{Matrix, dot};
use crate::tuning::{LARGE_WEIGHT, RIDGE, SUPPORT};

/// Just enough to keep the intercept finite when a class has no example.
const INTERCEPT_RIDGE: f64 = 0.01;
/// Newton's method stops once a step would save fewer nats than this.
const TOLERANCE: f64 = 0.03;
/// Less work than one pass over this many rows of a set is not worth handing to another thread.
const GRAIN_ROWS: usize = 2_000_000;

/// The weights of one scorecard.
#[derive(Clone)]
pub(crate) struct Regression {
    labels: Arc<dyn Loss>,
    /// The rows that count, and how much each row does. The others still get scores.
    train: Arc<BitSet>,
    counts: Arc<[f32]>,
    /// The share of the prior that applies.
    prior: f64,
    /// What the other classes subtract from each row's score; empty unless there are several.
    offsets: Arc<[f32]>,
    /// The intercept's, which is all rows, and then the features'.
    pub(crate) features: Vec<Arc<BitSet>>,
    pub(crate) weights: Vec<f64>,
    scores: Vec<Eight>,
    gradients: Vec<Eight>,
    curvatures: Vec<Eight>,
    /// The negative log-likelihood with the prior's penalty, now and with no feature.
    pub(crate) loss: f64,
    bare_loss: f64,
    planes: Planes,
    /// The curvature that the lowest plane stands for.
    plane_unit: f64,
    pub(crate) hessian: Matrix,
    pub(crate) inverse: Matrix,
}

impl Regression {
    pub(super) fn new(
        labels: Arc<dyn Loss>,
        counts: Arc<[f32]>,
        train: BitSet,
        prior: f64,
    ) -> Self {
        let blank = vec![[0.0; 8]; counts.len() / 8];
        let mut model = Self {
            features: vec![BitSet::full(train.universe()).into()],
            weights: vec![labels.start(&counts)],
            labels,
            train: train.into(),
            counts,
            prior,
            offsets: Arc::default(),
            scores: blank.clone(),
            gradients: blank.clone(),
            curvatures: blank,
            loss: 0.0,
            bare_loss: 0.0,
            planes: Planes::default(),
            plane_unit: 0.0,
            hessian: Matrix::default(),
            inverse: Matrix::default(),
        };
        model.refit();
        model.bare_loss = model.loss;
        model
    }

    /// The model with these features in place of its own, refitted from the weight of each.
    pub(crate) fn with(&self, features: impl IntoIterator<Item = (Arc<BitSet>, f64)>) -> Self {
        let (mut model, intercept) = (self.clone(), (self.features[0].clone(), self.weights[0]));
        (model.features, model.weights) = [intercept].into_iter().chain(features).unzip();
        model.refit();
        model
    }

    /// Refits against the other classes' [offsets](super::Softmax::offsets).
    pub(crate) fn set_offsets(&mut self, offsets: Arc<[f32]>) {
        self.offsets = offsets;
        self.refit();
    }

    /// The number of rows.
    pub(crate) fn len(&self) -> usize {
        self.train.universe()
    }

    pub(crate) fn train(&self) -> &BitSet {
        &self.train
    }

    /// The fewest tasks that a thread should take, if each makes that many `passes` over a set of rows.
    pub(crate) fn grain(&self, passes: usize) -> usize {
        GRAIN_ROWS.div_ceil(passes * (self.len() + 1000))
    }

    pub(crate) fn scores(&self) -> &[f32] {
        &self.scores.as_flattened()[..self.len()]
    }

    /// The gradient and the curvature of each row.
    pub(crate) fn slopes(&self) -> Vec<[f32; 2]> {
        let gradients = self.gradients.as_flattened()[..self.len()].iter();
        let both = gradients.zip(self.curvatures.as_flattened());
        both.map(|(&g, &h)| [g, h]).collect()
    }

    /// How much each row counts.
    pub(crate) fn counts(&self) -> &[f32] {
        &self.counts[..self.len()]
    }

    /// The unweighted loss of each row, were its score higher by so much.
    pub(crate) fn losses(&self, by: impl Iterator<Item = f32>) -> Vec<f32> {
        let mut net = Vec::from_iter(self.scores().iter().zip(by).map(|(score, by)| score + by));
        (net.iter_mut().zip(&*self.offsets)).for_each(|(score, offset)| *score -= offset);
        self.labels.values(net)
    }

    /// The loss without the prior's penalty, which favours one weight over two.
    pub(crate) fn misfit(&self) -> f64 {
        self.loss - self.penalty()
    }

    /// That of a Student's t prior: a square at first, and then a logarithm.
    fn penalty(&self) -> f64 {
        let of =
            |weight: &f64| LARGE_WEIGHT.powi(2) / 2.0 * (weight / LARGE_WEIGHT).powi(2).ln_1p();
        self.ridge() * self.weights[1..].iter().map(of).sum::<f64>()
    }

    /// The loss that the features save.
    pub(crate) fn saving(&self) -> f64 {
        (self.bare_loss - self.loss).max(0.0)
    }

    /// The factor on every price, for the noise that is left.
    pub(crate) fn dispersion(&self) -> f64 {
        (self.labels).dispersion((self.loss / self.bare_loss.max(1e-9)).clamp(0.01, 1.0))
    }

    /// The prior's precision at a weight of zero.
    pub(crate) fn ridge(&self) -> f64 {
        self.prior * RIDGE
    }

    /// Newton's method from the present weights, halving any step that overshoots.
    fn refit(&mut self) {
        self.evaluate();
        // Near the optimum the curvature hardly changes, and it is the dearer part.
        let mut progress = f64::INFINITY;
        for _ in 0..40 {
            if progress > 0.002 * self.loss {
                self.measure_curvature();
            }
            let slope = |(at, rows): (usize, &Arc<BitSet>)| {
                self.gradient(rows) - self.precision(at) * self.weights[at]
            };
            let gradient: Vec<f64> = self.features.iter().enumerate().map(slope).collect();
            let step = self.inverse.times(&gradient);
            if dot(&step, &gradient) < 2.0 * TOLERANCE {
                break;
            }
            let (start, before) = (self.weights.clone(), self.loss);
            for halvings in 0..10 {
                let moved = |(weight, step): (&f64, &f64)| weight + step / f64::from(1 << halvings);
                self.weights = start.iter().zip(&step).map(moved).collect();
                self.evaluate();
                if self.loss <= before {
                    break;
                }
            }
            progress = before - self.loss;
            if progress < TOLERANCE / 4.0 {
                break;
            }
        }
    }

    /// The prior's precision at a weight. It falls, or a large effect would be spread over near twins.
    fn precision(&self, at: usize) -> f64 {
        match at {
            0 => INTERCEPT_RIDGE,
            _ => self.ridge() / (1.0 + (self.weights[at] / LARGE_WEIGHT).powi(2)),
        }
    }

    /// Sets the scores, the slopes and the loss from the weights.
    pub(crate) fn evaluate(&mut self) {
        self.scores.fill([self.weights[0] as f32; 8]);
        for (rows, &weight) in self.features.iter().zip(&self.weights).skip(1) {
            kernels::add_to(&mut self.scores, rows, weight as f32);
        }
        let mut net = Vec::new();
        let own = self.scores.as_flattened();
        if !self.offsets.is_empty() {
            net.extend(
                own.iter()
                    .zip(&*self.offsets)
                    .map(|(own, offset)| own - offset),
            );
            net.resize(own.len(), 0.0);
        }
        let slopes = [&mut self.gradients, &mut self.curvatures].map(|all| all.as_flattened_mut());
        self.loss = (self.labels).differentiate(
            if net.is_empty() { own } else { &net },
            &self.counts,
            slopes,
        );
        self.loss += self.penalty();
        self.loss += INTERCEPT_RIDGE * self.weights[0].powi(2) / 2.0;
    }

    fn measure_curvature(&mut self) {
        let curvatures = self.curvatures.as_flattened();
        // The bits of positive numbers are ordered as the numbers are.
        let most = curvatures.iter().fold(0, |most, h| h.to_bits().max(most));
        let unit = f32::from_bits(most).max(1e-9) / ((1 << PLANES) - 1) as f32;
        (self.planes, self.plane_unit) = (kernels::planes(curvatures, unit), f64::from(unit));
        let row = |(at, rows): (usize, &Arc<BitSet>)| {
            let mut shared = vec![0.0; at + 1];
            self.overlaps(rows, &self.features, &mut shared);
            shared
        };
        let features = self.features.par_iter().enumerate();
        let features = features.with_min_len(self.grain(self.features.len()));
        let rows: Vec<Vec<f64>> = features.map(row).collect();
        let cell = |i: usize, j: usize| rows[i][j] + if i == j { self.precision(i) } else { 0.0 };
        self.hessian = Matrix::from_fn(rows.len(), cell);
        self.inverse = self.hessian.clone().inverse();
    }

    /// The gradient of the log-likelihood in the weight of a feature.
    pub(crate) fn gradient(&self, rows: &BitSet) -> f64 {
        kernels::sum_over(&self.gradients, rows)
    }

    /// Sets the curvature that `rows` shares with each of the `others`, as far as `shared` has room.
    pub(crate) fn overlaps(&self, rows: &BitSet, others: &[Arc<BitSet>], shared: &mut [f64]) {
        kernels::weigh(&self.planes, rows, others, shared);
        shared.iter_mut().for_each(|sum| *sum *= self.plane_unit);
    }

    /// Whether some threshold on the scores makes no training error.
    pub(crate) fn separates(&self) -> bool {
        self.offsets.is_empty() && self.labels.separates(self.scores(), &self.counts)
    }

    /// Whether `rows` has enough training rows on both sides that it singles out no example.
    pub(crate) fn is_supported(&self, rows: &BitSet) -> bool {
        let (inside, all) = (self.train.count_common(rows), self.train.count());
        inside.min(all - inside) as f64 >= self.support()
    }

    /// The fewest training rows in a band.
    pub(crate) fn support(&self) -> f64 {
        ((self.train.count() / 8) as f64).clamp(1.0, SUPPORT)
    }
}
