//! Ridge logistic regression on yes/no features.

use std::sync::Arc;

use rayon::prelude::*;
use relsep_core::BitSet;

use crate::kernels::{self, Eight, PLANES, Planes};
use crate::matrix::{Matrix, dot};

/// The precision of a Gaussian prior on each weight. Being fixed, it matters on small data alone.
pub(crate) const RIDGE: f64 = 3.0;

/// Past about this weight the prior's tails are exponential.
const LARGE_WEIGHT: f64 = 1.5;
/// Smoothed labels have had most of the prior already, so only this share of it applies to them.
const SMOOTHED_FIRMNESS: f64 = 0.3;
/// Just enough to keep the intercept finite when a class has no example.
const INTERCEPT_RIDGE: f64 = 0.01;
/// Newton's method stops once a step would save fewer nats than this.
const TOLERANCE: f64 = 0.03;
/// Less work than one pass over this many rows of a set is not worth handing to another thread.
const GRAIN_ROWS: usize = 2_000_000;

/// One class against the rest.
#[derive(Clone)]
pub(crate) struct Logistic {
    /// The rows that count. The others still get scores.
    train: Arc<BitSet>,
    signs: Arc<[f32]>,
    /// How far each row's smoothed label is above its own; empty if labels are taken as they are.
    shifts: Arc<[f32]>,
    /// What the other classes subtract from each row's log-odds; empty with two classes.
    rivals: Arc<[f32]>,
    /// The intercept's, which is all rows, and then the features'.
    pub(crate) features: Vec<Arc<BitSet>>,
    pub(crate) weights: Vec<f64>,
    scores: Vec<Eight>,
    /// The first and second derivatives of the log-likelihood in each row's score.
    gradients: Vec<Eight>,
    curvatures: Vec<Eight>,
    /// The negative log-likelihood with the prior's penalty.
    pub(crate) loss: f64,
    planes: Planes,
    /// The curvature that the lowest plane stands for.
    plane_unit: f64,
    pub(crate) hessian: Matrix,
    pub(crate) inverse: Matrix,
}

impl Logistic {
    pub(crate) fn new(train: BitSet, positive: &BitSet) -> Self {
        let hits = train.count_common(positive) as f64 + 0.5;
        let prior = (hits / (train.count() as f64 + 1.0 - hits)).ln();
        let blank = vec![[0.0; 8]; 8 * train.words().len()];
        let sign =
            |row| f32::from(train.contains(row)) * (2.0 * f32::from(positive.contains(row)) - 1.0);
        let mut model = Self {
            features: vec![BitSet::full(train.universe()).into()],
            signs: (0..8 * blank.len()).map(sign).collect(),
            train: train.into(),
            shifts: Arc::default(),
            rivals: Arc::default(),
            weights: vec![prior],
            scores: blank.clone(),
            gradients: blank.clone(),
            curvatures: blank,
            loss: 0.0,
            planes: Vec::new(),
            plane_unit: 0.0,
            hessian: Matrix::default(),
            inverse: Matrix::default(),
        };
        model.refit();
        model
    }

    /// The same model, fitted to labels between 0 and 1.
    pub(crate) fn smoothed(mut self, targets: &[f32]) -> Self {
        let shift = |(target, sign): (&f32, &f32)| sign.abs() * target - sign.max(0.0);
        self.shifts = targets.iter().zip(&*self.signs).map(shift).collect();
        self.refit();
        self
    }

    /// Refits against the other classes' [`rivals`].
    pub(crate) fn face(&mut self, rivals: Arc<[f32]>) {
        self.rivals = rivals;
        self.refit();
    }

    /// The number of rows.
    pub(crate) fn len(&self) -> usize {
        self.train.universe()
    }

    /// The fewest tasks that a thread should take, if each makes that many `passes` over a set of rows.
    pub(crate) fn grain(&self, passes: usize) -> usize {
        GRAIN_ROWS.div_ceil(passes * (self.len() + 1000))
    }

    /// The share of the rows that count.
    pub(crate) fn train_share(&self) -> f64 {
        self.train.count() as f64 / self.len() as f64
    }

    pub(crate) fn scores(&self) -> &[f32] {
        &self.scores.as_flattened()[..self.len()]
    }

    /// The gradient and the curvature of each row.
    pub(crate) fn pulls(&self) -> Vec<[f32; 2]> {
        let gradients = self.gradients.as_flattened()[..self.len()].iter();
        let both = gradients.zip(self.curvatures.as_flattened());
        both.map(|(&g, &h)| [g, h]).collect()
    }

    /// Newton's method from the present weights, halving any step that overshoots.
    pub(crate) fn refit(&mut self) {
        self.evaluate();
        // Near the optimum the curvature hardly changes, and it is the dearer part.
        let mut progress = f64::INFINITY;
        for _ in 0..40 {
            if progress > 0.002 * self.loss {
                self.measure_curvature();
            }
            let slope = |at: usize| {
                self.gradient(&self.features[at])
                    - self.firmness() * ridge(at, self.weights[at]) * self.weights[at]
            };
            let gradient: Vec<f64> = (0..self.weights.len()).map(slope).collect();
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

    /// The share of the prior that applies.
    pub(crate) fn firmness(&self) -> f64 {
        if self.shifts.is_empty() {
            1.0
        } else {
            SMOOTHED_FIRMNESS
        }
    }

    fn evaluate(&mut self) {
        self.scores.fill([self.weights[0] as f32; 8]);
        for (rows, &weight) in self.features.iter().zip(&self.weights).skip(1) {
            kernels::add_to(&mut self.scores, rows, weight as f32);
        }
        let own = self.scores.as_flattened();
        let net: Vec<f32> = own.iter().zip(&*self.rivals).map(|(a, b)| a - b).collect();
        let odds = if net.is_empty() { own } else { &net };
        self.loss = kernels::differentiate(
            odds,
            &self.signs,
            self.gradients.as_flattened_mut(),
            self.curvatures.as_flattened_mut(),
        );
        let gradients = self.gradients.as_flattened_mut().iter_mut();
        for ((gradient, odds), shift) in gradients.zip(odds).zip(&*self.shifts) {
            *gradient += shift;
            self.loss -= f64::from(shift * odds);
        }
        self.loss += self.firmness() * self.weights.iter().enumerate().map(penalty).sum::<f64>();
    }

    fn measure_curvature(&mut self) {
        let curvatures = self.curvatures.as_flattened();
        // The bits of positive numbers are ordered as the numbers are.
        let most = curvatures.iter().fold(0, |most, h| h.to_bits().max(most));
        let unit = f32::from_bits(most).max(1e-9) / ((1 << PLANES) - 1) as f32;
        // Each row's rounding error is carried to the next, so that sums have no bias.
        let (scale, mut carry) = (65_535.0 / unit, 1u32 << 15);
        let level = |&curvature: &f32| {
            let sum = carry + (curvature * scale) as i32 as u32;
            carry = sum & 0xffff;
            (sum >> 16) as u8
        };
        let levels: Vec<u8> = curvatures.iter().map(level).collect();
        let planes = |levels: &[u8; 64]| {
            let eights = levels.as_chunks().0.iter().rev();
            std::array::from_fn(|plane| {
                eights.clone().fold(0, |word, eight| {
                    let bits = u64::from_le_bytes(*eight) >> plane & 0x0101_0101_0101_0101;
                    word << 8 | bits.wrapping_mul(0x0102_0408_1020_4080) >> 56
                })
            })
        };
        self.planes = levels.as_chunks().0.iter().map(planes).collect();
        self.plane_unit = f64::from(unit);
        let row = |(at, rows): (usize, &Arc<BitSet>)| {
            let earlier = self.features[..=at].iter().map(|rows| &**rows);
            self.overlaps(rows, earlier).collect()
        };
        let features = self.features.par_iter().enumerate();
        let features = features.with_min_len(self.grain(self.features.len()));
        let rows: Vec<Vec<f64>> = features.map(row).collect();
        let cell = |i: usize, j: usize| {
            rows[i][j]
                + if i == j {
                    self.firmness() * ridge(i, self.weights[i])
                } else {
                    0.0
                }
        };
        self.hessian = Matrix::from_fn(rows.len(), cell);
        self.inverse = self.hessian.inverse();
    }

    /// About how much the loss would rise without each feature, the others refitted.
    pub(crate) fn savings(&self) -> impl Iterator<Item = f64> {
        (1..self.weights.len())
            .map(|at| self.weights[at].powi(2) / (2.0 * self.inverse.row(at)[at]))
    }

    /// The gradient of the log-likelihood in the weight of a feature.
    pub(crate) fn gradient(&self, rows: &BitSet) -> f64 {
        kernels::sum_over(&self.gradients, rows)
    }

    /// The curvature that `rows` shares with each of the `others`.
    pub(crate) fn overlaps<'a, I: Iterator<Item = &'a BitSet>>(
        &self,
        rows: &BitSet,
        others: I,
    ) -> impl Iterator<Item = f64> + use<'a, I> {
        let (own, unit) = (kernels::restrict(&self.planes, rows), self.plane_unit);
        others.map(move |other| kernels::weigh(&own, other) as f64 * unit)
    }

    /// Whether some threshold on the scores makes no training error.
    pub(crate) fn separates(&self) -> bool {
        let (mut lowest, mut highest) = (f32::INFINITY, f32::NEG_INFINITY);
        let apart = |(&score, &sign): (&f32, &f32)| {
            lowest = if sign > 0.0 {
                lowest.min(score)
            } else {
                lowest
            };
            highest = if sign < 0.0 {
                highest.max(score)
            } else {
                highest
            };
            lowest > highest
        };
        self.rivals.is_empty() && self.scores().iter().zip(&*self.signs).all(apart)
    }

    /// Whether `rows` has enough training rows on both sides that it singles out no example.
    pub(crate) fn is_supported(&self, rows: &BitSet) -> bool {
        let (inside, all) = (self.train.count_common(rows), self.train.count());
        inside.min(all - inside) >= (all / 8).clamp(1, 3)
    }
}

/// The prior's precision at a weight. It falls, or a large effect would be spread over near twins.
fn ridge(index: usize, weight: f64) -> f64 {
    if index == 0 {
        INTERCEPT_RIDGE
    } else {
        RIDGE / (weight / LARGE_WEIGHT).hypot(1.0)
    }
}

/// The penalty whose slope is the weight times its [`ridge`]: a square at first, then a line.
fn penalty((index, weight): (usize, &f64)) -> f64 {
    match index {
        0 => INTERCEPT_RIDGE * weight * weight / 2.0,
        _ => RIDGE * LARGE_WEIGHT * (weight.hypot(LARGE_WEIGHT) - LARGE_WEIGHT),
    }
}

/// The loss of one model, or of the softmax of several.
pub(crate) fn joint_loss<'a>(models: impl Iterator<Item = &'a Logistic> + Clone) -> f64 {
    let loss = |model: &Logistic| {
        let own = model.signs.iter().zip(model.gradients.as_flattened());
        let misses = own.filter(|row| *row.0 > 0.0).map(|row| f64::from(*row.1));
        let penalty: f64 = model.weights.iter().enumerate().map(penalty).sum();
        penalty - misses.map(|miss| (1.0 - miss).max(1e-9).ln()).sum::<f64>()
    };
    models
        .map(|model| {
            if model.rivals.is_empty() {
                model.loss
            } else {
                loss(model)
            }
        })
        .sum()
}

/// For each row, the log of the summed exponentials of the scores of all models but one.
pub(crate) fn rivals<'a>(
    models: impl Iterator<Item = &'a Logistic> + Clone,
    class: usize,
) -> Arc<[f32]> {
    let others = models.enumerate().filter(|(at, _)| *at != class);
    let scores: Vec<&[f32]> = others.map(|(_, m)| m.scores.as_flattened()).collect();
    let (mut tops, mut sums) = (scores[0].to_vec(), vec![0.0; scores[0].len()]);
    for scores in &scores {
        let pairs = tops.iter_mut().zip(*scores);
        pairs.for_each(|(top, &score)| *top = if score > *top { score } else { *top });
    }
    for scores in &scores {
        let rows = sums.iter_mut().zip(&tops).zip(*scores);
        rows.for_each(|((sum, top), score)| *sum += kernels::exp_of_minus(top - score));
    }
    tops.iter()
        .zip(sums)
        .map(|(top, sum)| top + sum.ln())
        .collect()
}
