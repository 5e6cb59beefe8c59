//! The sets and their complements, indexed both ways.

use relsep_core::{BitSet, Budget, Stop};

use crate::linear::Classes;

const MAX_BITS: usize = 1 << 32;

/// Literal `2i` is set `i`, and literal `2i + 1` is its complement.
pub(crate) struct Literals<'a> {
    pub(super) sets: &'a [&'a BitSet],
    pub(super) positives: &'a BitSet,
    /// The literals that are true of each example.
    pub(super) rows: Vec<BitSet>,
    /// Pairs of a positive and a negative, those that the fewest literals tell apart first.
    pub(super) close: Vec<(usize, usize)>,
}

impl<'a> Literals<'a> {
    pub(crate) fn new(
        sets: &'a [&'a BitSet],
        positives: &'a BitSet,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let (count, examples) = (2 * sets.len(), positives.universe());
        if count * examples > MAX_BITS {
            return Err(Stop::Memory);
        }
        let mut rows = vec![BitSet::empty(count); examples];
        for (index, set) in sets.iter().enumerate() {
            budget.spend(2 * examples as u64)?;
            for (example, row) in rows.iter_mut().enumerate() {
                row.insert(2 * index + usize::from(!set.contains(example)));
            }
        }
        let close = close_pairs(&rows, positives, sets.len(), budget)?;
        Ok(Self {
            sets,
            positives,
            rows,
            close,
        })
    }

    /// All literals but those of set 0, which is constant.
    pub(super) fn all(&self) -> BitSet {
        BitSet::from_fn(2 * self.sets.len(), |literal| literal >= 2)
    }

    /// The steps in an operation on a set of examples, and on a set of literals.
    pub(super) fn steps(&self) -> (u64, u64) {
        (
            8 + self.rows.len() as u64 / 128,
            8 + self.sets.len() as u64 / 64,
        )
    }

    /// Whether the literal is true of the positive and false of the negative.
    pub(super) fn covers(&self, literal: usize, (positive, negative): (usize, usize)) -> bool {
        self.rows[positive].contains(literal) && !self.rows[negative].contains(literal)
    }

    /// The members of `among` that the literal is true of.
    pub(super) fn within(&self, literal: usize, among: &BitSet) -> BitSet {
        let mut members = among.clone();
        match literal % 2 {
            0 => members.intersect_with(self.sets[literal / 2]),
            _ => members.subtract(self.sets[literal / 2]),
        }
        members
    }

    /// The number of them, given the size of `among`.
    pub(super) fn count(&self, literal: usize, (among, size): (&BitSet, usize)) -> usize {
        let inside = self.sets[literal / 2].count_common(among);
        match literal % 2 {
            0 => inside,
            _ => size - inside,
        }
    }

    /// The classes of the examples under these literals, whose order the columns keep.
    pub(super) fn classes(&self, chosen: &[usize], budget: &Budget) -> Result<Classes, Stop> {
        let sets: Vec<&BitSet> = chosen
            .iter()
            .map(|literal| self.sets[literal / 2])
            .collect();
        budget.spend(500 + 10 * self.rows.len() as u64)?;
        Classes::new(&sets, |_| 1, self.positives, budget)
    }
}

/// The literals whose branches have been searched at one node.
#[derive(Default)]
pub(super) struct Tried(Vec<BitSet>);

impl Tried {
    /// Adds a literal, unless an earlier one agrees with the labels wherever it does. Swapping it
    /// for that one would lose nothing.
    pub(super) fn admit(
        &mut self,
        literals: &Literals,
        literal: usize,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        const REMEMBERED: usize = 1024;
        let mut agrees = literals.within(literal, literals.positives);
        agrees.union_with(&literals.within(literal ^ 1, &literals.positives.clone().complement()));
        budget.spend(100 + 4 * literals.steps().0 + 3 * self.0.len() as u64)?;
        let is_new = !self.0.iter().any(|other| agrees.is_subset(other));
        if is_new && self.0.len() < REMEMBERED {
            self.0.push(agrees);
        }
        Ok(is_new)
    }
}

fn close_pairs(
    rows: &[BitSet],
    positives: &BitSet,
    sets: usize,
    budget: &Budget,
) -> Result<Vec<(usize, usize)>, Stop> {
    const KEPT: usize = 1 << 13;
    let steps = 8 + sets / 64;
    let side = ((1 << 28) / steps).isqrt().clamp(1, 1024);
    let sample =
        |set: &BitSet| Vec::from_iter(set.iter().step_by(set.count().div_ceil(side).max(1)));
    let (negatives, mut pairs) = (sample(&positives.clone().complement()), Vec::new());
    for positive in sample(positives) {
        budget.spend((negatives.len() * steps) as u64)?;
        let apart = |&negative: &usize| {
            (
                sets - rows[positive].count_common(&rows[negative]),
                positive,
                negative,
            )
        };
        pairs.extend(negatives.iter().map(apart));
    }
    pairs.sort_unstable();
    Ok(pairs
        .into_iter()
        .take(KEPT)
        .map(|(_, positive, negative)| (positive, negative))
        .collect())
}
