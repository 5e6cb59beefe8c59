//! Small dense numbers for values, in the order of their first appearance.

use std::hash::Hash;

use hashbrown::HashMap;

/// Numbers values. Equal numbers mean equal values: nothing rests on a hash.
pub(crate) struct Numbering<K>(HashMap<K, u32>);

impl<K> Default for Numbering<K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Hash + Eq> Numbering<K> {
    pub(crate) fn of(&mut self, key: K) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(key).or_insert(next)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// The values, by their numbers.
    pub(crate) fn into_values(self) -> Vec<K> {
        let mut entries: Vec<_> = self.0.into_iter().collect();
        entries.sort_unstable_by_key(|entry| entry.1);
        entries.into_iter().map(|entry| entry.0).collect()
    }
}

impl<T: Hash + Ord + Clone> Numbering<Vec<T>> {
    /// As [`of`](Self::of), with a copy made only of a new list.
    pub(crate) fn of_list(&mut self, list: &[T]) -> u32 {
        match self.0.get(list) {
            Some(&number) => number,
            None => self.of(list.to_vec()),
        }
    }

    /// The number of the set of these members. The vector is left empty for the next one.
    pub(crate) fn of_set(&mut self, members: &mut Vec<T>) -> u32 {
        let number = self.of_list(as_set(members));
        members.clear();
        number
    }
}

/// Sorts a list and drops its repeats.
pub(crate) fn as_set<T: Ord>(members: &mut Vec<T>) -> &[T] {
    members.sort_unstable();
    members.dedup();
    members
}

/// The distinct members, sorted.
pub(crate) fn set_of<T: Ord>(members: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut members = members.into_iter().collect();
    as_set(&mut members);
    members
}

/// Whether one sorted list is within another.
pub(crate) fn is_within<T: Ord>(small: &[T], large: &[T]) -> bool {
    small
        .iter()
        .all(|member| large.binary_search(member).is_ok())
}

/// The number of each key.
pub(crate) fn numbered<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> Vec<u32> {
    let mut numbering = Numbering::default();
    keys.into_iter().map(|key| numbering.of(key)).collect()
}

/// The indices that have each number. The numbers must be as [`numbered`] gives them.
pub(crate) fn groups(numbers: &[u32]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, &number) in numbers.iter().enumerate() {
        groups.resize_with(groups.len().max(number as usize + 1), Vec::new);
        groups[number as usize].push(index);
    }
    groups
}
