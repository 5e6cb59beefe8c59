//! Which entities a seed picks.

use crate::key::JOINT;
use crate::{Dataset, hash};

/// The sample is the entities of least rank. The parts of a key may be joined in either way.
pub(super) fn rank(id: &str, seed: u64) -> u64 {
    let words = id
        .bytes()
        .map(|byte| if byte == JOINT as u8 { b'|' } else { byte })
        .map(u64::from);
    words.fold(hash::mix(0, seed), hash::mix)
}

/// The number of examples whose rank is at most `bound`, if the data has labels.
pub(super) fn count_within(data: &Dataset, bound: u64, seed: u64) -> Option<usize> {
    let tuples = data.examples.as_ref().ok()?.tuples().iter();
    Some(
        tuples
            .filter(|tuple| rank(&data.database.id(tuple), seed) <= bound)
            .count(),
    )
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
