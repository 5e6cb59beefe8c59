//! Tuples of elements, and their labels.

use crate::{BitSet, Element, Error};

/// A list of tuples of one length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuples {
    arity: usize,
    elements: Vec<Element>,
}

impl Tuples {
    /// Cuts `elements` into tuples of length `arity`.
    ///
    /// # Panics
    /// If `arity` is zero or does not divide the number of elements.
    pub fn new(arity: usize, elements: Vec<Element>) -> Self {
        assert!(arity > 0 && elements.len().is_multiple_of(arity));
        Self { arity, elements }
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
        let elements = indices.into_iter().flat_map(|i| self.get(i)).copied();
        Self::new(self.arity, elements.collect())
    }
}

/// Labelled tuples: entities when the arity is 1.
///
/// A label is an index into [`classes`](Self::classes). With two classes, 1 is the positive one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Examples {
    tuples: Tuples,
    labels: Vec<u32>,
    classes: Vec<String>,
}

impl Examples {
    /// Labels each tuple with one of at least two named classes, which need not all occur.
    pub fn new(tuples: Tuples, labels: Vec<u32>, classes: Vec<String>) -> Result<Self, Error> {
        let fail = |cause: &str| Err(Error::Examples(cause.into()));
        if labels.len() != tuples.len() {
            return fail("each example needs exactly one label");
        }
        if classes.len() < 2 || labels.iter().any(|&label| label as usize >= classes.len()) {
            return fail("each label must be one of at least two named classes");
        }
        Ok(Self {
            tuples,
            labels,
            classes,
        })
    }

    /// Labels each tuple `pos` or `neg`, by its index.
    pub fn binary(tuples: Tuples, is_positive: impl FnMut(usize) -> bool) -> Self {
        let labels = (0..tuples.len()).map(is_positive).map(u32::from).collect();
        let classes = vec!["neg".into(), "pos".into()];
        Self {
            tuples,
            labels,
            classes,
        }
    }

    /// The tuples.
    pub fn tuples(&self) -> &Tuples {
        &self.tuples
    }

    /// The class of each tuple.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// The classes, as the user wrote them.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The number of examples.
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there is no example.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The indices of the examples of class 1.
    pub fn positives(&self) -> BitSet {
        BitSet::from_fn(self.len(), |i| self.labels[i] == 1)
    }

    /// The examples at `indices`, in that order, with the same classes.
    #[must_use]
    pub fn select(&self, indices: &[usize]) -> Self {
        Self {
            tuples: self.tuples.select(indices.iter().copied()),
            labels: indices.iter().map(|&i| self.labels[i]).collect(),
            classes: self.classes.clone(),
        }
    }
}
