//! The distinct sets over one sort, or over the examples, each with a smallest query.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};
use relsep_core::{BitSet, Stop};

use super::memory::Memory;

/// How a query is made from smaller ones.
pub(super) enum Recipe {
    True,
    /// Two entries of the same table.
    Both(usize, usize),
    /// A block, with entries of the sorts' tables hung from some of its variables.
    Block {
        block: usize,
        /// A variable of the block and the free variable that it is, unless the block is a bridge.
        root: Option<(usize, usize)>,
        hung: Vec<(usize, usize)>,
    },
}

pub(super) struct Entry {
    pub(super) set: BitSet,
    pub(super) atoms: usize,
    /// The occurrences of each free variable; empty if they are not bounded.
    pub(super) uses: Vec<usize>,
    pub(super) recipe: Recipe,
}

/// Entries in order of size. One is kept unless an earlier one has the same set and no more uses.
pub(super) struct Table {
    pub(super) entries: Vec<Entry>,
    /// Where entries of the size now being made can matter, and so where sets are compared.
    pub(super) mask: BitSet,
    index: HashTable<(u64, usize)>,
    hasher: DefaultHashBuilder,
}

impl Table {
    pub(super) fn new(all: BitSet, uses: Vec<usize>) -> Self {
        let mut table = Self {
            mask: BitSet::default(),
            entries: vec![Entry {
                set: all.clone(),
                atoms: 0,
                uses,
                recipe: Recipe::True,
            }],
            index: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        };
        table.narrow(&all);
        table
    }

    /// From now on, sets that agree on `mask` count as the same.
    pub(super) fn narrow(&mut self, mask: &BitSet) {
        if self.mask != *mask {
            self.mask = mask.clone();
            self.index.clear();
            for (at, entry) in self.entries.iter().enumerate() {
                let hash = self.hasher.hash_one(entry.set.intersection(mask));
                self.index
                    .insert_unique(hash, (hash, at), |&(hash, _)| hash);
            }
        }
    }

    /// The entries with exactly that many atoms.
    pub(super) fn of_size(&self, atoms: usize) -> Range<usize> {
        let below = |atoms| self.entries.partition_point(|entry| entry.atoms < atoms);
        below(atoms)..below(atoms + 1)
    }

    /// Adds `entry`, whose set must lie within the mask, if it is new.
    pub(super) fn offer(&mut self, entry: Entry, memory: &mut Memory) -> Result<(), Stop> {
        let hash = self.hasher.hash_one(&entry.set);
        let covers = |&(other_hash, at): &(u64, usize)| {
            let other = &self.entries[at];
            other_hash == hash
                && other.uses.iter().zip(&entry.uses).all(|(a, b)| a <= b)
                && (other.set == entry.set || other.set.intersection(&self.mask) == entry.set)
        };
        if self.index.find(hash, covers).is_none() {
            memory.claim(320 + entry.set.universe() / 8)?;
            self.index
                .insert_unique(hash, (hash, self.entries.len()), |&(hash, _)| hash);
            self.entries.push(entry);
        }
        Ok(())
    }
}
