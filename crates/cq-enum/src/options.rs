//! Which queries to enumerate.

use relsep_core::{BitSet, Query, Stop};

type Filter<'a> = &'a dyn Fn(&Query) -> Result<bool, Stop>;

/// The class of queries, and what else limits an enumeration.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Options<'a> {
    /// The most atoms in a query, up to 64.
    pub atoms: usize,
    /// The most argument positions that one variable fills.
    pub occurrences: Option<usize>,
    /// For [`Extensions`](crate::Extensions): list only the sets that contain these tuples.
    pub required: Option<&'a BitSet>,
    /// For [`Extensions`](crate::Extensions): a test that each cyclic block of a query must pass,
    /// such as a bound on width. A block comes with the free variables that it holds, if any.
    pub admit: Option<Filter<'a>>,
    /// For [`Extensions`](crate::Extensions): about the most bytes to hold. The default is 768 MiB.
    pub memory: usize,
}

impl Options<'_> {
    /// All of CQ\[`atoms`\].
    pub fn new(atoms: usize) -> Self {
        Self {
            atoms,
            occurrences: None,
            required: None,
            admit: None,
            memory: 768 << 20,
        }
    }
}
