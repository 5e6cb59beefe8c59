//! A line's values on a sample of the examples, which show whether two lines are twins.

use multiversion::multiversion;

/// The examples that are enough for that.
const SAMPLE: usize = 512;

pub(super) struct Profile {
    values: Vec<u8>,
    sum: f32,
    /// The root of the summed squares about the mean.
    spread: f32,
}

impl Profile {
    #[inline]
    pub(super) fn new(len: usize, value: impl Fn(usize) -> u8) -> Self {
        let step = (len / SAMPLE) | 1;
        let values = Vec::from_iter((0..len.div_ceil(step)).map(|at| value(at * step)));
        let sum = f64::from(values.iter().copied().map(u32::from).sum::<u32>());
        let squares = f64::from(dot(&values, &values)) - sum * sum / values.len() as f64;
        Self {
            values,
            sum: sum as f32,
            spread: squares.sqrt() as f32,
        }
    }

    /// Without its sign. It is 0 if either is constant.
    pub(super) fn correlation(&self, other: &Self) -> f32 {
        let shared = f64::from(self.sum) * f64::from(other.sum) / self.values.len() as f64;
        let products = f64::from(dot(&self.values, &other.values)) - shared;
        products.abs() as f32 / (self.spread * other.spread).max(1e-3)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn dot(a: &[u8], b: &[u8]) -> i32 {
    let products = a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b));
    products.fold(0, i32::wrapping_add)
}
