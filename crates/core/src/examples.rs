//! Tuples with their labels.

use crate::tuples::Tuples;
use crate::{BitSet, Error, Time};

/// What it is to be wrong about a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Loss {
    /// To give its class a low probability.
    Logistic,
    /// The square of the error on an amount, so that a prediction is a mean.
    Squared,
    /// The size of that error, so that a prediction is a median.
    Absolute,
}

/// Labelled tuples: entities when the arity is 1.
///
/// A label is an index into [`classes`](Self::classes). With two classes, 1 is the positive one.
/// Examples of [amounts](Self::of_amounts) have no class, and each label is 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Examples {
    tuples: Tuples,
    labels: Vec<u32>,
    classes: Vec<String>,
    groups: Option<Vec<u32>>,
    known_at: Option<Vec<Time>>,
    amounts: Option<Vec<f64>>,
    weights: Option<Vec<f64>>,
    loss: Loss,
}

// No amount or weight is NaN.
impl Eq for Examples {}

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
        Ok(Self::plain(tuples, labels, classes))
    }

    fn plain(tuples: Tuples, labels: Vec<u32>, classes: Vec<String>) -> Self {
        Self {
            tuples,
            labels,
            classes,
            groups: None,
            known_at: None,
            amounts: None,
            weights: None,
            loss: Loss::Logistic,
        }
    }

    /// Labels each tuple with a finite number.
    pub fn of_amounts(tuples: Tuples, amounts: Vec<f64>, loss: Loss) -> Result<Self, Error> {
        if loss == Loss::Logistic {
            return Err(Error::Examples("the logistic loss is for classes".into()));
        } else if amounts.len() != tuples.len() || !amounts.iter().all(|amount| amount.is_finite())
        {
            return Err(Error::Examples(
                "each example needs one finite amount".into(),
            ));
        }
        let (labels, amounts) = (vec![0; amounts.len()], Some(amounts));
        Ok(Self {
            amounts,
            loss,
            ..Self::plain(tuples, labels, Vec::new())
        })
    }

    /// Says how much each example counts beside the others, by a finite number above 0.
    pub fn weighted(self, weights: Vec<f64>) -> Result<Self, Error> {
        if weights.len() != self.len()
            || !weights
                .iter()
                .all(|&weight| weight > 0.0 && weight.is_finite())
        {
            return Err(Error::Examples(
                "each example needs one finite weight above 0".into(),
            ));
        }
        Ok(Self {
            weights: Some(weights),
            ..self
        })
    }

    /// The amount of each example, if that is what they are labelled with.
    pub fn amounts(&self) -> Option<&[f64]> {
        self.amounts.as_deref()
    }

    /// What it is to be wrong about their labels.
    pub fn loss(&self) -> Loss {
        self.loss
    }

    /// How much each example counts, if [that is said](Self::weighted).
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// Whether there are two different labels.
    pub fn varies(&self) -> bool {
        let amounts = self.amounts().unwrap_or_default();
        self.labels.iter().any(|&label| label != self.labels[0])
            || amounts.iter().any(|&amount| amount != amounts[0])
    }

    /// Labels each tuple `pos` or `neg`, by its index.
    pub fn binary(tuples: Tuples, is_positive: impl FnMut(usize) -> bool) -> Self {
        let labels = (0..tuples.len()).map(is_positive).map(u32::from).collect();
        let classes = vec!["neg".into(), "pos".into()];
        Self::plain(tuples, labels, classes)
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
        let labels = self.labels.iter().filter(|_| self.amounts.is_none());
        labels.for_each(|&label| sizes[label as usize] += 1);
        sizes
    }

    /// The indices of the examples of class 1.
    pub fn positives(&self) -> BitSet {
        BitSet::from_fn(self.len(), |i| self.labels[i] == 1)
    }

    /// The same labels on as many other tuples.
    ///
    /// # Panics
    /// Unless there is a tuple for each example.
    #[must_use]
    pub fn with_tuples(&self, tuples: Tuples) -> Self {
        assert_eq!(tuples.len(), self.len());
        Self {
            tuples,
            ..self.clone()
        }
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
            amounts: self.amounts().map(|all| pick(all, indices)),
            weights: self.weights().map(|all| pick(all, indices)),
            loss: self.loss,
        }
    }
}
