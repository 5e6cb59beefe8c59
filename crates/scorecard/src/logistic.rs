//! Ridge logistic regression on yes/no features, and what adding or dropping one would change.

use std::sync::Arc;

use relsep_core::BitSet;

use crate::matrix::{Matrix, dot};

/// The precision of a Gaussian prior on each weight. Being fixed, it matters on small data alone.
pub(crate) const RIDGE: f64 = 2.0;
/// Just enough to keep the intercept finite when a class has no example.
const INTERCEPT_RIDGE: f64 = 0.01;
/// The bits to which curvatures are rounded, so that popcounts sum them.
const PLANES: usize = 6;
/// Newton's method stops once a step would save fewer nats than this.
const TOLERANCE: f64 = 0.02;

/// One class against the rest.
#[derive(Clone)]
pub(crate) struct Logistic {
    /// The rows that count. The others still get scores.
    train: Arc<BitSet>,
    positive: Arc<BitSet>,
    /// What the other classes subtract from each row's log-odds; empty with two classes.
    pub(crate) rivals: Vec<f32>,
    /// The intercept's, which is all rows, and then the features'.
    pub(crate) features: Vec<Arc<BitSet>>,
    pub(crate) weights: Vec<f64>,
    pub(crate) scores: Vec<f32>,
    /// The gradient of the log-likelihood in each row's score, and its curvature.
    pub(crate) pulls: Vec<[f32; 2]>,
    /// The negative log-likelihood with the prior's penalty.
    pub(crate) loss: f64,
    planes: Vec<BitSet>,
    plane_unit: f64,
    pub(crate) hessian: Matrix,
    inverse: Matrix,
}

/// The second-order forecast for a new feature, with all weights refitted.
pub(crate) struct Forecast {
    pub(crate) gain: f64,
    weight: f64,
    variance: f64,
    /// How far each old weight falls for each unit of the new one.
    displacement: Vec<f64>,
}

impl Logistic {
    pub(crate) fn new(train: BitSet, positive: BitSet) -> Self {
        let hits = train.count_common(&positive) as f64 + 0.5;
        let prior = (hits / (train.count() as f64 + 1.0 - hits)).ln();
        let mut model = Self {
            features: vec![BitSet::full(train.universe()).into()],
            train: train.into(),
            positive: positive.into(),
            rivals: Vec::new(),
            weights: vec![prior],
            scores: Vec::new(),
            pulls: Vec::new(),
            loss: 0.0,
            planes: Vec::new(),
            plane_unit: 0.0,
            hessian: Matrix::default(),
            inverse: Matrix::default(),
        };
        model.refit();
        model
    }

    /// Adds a feature, starting from the forecast. Call [`refit`](Self::refit) afterwards.
    pub(crate) fn push(&mut self, rows: Arc<BitSet>, forecast: Option<&Forecast>) {
        let weight = forecast.map_or(0.0, |f| f.weight.clamp(-3.0, 3.0));
        for (old, shift) in self
            .weights
            .iter_mut()
            .zip(forecast.iter().flat_map(|f| &f.displacement))
        {
            *old -= shift * weight;
        }
        self.features.push(rows);
        self.weights.push(weight);
    }

    /// Removes a feature, by its index among the features alone. Call `refit` afterwards.
    pub(crate) fn remove(&mut self, feature: usize) {
        let (gone, weight) = (
            self.features.remove(feature + 1),
            self.weights.remove(feature + 1),
        );
        // Its weight goes to the feature most like it, which usually is what replaces it.
        let distance =
            |other: &BitSet| other.count() + gone.count() - 2 * other.count_common(&gone);
        let nearest = (0..self.features.len()).min_by_key(|&at| distance(&self.features[at]));
        if let Some(at) = nearest.filter(|&at| distance(&self.features[at]) < gone.count()) {
            self.weights[at] += weight;
        }
    }

    /// Newton's method, halving any step that overshoots.
    pub(crate) fn refit(&mut self) {
        self.evaluate();
        for _ in 0..30 {
            self.measure_curvature();
            let slope =
                |at: usize| self.gradient(&self.features[at]) - ridge(at) * self.weights[at];
            let gradient: Vec<f64> = (0..self.weights.len()).map(slope).collect();
            let step = self.inverse.times(&gradient);
            if dot(&step, &gradient) < 2.0 * TOLERANCE {
                break;
            }
            let (start, before) = (self.weights.clone(), self.loss);
            for halvings in 0..8 {
                let moved = start
                    .iter()
                    .zip(&step)
                    .map(|(w, s)| w + s / f64::from(1 << halvings));
                self.weights = moved.collect();
                self.evaluate();
                if self.loss <= before {
                    break;
                }
            }
            if before - self.loss < TOLERANCE / 4.0 {
                break;
            }
        }
    }

    fn evaluate(&mut self) {
        self.scores = vec![self.weights[0] as f32; self.train.universe()];
        for (rows, &weight) in self.features.iter().zip(&self.weights).skip(1) {
            rows.iter()
                .for_each(|row| self.scores[row] += weight as f32);
        }
        self.pulls = vec![[0.0; 2]; self.scores.len()];
        let penalties = self
            .weights
            .iter()
            .enumerate()
            .map(|(at, w)| ridge(at) * w * w / 2.0);
        self.loss = penalties.sum();
        // Likelihoods are multiplied up, so that few logarithms are needed.
        let mut inverse_likelihood = 1.0;
        self.train.iter().for_each(|row| {
            let sign = if self.positive.contains(row) {
                1.0
            } else {
                -1.0
            };
            let margin = sign * (self.scores[row] - self.rivals.get(row).unwrap_or(&0.0));
            let against = (-margin).min(60.0).exp();
            let miss = against / (1.0 + against);
            self.pulls[row] = [sign * miss, miss * (1.0 - miss)];
            inverse_likelihood *= 1.0 + f64::from(against);
            if inverse_likelihood > 1e200 {
                self.loss += std::mem::replace(&mut inverse_likelihood, 1.0).ln();
            }
        });
        self.loss += inverse_likelihood.ln();
    }

    fn measure_curvature(&mut self) {
        let top = ((1 << PLANES) - 1) as f32;
        let unit = self
            .pulls
            .iter()
            .fold(1e-9f32, |most, pull| most.max(pull[1]))
            / top;
        // Each row's rounding error is carried to the next, so that sums have no bias.
        let mut total = 0.5;
        let level = |pull: &[f32; 2]| {
            let before = total as i64;
            total += f64::from((pull[1] / unit).min(top));
            (total as i64 - before).min(top as i64) as u8
        };
        let mut levels: Vec<u8> = self.pulls.iter().map(level).collect();
        let plane = |_| {
            let rows = BitSet::from_bytes(&levels, 1 << (PLANES - 1)..=u8::MAX);
            levels
                .iter_mut()
                .for_each(|level| *level = (*level << 1) % (1 << PLANES));
            rows
        };
        self.planes = (0..PLANES).map(plane).collect();
        self.plane_unit = f64::from(unit);
        let features = self.features.iter().enumerate();
        let rows: Vec<_> = features
            .map(|(at, rows)| self.curvatures(rows, at + 1))
            .collect();
        let cell = |i: usize, j: usize| rows[i][j] + if i == j { ridge(i) } else { 0.0 };
        self.hessian = Matrix::from_fn(rows.len(), cell);
        self.inverse = self.hessian.inverse();
    }

    fn gradient(&self, rows: &BitSet) -> f64 {
        rows.iter().map(|row| f64::from(self.pulls[row][0])).sum()
    }

    /// The curvature that `rows` shares with each of the first `count` features.
    fn curvatures(&self, rows: &BitSet, count: usize) -> Vec<f64> {
        let mut sums = vec![0; count];
        for plane in &self.planes {
            let own = plane.intersection(rows);
            for (sum, feature) in sums.iter_mut().zip(&self.features) {
                *sum = 2 * *sum + own.count_common(feature);
            }
        }
        sums.into_iter()
            .map(|sum| sum as f64 * self.plane_unit)
            .collect()
    }

    pub(crate) fn forecast(&self, rows: &BitSet) -> Forecast {
        let shared = self.curvatures(rows, self.features.len());
        let displacement = self.inverse.times(&shared);
        let variance = (shared[0] - dot(&shared, &displacement)).max(0.0) + RIDGE;
        let weight = self.gradient(rows) / variance;
        Forecast {
            gain: weight * weight * variance / 2.0,
            weight,
            variance,
            displacement,
        }
    }

    /// The loss that dropping a feature would add, after adding the forecast one if there is one.
    pub(crate) fn cost_of_dropping(&self, feature: usize, added: Option<&Forecast>) -> f64 {
        let at = feature + 1;
        let (mut weight, mut spread) = (self.weights[at], self.inverse.row(at)[at]);
        if let Some(new) = added {
            weight -= new.displacement[at] * new.weight;
            spread += new.displacement[at].powi(2) / new.variance;
        }
        weight * weight / (2.0 * spread)
    }

    /// Whether some threshold on the scores makes no training error.
    pub(crate) fn separates(&self) -> bool {
        let (mut lowest, mut highest) = (f32::INFINITY, f32::NEG_INFINITY);
        self.train
            .iter()
            .for_each(|row| match self.positive.contains(row) {
                true => lowest = lowest.min(self.scores[row]),
                false => highest = highest.max(self.scores[row]),
            });
        lowest > highest && self.rivals.is_empty()
    }

    /// Whether `rows` has enough training rows on both sides that it singles out no example.
    pub(crate) fn is_supported(&self, rows: &BitSet) -> bool {
        let (inside, all) = (self.train.count_common(rows), self.train.count());
        inside.min(all - inside) >= (all / 8).clamp(1, 3)
    }
}

fn ridge(index: usize) -> f64 {
    if index == 0 { INTERCEPT_RIDGE } else { RIDGE }
}

/// For each row, the log of the summed exponentials of the scores of all classes but `class`.
pub(crate) fn rivals(scores: &[&[f32]], class: usize) -> Vec<f32> {
    let others = || scores.iter().enumerate().filter(|(at, _)| *at != class);
    let rival = |row: usize| {
        let top = others().fold(f32::MIN, |top, (_, s)| top.max(s[row]));
        top + others()
            .map(|(_, s)| (s[row] - top).exp())
            .sum::<f32>()
            .ln()
    };
    (0..scores[class].len()).map(rival).collect()
}
