//! The little linear algebra that a fit of a few dozen weights needs.

/// A symmetric matrix, stored by rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matrix {
    len: usize,
    cells: Vec<f64>,
}

impl Matrix {
    /// Calls `cell(i, j)` for `j <= i` only.
    pub(crate) fn from_fn(len: usize, mut cell: impl FnMut(usize, usize) -> f64) -> Self {
        let mut cells = vec![0.0; len * len];
        for (i, j) in (0..len).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            cells[i * len + j] = cell(i, j);
            cells[j * len + i] = cells[i * len + j];
        }
        Self { len, cells }
    }

    pub(crate) fn row(&self, i: usize) -> &[f64] {
        &self.cells[i * self.len..][..self.len]
    }

    pub(crate) fn times(&self, vector: &[f64]) -> Vec<f64> {
        (0..self.len).map(|i| dot(self.row(i), vector)).collect()
    }

    /// Gauss-Jordan in place, which needs no pivoting as the matrix is positive definite.
    pub(crate) fn inverse(&self) -> Self {
        let (len, mut cells) = (self.len, self.cells.clone());
        for pivot in 0..len {
            let scale = 1.0 / std::mem::replace(&mut cells[pivot * len + pivot], 1.0);
            let lead: Vec<f64> = cells[pivot * len..][..len]
                .iter()
                .map(|x| x * scale)
                .collect();
            for (at, row) in cells.chunks_mut(len).enumerate() {
                if at == pivot {
                    row.copy_from_slice(&lead);
                } else {
                    let factor = std::mem::take(&mut row[pivot]);
                    row.iter_mut()
                        .zip(&lead)
                        .for_each(|(x, l)| *x -= factor * l);
                }
            }
        }
        Self { len, cells }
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
