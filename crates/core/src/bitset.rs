//! Fixed-length sets of small numbers, with kernels chosen for the processor at run time.

use std::ops::{Range, RangeInclusive};

use multiversion::multiversion;

/// A subset of `0..len`. Operations on two sets need equal lengths.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BitSet {
    /// Bits at and past `len` are zero, so that equal sets have equal words.
    words: Vec<u64>,
    len: usize,
}

impl BitSet {
    /// The empty subset of `0..len`.
    pub fn empty(len: usize) -> Self {
        let words = vec![0; len.div_ceil(64)];
        Self { words, len }
    }

    /// All of `0..len`.
    pub fn full(len: usize) -> Self {
        Self::empty(len).complement()
    }

    /// The numbers in `0..len` that pass `test`.
    #[inline]
    pub fn from_fn(len: usize, mut test: impl FnMut(usize) -> bool) -> Self {
        let word = |start: usize| {
            (start..len.min(start + 64)).fold(0, |w, i| w | u64::from(test(i)) << (i - start))
        };
        let words = (0..len).step_by(64).map(word).collect();
        Self { words, len }
    }

    /// The indices of the `bytes` that lie in `range`.
    pub fn from_bytes(bytes: &[u8], range: RangeInclusive<u8>) -> Self {
        let (words, len) = (
            words_within(bytes, *range.start(), *range.end()),
            bytes.len(),
        );
        Self { words, len }
    }

    /// The subset of `0..len` with these members.
    pub fn from_members(len: usize, members: impl IntoIterator<Item = usize>) -> Self {
        let mut set = Self::empty(len);
        members.into_iter().for_each(|i| set.insert(i));
        set
    }

    /// The size of the range that this is a subset of.
    pub fn universe(&self) -> usize {
        self.len
    }

    /// The members as bits, 64 to a word, from the lowest bit of the first word on.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The number of members.
    pub fn count(&self) -> usize {
        count_common(&self.words, &self.words)
    }

    /// Whether there is no member.
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// Whether `i` is a member.
    #[inline]
    pub fn contains(&self, i: usize) -> bool {
        self.words
            .get(i / 64)
            .is_some_and(|w| w >> (i % 64) & 1 == 1)
    }

    /// Adds `i`, which must lie in the range.
    #[inline]
    pub fn insert(&mut self, i: usize) {
        assert!(i < self.len, "{i} is outside 0..{}", self.len);
        self.words[i / 64] |= 1 << (i % 64);
    }

    /// Adds a `range`, a word at a time.
    pub(crate) fn insert_range(&mut self, range: Range<usize>) {
        masks(range).for_each(|(at, mask)| self.words[at] |= mask);
    }

    /// How many members a `range` has.
    #[inline(always)]
    pub(crate) fn count_within(&self, range: Range<usize>) -> usize {
        let common = |(at, mask): (usize, u64)| (self.words[at] & mask).count_ones() as usize;
        masks(range).map(common).sum()
    }

    /// How many of some `rising` numbers are members.
    #[inline]
    pub(crate) fn count_among(&self, rising: &[u32]) -> usize {
        match rising {
            [first, .., last] if (last - first) as usize + 1 == rising.len() => {
                self.count_within(*first as usize..*last as usize + 1)
            }
            _ => rising
                .iter()
                .map(|&i| usize::from(self.contains(i as usize)))
                .sum(),
        }
    }

    /// The stretches of consecutive members within each word.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        self.words.iter().enumerate().flat_map(|(at, &word)| {
            let mut rest = word;
            std::iter::from_fn(move || {
                let start = Some(rest.trailing_zeros()).filter(|_| rest != 0)?;
                let len = (rest >> start).trailing_ones();
                // The carry clears the lowest run.
                rest &= rest.wrapping_add(1 << start);
                let start = 64 * at + start as usize;
                Some(start..start + len as usize)
            })
        })
    }

    /// Removes `i`, which must lie in the range.
    #[inline]
    pub fn remove(&mut self, i: usize) {
        self.words[i / 64] &= !(1 << (i % 64));
    }

    /// The members in rising order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.words.iter().enumerate().flat_map(|(at, &word)| {
            let mut rest = word;
            std::iter::from_fn(move || {
                (rest != 0).then(|| {
                    let bit = rest.trailing_zeros() as usize;
                    rest &= rest - 1;
                    at * 64 + bit
                })
            })
        })
    }

    /// The greatest member.
    pub(crate) fn last(&self) -> Option<usize> {
        let at = self.words.iter().rposition(|&word| word != 0)?;
        Some(64 * at + self.words[at].ilog2() as usize)
    }

    /// The rest of the range.
    #[must_use]
    pub fn complement(mut self) -> Self {
        self.words.iter_mut().for_each(|word| *word = !*word);
        let spare = self.words.len() * 64 - self.len;
        if let Some(last) = self.words.last_mut() {
            *last &= u64::MAX >> spare;
        }
        self
    }

    /// The members of both sets.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        let mut both = self.clone();
        both.intersect_with(other);
        both
    }

    /// Keeps the members that `other` has too.
    pub fn intersect_with(&mut self, other: &Self) {
        debug_assert_eq!(self.len, other.len);
        combine(&mut self.words, &other.words, |a, b| a & b);
    }

    /// Adds the members of `other`.
    pub fn union_with(&mut self, other: &Self) {
        debug_assert_eq!(self.len, other.len);
        combine(&mut self.words, &other.words, |a, b| a | b);
    }

    /// Removes the members of `other`.
    pub fn subtract(&mut self, other: &Self) {
        debug_assert_eq!(self.len, other.len);
        combine(&mut self.words, &other.words, |a, b| a & !b);
    }

    /// Keeps the members that pass `test`.
    #[inline(always)]
    pub(crate) fn retain(&mut self, mut test: impl FnMut(usize) -> bool) {
        for (at, word) in self.words.iter_mut().enumerate() {
            let (mut left, mut kept) = (*word, 0);
            while left != 0 {
                let bit = left.trailing_zeros();
                kept |= u64::from(test(64 * at + bit as usize)) << bit;
                left &= left - 1;
            }
            *word = kept;
        }
    }

    /// The number of members of both sets.
    pub fn count_common(&self, other: &Self) -> usize {
        debug_assert_eq!(self.len, other.len);
        count_common(&self.words, &other.words)
    }

    /// Whether every member is one of `other`.
    pub fn is_subset(&self, other: &Self) -> bool {
        debug_assert_eq!(self.len, other.len);
        self.words
            .iter()
            .zip(&other.words)
            .all(|(a, b)| a & !b == 0)
    }

    /// Whether the sets share a member.
    pub fn intersects(&self, other: &Self) -> bool {
        debug_assert_eq!(self.len, other.len);
        self.words.iter().zip(&other.words).any(|(a, b)| a & b != 0)
    }
}

/// Each word that a `range` touches, and its bits in it.
#[inline(always)]
fn masks(range: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    (range.start / 64..range.end.div_ceil(64)).map(move |at| {
        let below = range.start.saturating_sub(64 * at);
        let above = (64 * at + 64).saturating_sub(range.end);
        (at, u64::MAX << below & u64::MAX >> above)
    })
}

#[multiversion(targets(
    "x86_64+avx512vl+avx512vpopcntdq+popcnt",
    "x86_64+avx2+popcnt",
    "x86_64+popcnt"
))]
fn count_common(a: &[u64], b: &[u64]) -> usize {
    a.iter()
        .zip(b)
        .map(|(a, b)| (a & b).count_ones() as usize)
        .sum()
}

#[multiversion(targets("x86_64+avx2"))]
fn words_within(bytes: &[u8], low: u8, high: u8) -> Vec<u64> {
    #[inline(always)]
    fn word(bytes: &[u8; 64], low: u8, high: u8) -> u64 {
        let mut flags = [0; 64];
        for at in 0..64 {
            flags[at] = u8::from(low <= bytes[at]) & u8::from(bytes[at] <= high);
        }
        // The product gathers the low bit of each of eight bytes in its top byte.
        let mut word = 0;
        for (at, eight) in flags.as_chunks().0.iter().enumerate() {
            word |=
                u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * at);
        }
        word
    }
    let (whole, rest) = bytes.as_chunks();
    let mut words = Vec::with_capacity(whole.len() + 1);
    for chunk in whole {
        words.push(word(chunk, low, high));
    }
    if !rest.is_empty() {
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        words.push(word(&last, low, high) & ((1 << rest.len()) - 1));
    }
    words
}

#[multiversion(targets("x86_64+avx2"))]
fn combine<F: Fn(u64, u64) -> u64>(into: &mut [u64], from: &[u64], operation: F) {
    for (a, &b) in into.iter_mut().zip(from) {
        *a = operation(*a, b);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_vector_of_booleans() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in [0, 1, 63, 64, 65, 700] {
            let (a, b): (Vec<bool>, Vec<bool>) = (0..len).map(|_| (rng.bool(), rng.bool())).unzip();
            let set = |test: &dyn Fn(usize) -> bool| BitSet::from_fn(len, test);
            let (x, y) = (set(&|i| a[i]), set(&|i| b[i]));
            let both: Vec<usize> = (0..len).filter(|&i| a[i] && b[i]).collect();
            assert_eq!(x.intersection(&y).iter().collect::<Vec<_>>(), both);
            assert_eq!(x.count_common(&y), both.len());
            assert_eq!(x.last(), x.iter().last());
            assert_eq!(x.intersects(&y), !both.is_empty());
            assert_eq!(x.clone().complement(), set(&|i| !a[i]));
            let bytes: Vec<u8> = (0..len).map(|_| rng.u8(..9)).collect();
            assert_eq!(BitSet::from_bytes(&bytes, 0..=4), set(&|i| bytes[i] <= 4));
            for step in [1, 1, 3] {
                let [one, other] = [(); 2].map(|()| rng.u32(..=len as u32));
                let rising = Vec::from_iter((one.min(other)..one.max(other)).step_by(step));
                let (listed, mut more) = (set(&|i| rising.contains(&(i as u32))), x.clone());
                assert_eq!(x.count_among(&rising), x.count_common(&listed));
                listed.runs().for_each(|run| more.insert_range(run));
                assert_eq!(more, set(&|i| a[i] || listed.contains(i)));
            }
            let mut z = x.clone();
            z.union_with(&y);
            assert_eq!(z, set(&|i| a[i] || b[i]));
            assert!(x.is_subset(&z));
            z.subtract(&y);
            assert_eq!(z, set(&|i| a[i] && !b[i]));
        }
    }
}
