//! Algorithm 2: each class of indistinguishable tuples takes its majority label.

use std::sync::OnceLock;

use relsep_core::{Budget, Examples, Language, Stop};

use crate::numbering::groups;
use crate::{Board, Separator};

/// The labelling with the fewest errors that the language can separate (Theorem 7.4).
pub struct Separation<'a> {
    pub(crate) board: &'a Board,
    /// The names of the negative and the positive class.
    pub(crate) names: [String; 2],
    /// The first tuple of each class, and the label of the class.
    pub(crate) leaders: Vec<usize>,
    pub(crate) labels: Vec<bool>,
    /// The label of a tuple that no feature is true of.
    pub(crate) majority: bool,
    pub(crate) ranking: OnceLock<Vec<(usize, Standing)>>,
    misclassified: Vec<usize>,
    clashes: Vec<(usize, usize)>,
}

impl Board {
    /// Separates `examples` as well as the language can. They must be the board's tuples, in two
    /// classes.
    pub fn separate(&self, examples: &Examples, budget: &Budget) -> Result<Separation<'_>, Stop> {
        assert!(*examples.tuples() == self.tuples);
        let positives = examples.positives();
        let mut separation = Separation {
            board: self,
            names: [0, 1].map(|class| examples.classes()[class].clone()),
            leaders: Vec::new(),
            labels: Vec::new(),
            majority: 2 * positives.count() >= examples.len(),
            ranking: OnceLock::new(),
            misclassified: Vec::new(),
            clashes: Vec::new(),
        };
        for members in groups(self.classes(budget)?) {
            let (pos, neg): (Vec<_>, Vec<_>) =
                members.iter().partition(|&&i| positives.contains(i));
            let label = pos.len() >= neg.len();
            separation.leaders.push(members[0]);
            separation.labels.push(label);
            separation
                .misclassified
                .extend(if label { &neg } else { &pos });
            separation.clashes.extend(pos.into_iter().zip(neg));
        }
        separation.misclassified.sort_unstable();
        Ok(separation)
    }
}

impl Separation<'_> {
    /// The examples that it gets wrong. No classifier over the language gets fewer wrong.
    pub fn misclassified(&self) -> &[usize] {
        &self.misclassified
    }

    /// Disjoint pairs of a positive and a negative that no query tells apart, one for each error.
    pub fn clashes(&self) -> &[(usize, usize)] {
        &self.clashes
    }

    /// The classifier with its features written down if they fit and that takes moderate work, or
    /// else implicit.
    /// The board's game must be that of `language`.
    pub fn separator(&self, language: Language, budget: &Budget) -> Result<Separator, Stop> {
        /// The work spent on writing features down: some tens of seconds.
        const WRITING: u64 = 1 << 31;
        let is_positive = self.board.game.is_positive();
        if is_positive {
            self.ranked(budget)?;
        }
        let write = |budget: &Budget| match is_positive {
            true => Ok(self.queries(budget).map(Separator::Queries)),
            false => Ok(self.formula(language, budget).map(Separator::Formula)),
        };
        match budget
            .attempt(WRITING, write)?
            .unwrap_or(Err(Stop::Work.into()))
        {
            Ok(separator) => Ok(separator),
            Err(reason) => {
                budget.check()?;
                Ok(Separator::Implicit(self.implicit(budget)?.instead(reason)))
            }
        }
    }
}

/// How a class stands to those with the other label.
pub(crate) struct Standing {
    /// Those that are above it.
    pub(crate) above: Vec<u32>,
    /// The rounds of the 1-cover game that exclude all the others, if any number does.
    pub(crate) rounds: Option<u32>,
}
