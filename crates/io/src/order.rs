//! Putting rows in order.

use rayon::prelude::*;

/// On fewer rows, one thread with the standard library's quicker sort beats a few with rayon's.
const PARALLEL: usize = 1 << 19;

/// The positions of `keys` from the least key to the greatest, and of equal keys in their order.
pub(crate) fn by_key<T: Ord + Send>(keys: impl IntoIterator<Item = T>) -> Vec<u32> {
    let mut keyed: Vec<(T, u32)> = keys.into_iter().zip(0..).collect();
    sort(&mut keyed);
    keyed.iter().map(|(_, row)| *row).collect()
}

pub(crate) fn sort<T: Ord + Send>(items: &mut [T]) {
    match items.len() < PARALLEL {
        true => items.sort_unstable(),
        false => items.par_sort_unstable(),
    }
}

/// The place of each row in `order`.
pub(crate) fn inverse(order: &[u32]) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    for (place, &row) in (0..).zip(order) {
        places[row as usize] = place;
    }
    places
}
