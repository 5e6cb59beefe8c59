//! The final features, chosen from all that the inner searches had.
//!
//! The average of several searches varies less than any of them, so by default one scorecard is
//! fitted to imitate it. Where a few strong features explain as much, those are taken instead.

use relsep_core::BitSet;

use super::beam::{Beam, Parent, Width};
use super::outcome::{Outcome, schedule};
use super::pool::Pool;
use super::pulls::{Pulls, SCANNED};
use super::selection::{Selection, Term};
use crate::column::Rule;
use crate::logistic::{Logistic, rivals};

/// How far each label is moved towards the average prediction.
const SMOOTHING: f32 = 0.7;

/// What a nat of description costs with smoothed labels, which have little noise left to fit.
const SMOOTH_PRICE: f64 = 0.05;

/// What it costs for the few strong features: more than the best of many noisy ones gains.
const STRICT_PRICE: f64 = 3.0;

/// The rounds of swaps alone that follow the last addition.
const POLISHING_ROUNDS: usize = 4;

/// The search for new conjunctions of the tests that the inner searches used.
const WIDTH: Width = Width {
    cells: [3_000_000, 1_000_000],
    deepenings: 1,
    kept: [16, 3],
};

/// A label between 0 and 1 for each row.
pub(crate) type Targets = Vec<f32>;

/// Features for each class's scorecard.
pub(crate) struct Choice {
    pub(crate) rules: Vec<Vec<Rule>>,
    /// The labels that they were chosen for, and the log-odds that they give each row.
    pub(crate) targets: Vec<Targets>,
    pub(crate) scores: Vec<Vec<f32>>,
    /// Their description, at the price that they were chosen at.
    pub(crate) charge: f64,
}

impl Choice {
    /// Whether it makes no training error, given the rows of each class that has a scorecard.
    pub(crate) fn fits(&self, classes: &[BitSet]) -> bool {
        let leads = |card: usize, row: usize| match &self.scores[..] {
            [only] => only[row] > 0.0,
            all => (0..all.len()).all(|other| other == card || all[other][row] < all[card][row]),
        };
        let right = |(card, class): (usize, &BitSet)| {
            (0..class.universe()).all(|row| leads(card, row) == class.contains(row))
        };
        classes.iter().enumerate().all(right)
    }
}

pub(crate) struct Consensus<'a> {
    pub(crate) searches: Vec<&'a Outcome>,
    /// The rows of each class that gets a scorecard.
    pub(crate) classes: &'a [BitSet],
    pub(crate) max_atoms: usize,
    /// How many examples count as one.
    pub(crate) redundancy: f64,
}

/// One class's scorecard in the making.
struct Draft {
    chosen: Selection,
    candidates: Vec<Term>,
    /// The columns that the searches' features test.
    pool: Pool,
}

impl Draft {
    /// Adds candidates that join the pool's tests in new ways. An average of scorecards has
    /// interactions that none of them has as a feature.
    fn recombine(&mut self, turn: usize, max_atoms: usize) {
        let (chosen, model) = (&self.chosen, &self.chosen.model);
        let beam = Beam {
            pool: &mut self.pool,
            pulls: &Pulls::new(&model.pulls(), SCANNED),
            width: WIDTH,
            max_atoms,
            price: chosen.price as f32,
        };
        let around = |term| Parent::around(term, turn, model.len());
        let found = beam.search(chosen.terms.iter().map(|term| &term.rule).flat_map(around));
        (self.candidates).extend(chosen.terms_of(found.into_iter().map(|found| found.1)));
    }

    /// Adds features up to `size`, swaps and prunes. Returns whether that gained anything.
    fn round(&mut self, size: usize) -> bool {
        let (chosen, candidates) = (&mut self.chosen, &mut self.candidates);
        let near = chosen.terms.iter().flat_map(|term| term.rule.neighbours());
        candidates.extend(chosen.terms_of(near));
        chosen.sift(candidates);
        let before = chosen.model.loss + chosen.charge();
        chosen.grow(size, candidates);
        chosen.swap(candidates);
        chosen.prune(candidates);
        chosen.model.loss + chosen.charge() < before - 0.05 * chosen.price
    }
}

impl Consensus<'_> {
    /// At most `most` features for each class that imitate the average of the searches at a stage.
    pub(crate) fn smooth(&self, stage: usize, most: usize) -> Choice {
        self.choose(
            self.targets(stage, SMOOTHING),
            SMOOTH_PRICE * self.redundancy,
            most,
            true,
        )
    }

    /// At most `most` features for each class that pay for their description on the true labels.
    pub(crate) fn strict(&self, most: usize) -> Choice {
        self.choose(self.targets(0, 0.0), STRICT_PRICE, most, false)
    }

    fn targets(&self, stage: usize, smoothing: f32) -> Vec<Targets> {
        let (searches, classes) = (&self.searches, self.classes);
        let odds = |card: usize| -> Vec<f32> {
            let of_row = |row: usize| {
                let scores = searches
                    .iter()
                    .map(|search| search.stage(stage).scores[card][row]);
                (scores.sum::<f32>() / searches.len() as f32)
                    .clamp(-30.0, 30.0)
                    .exp()
            };
            (0..classes[card].universe()).map(of_row).collect()
        };
        let mut targets: Vec<Targets> = (0..classes.len()).map(odds).collect();
        for row in 0..classes[0].universe() {
            let negative = f32::from(classes.len() == 1);
            let total = targets.iter().fold(negative, |sum, odds| sum + odds[row]);
            for (targets, class) in targets.iter_mut().zip(classes) {
                let label = f32::from(class.contains(row));
                targets[row] = label + smoothing * (targets[row] / total - label);
            }
        }
        targets
    }

    fn choose(&self, targets: Vec<Targets>, price: f64, most: usize, recombine: bool) -> Choice {
        let start = |(card, class): (usize, &BitSet)| {
            let model = Logistic::new(BitSet::full(class.universe()), class);
            let chosen = Selection::new(model.smoothed(&targets[card]), price);
            let stages = self.searches.iter().flat_map(|search| &search.stages);
            let mut rules: Vec<&Rule> = Vec::new();
            for rule in stages.flat_map(|stage| &stage.rules[card]) {
                rules.extend((!rules.contains(&rule)).then_some(rule));
            }
            let mut pool = Pool::new(&[]);
            let tests = rules.iter().flat_map(|rule| &rule.0);
            pool.extend(tests.map(|test| test.column.clone()));
            Draft {
                candidates: chosen.terms_of(rules.into_iter().cloned()),
                chosen,
                pool,
            }
        };
        let mut drafts: Vec<Draft> = self.classes.iter().enumerate().map(start).collect();
        let growth = schedule(most);
        for round in 0..growth.len() + POLISHING_ROUNDS {
            let (size, mut changed) = (growth.get(round), false);
            for class in 0..drafts.len() {
                if drafts.len() > 1 {
                    let rivals = rivals(drafts.iter().map(|draft| &draft.chosen.model), class);
                    drafts[class].chosen.model.face(rivals);
                }
                if recombine && size.is_none() {
                    drafts[class].recombine(round, self.max_atoms);
                }
                changed |= drafts[class].round(*size.unwrap_or(&most));
            }
            if !changed {
                break;
            }
        }
        let cards = || drafts.iter().map(|draft| &draft.chosen);
        Choice {
            rules: cards().map(Selection::rules).collect(),
            scores: cards().map(|card| card.model.scores().to_vec()).collect(),
            charge: cards().map(Selection::charge).sum(),
            targets,
        }
    }
}
