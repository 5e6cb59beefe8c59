//! Elements, and lists of tuples of them.

use crate::Time;

/// A row of a table or a constant of a fact. Ids are dense, and each sort is a range of them.
pub type Element = u32;

/// A list of tuples of one length, perhaps each with a cutoff of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuples {
    arity: usize,
    elements: Vec<Element>,
    cutoffs: Option<Vec<Time>>,
}

impl Tuples {
    /// Cuts `elements` into tuples of length `arity`.
    ///
    /// # Panics
    /// If `arity` is zero or does not divide the number of elements.
    pub fn new(arity: usize, elements: Vec<Element>) -> Self {
        assert!(arity > 0 && elements.len().is_multiple_of(arity));
        Self {
            arity,
            elements,
            cutoffs: None,
        }
    }

    /// The same tuples, each seen at a cutoff of its own. One entity may then stand at many.
    ///
    /// # Panics
    /// Unless there is a cutoff for each tuple.
    #[must_use]
    pub fn at(self, cutoffs: Vec<Time>) -> Self {
        assert_eq!(cutoffs.len(), self.len());
        let cutoffs = Some(cutoffs);
        Self { cutoffs, ..self }
    }

    /// The cutoff of each tuple, if they [have their own](Self::at).
    pub fn cutoffs(&self) -> Option<&[Time]> {
        self.cutoffs.as_deref()
    }

    /// The tuple at `index` with its own cutoff, which together tell it from all others.
    pub fn key(&self, index: usize) -> (&[Element], Option<Time>) {
        (self.get(index), self.cutoffs().map(|all| all[index]))
    }

    /// The length of each tuple.
    #[inline]
    pub fn arity(&self) -> usize {
        self.arity
    }

    /// The number of tuples.
    #[inline]
    pub fn len(&self) -> usize {
        self.elements.len() / self.arity
    }

    /// Whether there is no tuple.
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// The tuple at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> &[Element] {
        &self.elements[index * self.arity..][..self.arity]
    }

    /// The tuples in order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Element]> + Clone {
        self.elements.chunks_exact(self.arity)
    }

    /// The tuples at `indices`, in that order.
    #[must_use]
    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let (mut elements, mut cutoffs) = (Vec::new(), self.cutoffs.as_ref().map(|_| Vec::new()));
        for (tuple, cutoff) in indices.into_iter().map(|index| self.key(index)) {
            elements.extend_from_slice(tuple);
            cutoffs.iter_mut().for_each(|all| all.extend(cutoff));
        }
        Self {
            arity: self.arity,
            elements,
            cutoffs,
        }
    }
}
