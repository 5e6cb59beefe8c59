//! The little linear algebra that a fit of a few dozen weights needs.

use multiversion::multiversion;
use smallvec::{SmallVec, smallvec};

/// A number for each term of a line, of which there are seldom more than stay off the heap.
pub(crate) type Few = SmallVec<[f64; 6]>;

/// A symmetric matrix, stored by rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matrix {
    len: usize,
    cells: SmallVec<[f64; 36]>,
}

impl Matrix {
    /// Calls `cell(i, j)` for `j <= i` only.
    #[inline]
    pub(crate) fn from_fn(len: usize, mut cell: impl FnMut(usize, usize) -> f64) -> Self {
        let mut cells: SmallVec<_> = smallvec![0.0; len * len];
        let all = &mut cells[..];
        for i in 0..len {
            for j in 0..=i {
                all[i * len + j] = cell(i, j);
                all[j * len + i] = all[i * len + j];
            }
        }
        Self { len, cells }
    }

    #[inline]
    pub(crate) fn row(&self, i: usize) -> &[f64] {
        &self.cells[i * self.len..][..self.len]
    }

    pub(crate) fn times(&self, vector: &[f64]) -> Few {
        (0..self.len).map(|i| dot(self.row(i), vector)).collect()
    }

    /// The same, added to `sums`.
    pub(crate) fn add_times(&self, vector: &[f64], sums: &mut [f64]) {
        add_rows(&self.cells, vector, sums);
    }

    /// It must be positive definite.
    pub(crate) fn inverse(mut self) -> Self {
        invert(&mut self.cells, self.len);
        self
    }

    /// Half of `vector` times the inverse times `vector`, by elimination.
    #[inline]
    pub(crate) fn half_form(mut self, vector: &mut [f64]) -> f64 {
        let (len, cells, mut form) = (self.len, &mut self.cells[..], 0.0);
        for pivot in 0..len {
            let scale = 1.0 / cells[pivot * len + pivot];
            form += vector[pivot] * vector[pivot] * scale;
            for i in pivot + 1..len {
                let factor = cells[i * len + pivot] * scale;
                vector[i] -= factor * vector[pivot];
                for j in pivot + 1..=i {
                    cells[i * len + j] -= factor * cells[j * len + pivot];
                }
            }
        }
        form / 2.0
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_rows(rows: &[f64], factors: &[f64], sums: &mut [f64]) {
    for (row, factor) in rows.chunks_exact(sums.len()).zip(factors) {
        (sums.iter_mut().zip(row)).for_each(|(sum, cell)| *sum += factor * cell);
    }
}

/// Gauss-Jordan in place, which needs no pivoting as the matrix is positive definite.
#[multiversion(targets("x86_64+avx2"))]
fn invert(cells: &mut [f64], len: usize) {
    for pivot in 0..len {
        let (above, rest) = cells.split_at_mut(pivot * len);
        let (lead, below) = rest.split_at_mut(len);
        let scale = 1.0 / std::mem::replace(&mut lead[pivot], 1.0);
        lead.iter_mut().for_each(|cell| *cell *= scale);
        for rows in [above, below] {
            for row in rows.chunks_exact_mut(len) {
                let factor = std::mem::take(&mut row[pivot]);
                (row.iter_mut().zip(&*lead)).for_each(|(cell, lead)| *cell -= factor * lead);
            }
        }
    }
}

/// Four sums at once, which vectorises and still adds in a fixed order.
#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b[..a.len()].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        (0..4).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}
