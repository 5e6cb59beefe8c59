//! One whole search on some of the examples: the best scorecards found for each size.

use relsep_core::{BitSet, Budget};

use super::candidates;
use super::line::Line;
use super::outcome::{Outcome, Stage};
use super::selection::Selection;
use crate::column::Rule;
use crate::limits::Limits;
use crate::objective::{Objective, Regression, Softmax};
use crate::progress::Stretch;
use crate::propose::{Parent, Proposer};
use crate::space::Space;
use crate::tuning::{GROWTH, LEAST_ROUNDS, RESERVE};

/// The most lines after each round.
pub(super) fn schedule(most: usize) -> Vec<usize> {
    let next =
        |&size: &usize| (size < most).then(|| size.saturating_add(1 + size / GROWTH).min(most));
    let mut sizes: Vec<usize> = std::iter::successors(Some(0), next).skip(1).collect();
    sizes.resize(sizes.len().max(LEAST_ROUNDS), most);
    sizes
}

/// What all searches of one fit share.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub(crate) space: &'a Space<'a>,
    pub(crate) objective: &'a Objective,
    pub(crate) limits: &'a Limits<'a>,
    /// For each scorecard the lines that it starts with, unless none has any.
    pub(crate) kept: &'a [Vec<Line>],
    /// What a nat of description costs.
    pub(crate) price: f64,
    pub(crate) budget: &'a Budget,
}

/// One scorecard in the making.
struct Growing<'a> {
    chosen: Selection<'a>,
    proposer: Proposer<'a>,
    /// The runners-up of the last round.
    reserve: Vec<Line>,
    /// The worth of the best move of the last round that had any.
    benchmark: f32,
}

impl<'a> Search<'a> {
    /// The most lines that each round has added to the kept ones.
    pub(crate) fn schedule(&self) -> Vec<usize> {
        let kept = self.kept.iter().map(Vec::len).min().unwrap_or(0);
        schedule(self.limits.lines.saturating_sub(kept))
    }

    /// The lines of a scorecard that has so many `new` ones.
    pub(crate) fn size(&self, card: usize, new: usize) -> usize {
        let kept = self.kept.get(card).map_or(0, Vec::len);
        (kept + new).min(self.limits.lines.max(kept))
    }

    /// A scorecard with just its kept lines.
    pub(super) fn start(&self, card: usize, model: Regression, prices: [f64; 2]) -> Selection<'a> {
        let bare = Selection::new(model, self.limits, prices);
        match self.kept.get(card) {
            Some(kept) => bare.with(kept.clone(), []).in_direction(),
            None => bare,
        }
    }

    /// Grows a scorecard for each class, on the examples in `train`.
    pub(crate) fn run(&self, train: &BitSet, progress: &Stretch) -> Outcome {
        let start = |(card, model)| Growing {
            chosen: self.start(card, model, [self.price; 2]),
            proposer: Proposer::new(self.space, self.price as f32),
            reserve: Vec::new(),
            benchmark: 0.0,
        };
        let mut cards = Vec::from_iter(
            self.objective
                .bare(train)
                .into_iter()
                .enumerate()
                .map(start),
        );
        let bare_loss = cards[0].chosen.model.loss + cards[0].chosen.model.saving();
        // It makes no training error, and is too short to have done so by chance.
        let is_exact = |chosen: &Selection| {
            let charge: f64 = chosen.lines.iter().map(|line| line.charge).sum();
            self.price * charge < bare_loss / 3.0 && chosen.model.separates()
        };
        let stage =
            |cards: &[Growing], size| Stage::new(size, cards.iter().map(|card| &card.chosen));
        let (mut stages, schedule) = (vec![stage(&cards, 0)], self.schedule());
        let (mut done, mut idle) = (0, 0);
        while done < schedule.len() && idle < 2 && self.budget.check().is_ok() {
            let (size, mut changed) = (schedule[done], false);
            let mut softmax = Softmax::new(cards.iter().map(|card| card.chosen.model.scores()));
            for class in (0..cards.len()).take_while(|_| self.budget.check().is_ok()) {
                if let Some(softmax) = &softmax {
                    (cards[class].chosen.model).set_offsets(softmax.offsets(class));
                }
                let chosen = &cards[class].chosen;
                let (len, size) = (chosen.lines.len(), self.size(class, size));
                let size = if is_exact(chosen) { len } else { size };
                // A rule that was taken apart may have filled the card ahead of time.
                changed |= !is_exact(chosen) && len >= size && size < self.limits.lines;
                changed |= cards[class].round(done, size, self);
                if let Some(softmax) = &mut softmax {
                    softmax.set(class, cards[class].chosen.model.scores());
                }
            }
            stages.retain(|stage| stage.size < size);
            stages.push(stage(&cards, size));
            idle = if changed { 0 } else { idle + 1 };
            done += 1;
            progress.advance(1, self.budget);
        }
        progress.advance(schedule.len() - done, self.budget);
        let exact = is_exact(&cards[0].chosen);
        Outcome {
            stages,
            exact,
            price: self.price,
        }
    }
}

impl Growing<'_> {
    /// Proposes, and then adds and exchanges lines up to `size`. Returns whether anything changed.
    fn round(&mut self, round: usize, size: usize, search: &Search) -> bool {
        let (chosen, len) = (&self.chosen, self.chosen.model.len());
        let mut model = strongest(chosen);
        let turn = (round * Proposer::EXTENDED) % model.len().max(1);
        model.rotate_left(turn);
        let around = model
            .iter()
            .take(Proposer::EXTENDED)
            .flat_map(|rule| Parent::around(rule, round, len));
        let (slopes, known) = (chosen.model.slopes(), around.collect());
        let mut rules = self.proposer.rules(
            &slopes,
            &model,
            known,
            (self.benchmark, chosen.limits),
            search.budget,
        );
        let conjunctions = model.iter().filter(|rule| rule.0.len() > 1);
        rules.extend(conjunctions.flat_map(|rule| rule.neighbours()));
        let mut lines = candidates::lines(chosen, rules);
        lines.append(&mut self.reserve);
        chosen.sift(&mut lines);
        let worth = self.chosen.improve(size, &mut lines);
        self.chosen.prune();
        self.benchmark = worth.map_or(self.benchmark, |worth| {
            (worth as f32).max(self.benchmark / 2.0)
        });
        lines.truncate(RESERVE);
        self.reserve = lines;
        worth.is_some()
    }
}

/// The weightiest term of each line.
pub(super) fn strongest<'a>(chosen: &'a Selection) -> Vec<&'a Rule> {
    let of_line = |(at, line): (usize, &'a Line)| {
        let terms = line
            .terms
            .iter()
            .zip(chosen.weights(at))
            .filter(|term| !term.0.is_given());
        let strength =
            |term: &(&super::line::Term, &f64)| term.1.abs() * (term.0.rows.count() as f64).sqrt();
        Some(
            &terms
                .max_by(|a, b| strength(a).total_cmp(&strength(b)))?
                .0
                .rule,
        )
    };
    chosen
        .lines
        .iter()
        .enumerate()
        .filter(|line| !line.1.is_kept())
        .filter_map(of_line)
        .collect()
}
