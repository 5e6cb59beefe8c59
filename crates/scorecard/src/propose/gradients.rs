//! Gradients and curvatures as small integers, laid out so that one addition serves eight scans.

use std::sync::Arc;

use multiversion::multiversion;
use relsep_core::BitSet;

use crate::tuning::RIDGE;

/// The sets of rows that one pass over a column scores tests within.
pub(super) const PARENTS: usize = 8;
/// The examples that a scan reads. Candidates are then scored on all.
pub(super) const SCANNED: usize = 8_000;
/// The most sums that are scored together.
pub(super) const BATCH: usize = 64;
/// What the rounded absolute gradients and the curvatures add up to, so that any sum fits its half.
const MASS: [f32; 2] = [28_000.0, 56_000.0];

/// For each parent, a gradient in the high half and a curvature in the low half.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(32))]
pub(super) struct Sums(pub(super) [i32; PARENTS]);

/// The rounded slopes of the rows that have any.
pub(super) struct Gradients {
    rows: Arc<[u32]>,
    packed: Vec<i32>,
    units: [f32; 2],
    /// The number of all rows.
    pub(super) universe: usize,
}

/// The slopes within each of some parents.
pub(super) struct Panel {
    pub(super) rows: Arc<[u32]>,
    pub(super) slopes: Vec<Sums>,
    pub(super) total: Sums,
    units: [f32; 2],
    /// The gradient of the rows that a test is compared with, and one over their curvature.
    /// They are repeated for each sum of a batch, so that one flat loop scores it.
    baseline: [[[f32; PARENTS]; BATCH]; 2],
}

impl Sums {
    #[inline(always)]
    pub(super) fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i].wrapping_add(other.0[i])))
    }

    #[inline(always)]
    pub(super) fn minus(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i].wrapping_sub(other.0[i])))
    }
}

impl Gradients {
    /// Of more than `most` rows, about that many are drawn, in proportion to their slope.
    pub(super) fn new(slopes: &[[f32; 2]], most: usize) -> Self {
        let (units, all) = round(slopes, most);
        let (mut rows, mut packed) = (vec![0; all.len() + 1], vec![0; all.len() + 1]);
        let mut kept = 0;
        for (row, &slope) in (0..).zip(&all) {
            (rows[kept], packed[kept]) = (row, slope);
            kept += usize::from(slope != 0);
        }
        rows.truncate(kept);
        packed.truncate(kept);
        Self {
            rows: rows.into(),
            packed,
            units,
            universe: slopes.len(),
        }
    }

    /// The number of rows that a scan reads.
    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// Each parent is its rows, and whether the model already tells those from the others.
    /// If so, tests are compared within the parent and not with all rows.
    pub(super) fn panel(&self, parents: &[(&BitSet, bool)]) -> Panel {
        let mut masks = vec![[0; PARENTS]; 2 * self.universe.div_ceil(64)];
        for (lane, (rows, _)) in parents.iter().enumerate() {
            for (masks, &word) in masks.chunks_exact_mut(2).zip(rows.words()) {
                (masks[0][lane], masks[1][lane]) = (word as u32, (word >> 32) as u32);
            }
        }
        let (slopes, total) = spread(&self.rows, &self.packed, &masks);
        let all = self.packed.iter().fold(0i32, |a, &b| a.wrapping_add(b));
        let baseline = std::array::from_fn(|lane| match parents.get(lane) {
            Some((_, true)) => unpack(total.0[lane], self.units),
            _ => unpack(all, self.units),
        });
        Panel {
            rows: self.rows.clone(),
            slopes,
            total,
            units: self.units,
            baseline: [baseline.map(|b| b.0), baseline.map(|b| 1.0 / (b.1 + 1e-9))]
                .map(|b| [b; BATCH]),
        }
    }
}

impl Panel {
    /// The loss that a Newton step on some rows and an intercept saves, with the sign of the step.
    pub(super) fn signed_gain(&self, lane: usize, sum: i32) -> f32 {
        signed_gain(
            unpack(sum, self.units),
            self.baseline[0][0][lane],
            self.baseline[1][0][lane],
        )
    }

    /// The same for each lane of up to [`BATCH`] sums.
    #[inline(always)]
    pub(super) fn signed_gains(&self, sums: &[[i32; PARENTS]], gains: &mut [[f32; PARENTS]]) {
        let [gradients, scales] = &self.baseline;
        let baselines = gradients.as_flattened().iter().zip(scales.as_flattened());
        let each = gains.as_flattened_mut().iter_mut().zip(sums.as_flattened());
        for ((gain, &sum), (&gradient, &scale)) in each.zip(baselines) {
            *gain = signed_gain(unpack(sum, self.units), gradient, scale);
        }
    }
}

#[inline(always)]
fn signed_gain((gradient, curvature): (f32, f32), all_gradient: f32, scale: f32) -> f32 {
    let share = curvature * scale;
    let centred = gradient - all_gradient * share;
    0.5 * centred * centred.abs() / ((curvature * (1.0 - share)).abs() + RIDGE as f32)
}

#[inline(always)]
fn unpack(sum: i32, units: [f32; 2]) -> (f32, f32) {
    let (gradient, curvature) = (sum >> 16, sum & 0xffff);
    (gradient as f32 * units[0], curvature as f32 * units[1])
}

/// The units, and each row's slope in them. Rounding is dithered, so that sums have no bias.
#[multiversion(targets("x86_64+avx2"))]
fn round(slopes: &[[f32; 2]], most: usize) -> ([f32; 2], Vec<i32>) {
    let (blocks, rest) = slopes.as_flattened().as_chunks::<16>();
    let mut sums = [1e-20f32; 16];
    for block in blocks {
        (0..16).for_each(|at| sums[at] += block[at].abs());
    }
    (sums.iter_mut().zip(rest)).for_each(|(sum, x)| *sum += x.abs());
    let units = [0, 1].map(|part| sums.iter().skip(part).step_by(2).sum::<f32>() / MASS[part]);
    let scale = units.map(f32::recip);
    let rate = if slopes.len() <= most {
        1e30
    } else {
        most as f32 / 2.0
    };
    let rate = MASS.map(|mass| rate / mass);
    let mut packed = vec![0; slopes.len()];
    for (row, (packed, slope)) in packed.iter_mut().zip(slopes).enumerate() {
        // Steps of three unrelated irrational numbers, as evenly spread fractions.
        let dither =
            |step: u32| f32::from_bits((row as u32).wrapping_mul(step) >> 9 | 127 << 23) - 1.0;
        let (gradient, curvature) = (slope[0] * scale[0], slope[1] * scale[1]);
        let chance = gradient.abs() * rate[0] + curvature * rate[1];
        let weight = 1.0 / if chance < 1.0 { chance } else { 1.0 };
        // Adding 1.5 * 2^23 leaves the nearest whole number in the low bits.
        let whole = |x: f32, step| {
            (x * weight + (dither(step) - 0.499).min(0.499) + 12_582_912.0).to_bits()
        };
        let both = whole(gradient, 0x6A09_E667) << 16 | whole(curvature, 0xBB67_AE85) & 0xffff;
        *packed = if dither(0x9E37_79B9) < chance {
            both as i32
        } else {
            0
        };
    }
    (units, packed)
}

/// Each row's slope in the lanes of the parents that have the row, and the total of those.
#[multiversion(targets("x86_64+avx2"))]
fn spread(rows: &[u32], packed: &[i32], masks: &[[u32; PARENTS]]) -> (Vec<Sums>, Sums) {
    let (mut slopes, mut total) = (Vec::with_capacity(rows.len()), Sums::default());
    for (&row, &slope) in rows.iter().zip(packed) {
        let (masks, shift) = (masks[row as usize / 32], 31 - row % 32);
        let own = Sums(std::array::from_fn(|i| {
            (masks[i] << shift) as i32 >> 31 & slope
        }));
        total = total.plus(own);
        slopes.push(own);
    }
    (slopes, total)
}
