//! Tuples of elements, and their labels.

use crate::{BitSet, Element, Error, Time};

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

/// Labelled tuples: entities when the arity is 1.
///
/// A label is an index into [`classes`](Self::classes). With two classes, 1 is the positive one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Examples {
    tuples: Tuples,
    labels: Vec<u32>,
    classes: Vec<String>,
    groups: Option<Vec<u32>>,
    known_at: Option<Vec<Time>>,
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
            groups: None,
            known_at: None,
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
            groups: None,
            known_at: None,
        }
    }

    /// Puts each example in a group, such as its patient. Validation keeps a group together.
    ///
    /// # Panics
    /// Unless there is a group for each example.
    #[must_use]
    pub fn in_groups(self, groups: Vec<u32>) -> Self {
        assert_eq!(groups.len(), self.len());
        let groups = Some(groups);
        Self { groups, ..self }
    }

    /// Says when each label is known. Otherwise it is known at its cutoff.
    ///
    /// # Panics
    /// Unless there is a time for each example.
    #[must_use]
    pub fn labelled_at(self, times: Vec<Time>) -> Self {
        assert_eq!(times.len(), self.len());
        let known_at = Some(times);
        Self { known_at, ..self }
    }

    /// The group of each example, if they [form groups](Self::in_groups).
    pub fn groups(&self) -> Option<&[u32]> {
        self.groups.as_deref()
    }

    /// When each label is known, if [that is said](Self::labelled_at).
    pub fn known_at(&self) -> Option<&[Time]> {
        self.known_at.as_deref()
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

    /// The number of examples of each class.
    pub fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes.len()];
        (self.labels.iter()).for_each(|&label| sizes[label as usize] += 1);
        sizes
    }

    /// The indices of the examples of class 1.
    pub fn positives(&self) -> BitSet {
        BitSet::from_fn(self.len(), |i| self.labels[i] == 1)
    }

    /// The examples at `indices`, in that order, with the same classes.
    #[must_use]
    pub fn select(&self, indices: &[usize]) -> Self {
        fn pick<T: Copy>(all: &[T], indices: &[usize]) -> Vec<T> {
            indices.iter().map(|&i| all[i]).collect()
        }
        Self {
            tuples: self.tuples.select(indices.iter().copied()),
            labels: pick(&self.labels, indices),
            classes: self.classes.clone(),
            groups: self.groups().map(|all| pick(all, indices)),
            known_at: self.known_at().map(|all| pick(all, indices)),
        }
    }
}
