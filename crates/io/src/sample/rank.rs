//! Which entities a seed picks.

use crate::{Dataset, hash};

/// The sample is the entities of least rank.
pub(super) fn rank(id: &str, seed: u64) -> u64 {
    let words = id.bytes().map(u64::from);
    words.fold(hash::mix(0, seed), hash::mix)
}

/// Keeps the labels of at most `size` examples.
pub(crate) fn keep(data: &mut Dataset, size: usize, seed: u64) {
    let Ok(examples) = &mut data.examples else {
        return;
    };
    if examples.len() > size {
        let ranks = examples
            .tuples()
            .iter()
            .map(|tuple| rank(&data.database.id(tuple), seed));
        let mut ranked: Vec<(u64, usize)> = ranks.zip(0..).collect();
        ranked.select_nth_unstable(size);
        let mut kept: Vec<usize> = ranked[..size].iter().map(|&(_, index)| index).collect();
        kept.sort_unstable();
        *examples = examples.select(&kept);
    }
    data.is_sample = true;
}
