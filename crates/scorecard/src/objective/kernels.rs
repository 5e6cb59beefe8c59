//! The inner loops of a regression, over eight rows at a time.
//!
//! Each lane adds in a fixed order, so results are the same with and without vector instructions.

use std::sync::Arc;

use multiversion::multiversion;
use relsep_core::BitSet;

/// A number for each of eight rows. Vectors of them are padded to whole words of a [`BitSet`].
pub(crate) type Eight = [f32; 8];

/// The bits to which curvatures are rounded, so that popcounts sum them.
pub(crate) const PLANES: usize = 4;

/// For each bit of the rounded curvatures, the lowest first, the rows that have it.
pub(crate) type Planes = [Vec<u64>; PLANES];

/// The bits of each byte, as zeros and ones.
static BITS: [Eight; 256] = {
    let (mut bits, mut at) = ([[0.0; 8]; 256], 0);
    while at < 256 * 8 {
        bits[at / 8][at % 8] = ((at / 8) >> (at % 8) & 1) as f32;
        at += 1;
    }
    bits
};

/// Adds `weight` to the score of each of `rows`.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn add_to(scores: &mut [Eight], rows: &BitSet, weight: f32) {
    for (scores, word) in scores.as_chunks_mut::<8>().0.iter_mut().zip(rows.words()) {
        for (scores, byte) in scores.iter_mut().zip(word.to_le_bytes()) {
            let (old, bits) = (*scores, BITS[byte as usize]);
            *scores = std::array::from_fn(|lane| old[lane] + weight * bits[lane]);
        }
    }
}

/// The sum of the values of `rows`.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn sum_over(values: &[Eight], rows: &BitSet) -> f64 {
    let mut sums = [[0f32; 8]; 4];
    for (values, word) in values.as_chunks::<8>().0.iter().zip(rows.words()) {
        for (at, byte) in word.to_le_bytes().into_iter().enumerate() {
            let bits = &BITS[byte as usize];
            for lane in 0..8 {
                sums[at % 4][lane] += values[at][lane] * bits[lane];
            }
        }
    }
    sums.as_flattened().iter().map(|&sum| f64::from(sum)).sum()
}

/// For each of the `others`, the sum of the rounded curvatures of the `rows` that it has.
#[multiversion(targets(
    "x86_64+avx512vl+avx512vpopcntdq+popcnt",
    "x86_64+avx2+popcnt",
    "x86_64+popcnt"
))]
pub(crate) fn weigh(planes: &Planes, rows: &BitSet, others: &[Arc<BitSet>], sums: &mut [f64]) {
    let (rows, len) = (rows.words(), rows.words().len());
    let planes = planes.each_ref().map(|plane| &plane[..len]);
    for (other, sum) in others.iter().zip(sums) {
        let (other, mut total) = (&other.words()[..len], 0u64);
        for at in 0..len {
            let both = rows[at] & other[at];
            for (bit, plane) in planes.iter().enumerate() {
                total += u64::from((plane[at] & both).count_ones()) << bit;
            }
        }
        *sum = total as f64;
    }
}

/// The curvatures in whole `unit`s. Each row's rounding error is carried to the next, so that sums
/// have no bias.
pub(crate) fn planes(curvatures: &[f32], unit: f32) -> Planes {
    let (scale, mut carry) = (65_535.0 / unit, 1u32 << 15);
    let level = |&curvature: &f32| {
        let sum = carry + (curvature * scale) as i32 as u32;
        carry = sum & 0xffff;
        (sum >> 16) as u8
    };
    let levels: Vec<u8> = curvatures.iter().map(level).collect();
    std::array::from_fn(|plane| {
        let word = |levels: &[u8; 64]| {
            levels.as_chunks().0.iter().rev().fold(0, |word, eight| {
                let bits = u64::from_le_bytes(*eight) >> plane & 0x0101_0101_0101_0101;
                word << 8 | bits.wrapping_mul(0x0102_0408_1020_4080) >> 56
            })
        };
        levels.as_chunks().0.iter().map(word).collect()
    })
}

/// `exp(-x)` for `x >= 0`, to six digits and down to 1e-13, in a form that vectorises.
#[inline(always)]
pub(crate) fn exp_of_minus(x: f32) -> f32 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    let x = if x < 30.0 { x } else { 30.0 };
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let rest = (shifted - ROUNDER) * std::f32::consts::LN_2 - x;
    let terms = [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let series = terms
        .iter()
        .fold(1.0 / 120.0, |sum, term| sum * rest + term);
    series * f32::from_bits(127u32.wrapping_sub(shifted.to_bits() & 0xff) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agree_with_row_by_row_arithmetic() {
        let mut rng = fastrand::Rng::with_seed(3);
        for len in [1usize, 63, 64, 700] {
            let padded = len.next_multiple_of(64);
            let rows = BitSet::from_fn(len, |_| rng.bool());
            let start: Vec<f32> = (0..padded)
                .map(|_| 80.0 * rng.f32().powi(4) - 9.0)
                .collect();
            let mut scores = start.as_chunks().0.to_vec();
            add_to(&mut scores, &rows, 1.5);
            let odds = scores.as_flattened();
            assert!((0..padded).all(|r| odds[r] == start[r] + 1.5 * f32::from(rows.contains(r))));
            let sum: f64 = rows.iter().map(|row| f64::from(odds[row])).sum();
            assert!((sum_over(&scores, &rows) - sum).abs() < 0.01);
        }
    }
}
