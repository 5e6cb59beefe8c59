//! Sets of the rows of a table, in which the rows of each example stand together.

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Rows(pub(super) Vec<u64>);

impl Rows {
    pub(super) fn none(len: usize) -> Self {
        Self(vec![0; len.div_ceil(64)])
    }

    pub(super) fn all(len: usize) -> Self {
        let words = (0..len).step_by(64);
        Self(
            words
                .map(|first| u64::MAX >> (first + 64).saturating_sub(len))
                .collect(),
        )
    }

    #[inline]
    pub(super) fn of(tests: impl ExactSizeIterator<Item = bool>) -> Self {
        let (mut words, mut word, len) = (Vec::with_capacity(tests.len() / 64 + 1), 0, tests.len());
        for (row, passes) in tests.enumerate() {
            word |= u64::from(passes) << (row % 64);
            if row % 64 == 63 {
                words.push(std::mem::take(&mut word));
            }
        }
        words.extend((len % 64 != 0).then_some(word));
        Self(words)
    }

    /// The rows in which two columns stand in some way to each other. A word at a time vectorises.
    #[inline]
    pub(super) fn comparing<T: Copy>(left: &[T], right: &[T], test: impl Fn(T, T) -> bool) -> Self {
        let word = |(left, right): (&[T], &[T])| {
            let mut bytes = [0u8; 64];
            for ((byte, &a), &b) in bytes.iter_mut().zip(left).zip(right) {
                *byte = test(a, b).into();
            }
            // The product gathers the low bit of each byte into the top byte.
            let gather = |eight: &[u8; 8]| {
                u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56
            };
            bytes
                .as_chunks()
                .0
                .iter()
                .rev()
                .fold(0, |word, eight| word << 8 | gather(eight))
        };
        Self(left.chunks(64).zip(right.chunks(64)).map(word).collect())
    }

    #[inline]
    pub(super) fn insert(&mut self, row: usize) {
        self.0[row / 64] |= 1 << (row % 64);
    }

    #[inline]
    pub(super) fn contains(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }

    pub(super) fn first(&self) -> Option<usize> {
        let at = self.0.iter().position(|&word| word != 0)?;
        Some(64 * at + self.0[at].trailing_zeros() as usize)
    }

    pub(super) fn and(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    pub(super) fn less(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & !b).collect())
    }

    /// Those of the `ends` whose run of rows has one of these.
    pub(super) fn any(&self, ends: &Self) -> Self {
        Self(any(self.0.iter().copied(), ends).collect())
    }
}

/// The same for rows that are given a word at a time. Adding ones to all of a run but its last row
/// carries into that row just if the run has a member.
#[inline]
pub(super) fn any(words: impl Iterator<Item = u64>, ends: &Rows) -> impl Iterator<Item = u64> {
    let mut carry = false;
    words.zip(&ends.0).map(move |(word, &ends)| {
        let (sum, first) = (word & !ends).overflowing_add(!ends);
        let (sum, second) = sum.overflowing_add(carry.into());
        carry = first | second;
        (sum | word) & ends
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_has_a_member_as_a_scan_says() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (len, long, sparse) = (rng.usize(1..400), rng.u8(1..150), rng.u8(1..150));
            let ends = Rows::of((0..len).map(|row| row == len - 1 || rng.u8(..long) == 0));
            let rows = Rows::of((0..len).map(|_| rng.u8(..sparse) == 0));
            let column = Vec::from_iter((0..len).map(|row| rows.contains(row)));
            assert_eq!(Rows::comparing(&column, &column, |a, b| a && b), rows);
            assert_eq!(Rows::all(len), Rows::of((0..len).map(|_| true)));
            let mut seen = false;
            let expected = (0..len).map(|row| {
                seen |= rows.contains(row);
                ends.contains(row) && std::mem::take(&mut seen)
            });
            assert_eq!(rows.any(&ends), Rows::of(expected));
        }
    }
}
