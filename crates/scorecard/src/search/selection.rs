//! Choosing lines from a list: add the best given the others, exchange, and prune.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashSet;
use rayon::prelude::*;
use relsep_core::BitSet;
use smallvec::SmallVec;

use super::forecast::Forecast;
use super::line::Line;
use super::prices::Prices;
use crate::column::Rule;
use crate::limits::Limits;
use crate::objective::Regression;
use crate::tuning::{
    ATTENTION, BAND_CHARGE, EXCHANGES, LARGE_WEIGHT, LINES, MINOR, OWN_GAIN, RESERVE, TRIES,
    WORDS_A_LINE,
};

/// Some lines with their fitted weights.
#[derive(Clone)]
pub(crate) struct Selection<'a> {
    pub(crate) model: Regression,
    pub(crate) lines: Vec<Line>,
    pub(crate) limits: &'a Limits<'a>,
    /// What a nat of description costs, and a nat of the charge for turns, while all noise is left.
    prices: [f64; 2],
    /// Whether lines that are akin count as twins. A search may need both on its way to an exact card.
    is_strict: bool,
}

/// A candidate's way onto the card.
struct Move {
    /// The fall in loss and charges.
    worth: f64,
    /// The line that makes room for it, if any.
    leaving: Option<usize>,
}

impl<'a> Selection<'a> {
    pub(crate) fn new(model: Regression, limits: &'a Limits<'a>, prices: [f64; 2]) -> Self {
        Self {
            model,
            lines: Vec::new(),
            limits,
            prices,
            is_strict: false,
        }
    }

    /// With no two lines that are akin, unless it is of facts, where rules share their literals.
    pub(super) fn strict(self) -> Self {
        Self {
            is_strict: !self.limits.is_on_facts(),
            ..self
        }
    }

    pub(super) fn priced(self, prices: [f64; 2]) -> Self {
        Self { prices, ..self }
    }

    /// The prices now.
    pub(crate) fn prices(&self) -> Prices {
        let [nat, turn] = self.prices.map(|price| price * self.model.dispersion());
        let word =
            ATTENTION * self.model.saving() / (self.limits.lines.max(LINES) * WORDS_A_LINE) as f64;
        Prices { nat, turn, word }
    }

    /// Where the terms of a line are among the model's features.
    pub(crate) fn span(&self, line: usize) -> Range<usize> {
        let start = 1 + self.lines[..line].iter().map(Line::features).sum::<usize>();
        start..start + self.lines[line].features()
    }

    pub(crate) fn weights(&self, line: usize) -> &[f64] {
        &self.model.weights[self.span(line)]
    }

    fn charge(&self, line: usize, prices: Prices) -> f64 {
        prices.line(&self.lines[line], self.weights(line))
    }

    /// The loss with the charges.
    fn cost(&self, prices: Prices) -> f64 {
        self.model.loss
            + (0..self.lines.len())
                .map(|line| self.charge(line, prices))
                .sum::<f64>()
    }

    /// The selection with other lines, refitted from these weights.
    pub(crate) fn with(&self, lines: Vec<Line>, weights: impl IntoIterator<Item = f64>) -> Self {
        let terms = lines
            .iter()
            .flat_map(|line| &*line.terms)
            .map(|term| term.rows.clone());
        let model = self
            .model
            .with(terms.zip(weights.into_iter().chain(std::iter::repeat(0.0))));
        Self {
            model,
            lines,
            ..*self
        }
    }

    /// Without one line, or one of its terms.
    pub(crate) fn without(&self, line: usize, term: Option<usize>) -> Self {
        let (mut lines, span) = (self.lines.clone(), self.span(line));
        let mut weights = self.model.weights.clone();
        match term.and_then(|term| Some((term, lines[line].without(term)?))) {
            Some((term, shorter)) => {
                (lines[line], _) = (shorter, weights.remove(span.start + term))
            }
            None => (_, _) = (lines.remove(line), weights.drain(span).count()),
        }
        self.with(lines, weights.into_iter().skip(1))
    }

    /// Keeps the shortest candidate for each new way to split the examples.
    pub(super) fn sift(&self, candidates: &mut Vec<Line>) {
        candidates.sort_by(|a, b| a.charge.total_cmp(&b.charge));
        let mut seen = HashSet::new();
        candidates.retain(|new| {
            let is_in = |old: &Line| old.fingerprint == new.fingerprint && old.charge <= new.charge;
            !self.lines.iter().any(is_in) && seen.insert(new.fingerprint)
        });
    }

    fn are_twins(&self, one: &Line, other: &Line) -> bool {
        one.is_twin(other) || self.is_strict && one.is_akin(other)
    }

    /// A line's best way onto a card of at most `size` lines, and what it would gain with room.
    fn best_move(&self, new: &Line, size: usize) -> (Option<Move>, f64) {
        let (forecast, prices) = (self.forecast(new), self.prices());
        let worth = forecast.gain - prices.line(new, &forecast.weights);
        let is_earned = (new.beside_nulls())
            .is_none_or(|own| forecast.gain_of_first(own) > prices.line(new, &forecast.weights));
        let mut twins = (0..self.lines.len()).filter(|&old| self.are_twins(&self.lines[old], new));
        let leaving = match (twins.next(), twins.next()) {
            (None, _) if !is_earned => Vec::new(),
            (None, _) => [None]
                .into_iter()
                .chain((0..self.lines.len()).map(Some))
                .collect(),
            (twin, None) => vec![twin],
            _ => Vec::new(),
        };
        let total = |of: fn(&Line) -> usize| self.lines.iter().map(of).sum::<usize>() + of(new);
        let (features, words) = (total(Line::features), total(|line| line.words));
        let mut best: Option<Move> = None;
        for leaving in leaving {
            let old = leaving.map(|old| &self.lines[old]);
            let fits = !old.is_some_and(Line::is_kept)
                && self.lines.len() < size + usize::from(old.is_some())
                && features
                    <= self
                        .limits
                        .features
                        .saturating_add(old.map_or(0, Line::features))
                && words
                    <= self
                        .limits
                        .all_words
                        .saturating_add(old.map_or(0, |old| old.words));
            let most = worth + leaving.map_or(0.0, |old| self.charge(old, prices));
            if fits && most > best.as_ref().map_or(0.0, |best| best.worth) {
                let worth = most - leaving.map_or(0.0, |old| forecast.loss_without(self.span(old)));
                best = best
                    .filter(|best| best.worth >= worth)
                    .or(Some(Move { worth, leaving }));
            }
        }
        (best.filter(|best| best.worth > prices.nat / 10.0), worth)
    }

    pub(super) fn forecast(&self, line: &Line) -> Forecast<'_> {
        let rows = SmallVec::<[_; 6]>::from_iter(line.terms.iter().map(|term| term.rows.clone()));
        Forecast::new(&self.model, &rows)
    }

    fn after(&self, new: &Line, leaving: Option<usize>) -> Self {
        let (mut lines, mut weights) = (self.lines.clone(), self.model.weights.clone());
        if let Some(old) = leaving {
            weights.drain(self.span(old));
            lines.remove(old);
        }
        lines.push(new.clone());
        self.with(lines, weights.into_iter().skip(1)).in_direction()
    }

    /// Makes the moves that promise most, if a refit bears them out, and gives the worth of the best.
    /// It leaves in `candidates` the lines that left, and then the others from the best down.
    pub(super) fn improve(&mut self, size: usize, candidates: &mut Vec<Line>) -> Option<f64> {
        let (mut top, mut left, mut idle) = (None::<f64>, Vec::new(), Vec::new());
        for _ in 0..size.saturating_sub(self.lines.len()) + EXCHANGES {
            let all = candidates
                .par_drain(..)
                .with_min_len(self.model.grain(3 * self.model.features.len()));
            let mut moves: Vec<_> = all
                .map(|line| (self.best_move(&line, size), line))
                .collect();
            let rank = |(best, alone): &(Option<Move>, f64)| {
                best.as_ref()
                    .map_or(alone.min(0.0), |it| it.worth)
                    .max(*alone)
            };
            moves.sort_by(|a, b| rank(&b.0).total_cmp(&rank(&a.0)));
            // What gains little now will hardly gain much after one more move.
            let kept = moves.len().min(2 * RESERVE + 2 * size);
            idle.splice(0..0, moves.drain(kept..).map(|entry| entry.1));
            let mut order = Vec::from_iter(
                moves
                    .iter()
                    .enumerate()
                    .filter_map(|(at, it)| Some((at, it.0.0.as_ref()?))),
            );
            order.sort_by(|a, b| b.1.worth.total_cmp(&a.1.worth));
            let prices = self.prices();
            let made = order.into_iter().take(TRIES).find_map(|(at, step)| {
                let after = self.after(&moves[at].1, step.leaving);
                let worth = self.cost(prices) - after.cost(prices);
                (worth > prices.nat / 20.0).then_some((at, step.leaving, worth, after))
            });
            candidates.extend(moves.into_iter().map(|entry| entry.1));
            let Some((at, leaving, worth, after)) = made else {
                break;
            };
            candidates.remove(at);
            left.extend(leaving.map(|old| self.lines[old].clone()));
            (*self, top) = (after, Some(top.map_or(worth, |top| top.max(worth))));
        }
        candidates.splice(0..0, left);
        candidates.append(&mut idle);
        top
    }

    /// Without the steps that go against a direction which the user has set.
    pub(crate) fn in_direction(mut self) -> Self {
        let wrong = |chosen: &Self, at: usize| {
            let line = &chosen.lines[at];
            let direction = chosen.limits.direction(line.column()?);
            let step = line
                .rises(chosen.weights(at))
                .find(|rise| rise.1 * direction < 0.0)?;
            Some((at, step.0))
        };
        while let Some((line, term)) = (0..self.lines.len()).find_map(|at| wrong(&self, at)) {
            self = self.without(line, Some(term));
        }
        self
    }

    /// Without a minor line that gains little once the line `at` has these `finer` bands. It would
    /// seem to say something of its own.
    pub(crate) fn without_stand_in(
        &self,
        at: usize,
        finer: impl Fn() -> Vec<Arc<BitSet>>,
    ) -> Option<Self> {
        let now = Forecast::new(&self.model, &[]);
        let then = LazyCell::new(|| Forecast::new(&self.model, &finer()));
        let is_stand_in = |&line: &usize| {
            let gain = now.loss_without(self.span(line));
            line != at
                && !self.lines[line].is_kept()
                && gain < MINOR * self.model.saving()
                && then.loss_without(self.span(line)) < OWN_GAIN * gain
        };
        Some(self.without((0..self.lines.len()).find(is_stand_in)?, None))
    }

    /// With the tests of a rule as lines of their own, if they fit better and there is room.
    /// Strong lines look like a conjunction until they have their weights.
    fn taken_apart(&self, at: usize) -> Option<Self> {
        let tests = &self.lines[at].terms[0].rule.0;
        if tests.len() < 2 || self.model.separates() {
            return None;
        }
        let mut lines = self.lines.clone();
        lines.remove(at);
        for test in tests {
            let part = Line::of_rule(
                Rule(vec![test.clone()]),
                self.model.len(),
                self.limits.words_of_column(&test.column)?,
            );
            lines.extend((!lines.iter().any(|old| self.are_twins(old, &part))).then_some(part));
        }
        let total = |of: fn(&Line) -> usize| lines.iter().map(of).sum::<usize>();
        if lines.len() > self.limits.lines
            || total(Line::features) > self.limits.features
            || total(|line| line.words) > self.limits.all_words
        {
            return None;
        }
        let mut weights = self.model.weights.clone();
        weights.drain(self.span(at));
        let apart = self.with(lines, weights.into_iter().skip(1)).in_direction();
        (apart.model.misfit() < self.model.misfit()).then_some(apart)
    }

    /// Takes rules apart where that pays, and then [trims](Self::trim). The examples must be those
    /// that the columns have.
    pub(super) fn prune(&mut self) {
        for at in (0..self.lines.len()).rev() {
            if let Some(apart) = (at < self.lines.len())
                .then(|| self.taken_apart(at))
                .flatten()
            {
                *self = apart;
            }
        }
        self.trim();
    }

    /// Drops each line and each band that saves less than its charge beside the others.
    pub(crate) fn trim(&mut self) {
        loop {
            let (forecast, prices) = (Forecast::new(&self.model, &[]), self.prices());
            let mut cuts = Vec::new();
            for (at, line) in self.lines.iter().enumerate() {
                let (span, weights) = (self.span(at), self.weights(at));
                // A line that the card needs stays, if only for its nulls, until a plainer one replaces it.
                let whole = forecast.loss_without(span.clone());
                let own = line
                    .beside_nulls()
                    .filter(|_| whole < MINOR * self.model.saving());
                let lost = own.map_or(whole, |own| {
                    forecast.loss_without(span.start..span.start + own)
                });
                cuts.extend((!line.is_kept()).then(|| (self.charge(at, prices), lost, at, None)));
                for (term, feature) in span
                    .enumerate()
                    .filter(|&(term, _)| !line.terms[term].is_given())
                {
                    let others = line
                        .rises(weights)
                        .filter(|rise| rise.0 != term)
                        .map(|rise| rise.1);
                    // Two halves of one step have a smaller penalty than the whole, which is no gain.
                    let halved = line.close_to(term).map(|other| {
                        prices.turn * BAND_CHARGE
                            + self.model.ridge() * (weights[term] * weights[other]).max(0.0)
                    });
                    let turns = prices.turn * (line.turns(weights) - super::line::turns(others));
                    let saved = match line.is_kept() {
                        true => turns,
                        false => turns + prices.band() + halved.fold(0.0, f64::max),
                    };
                    let is_last = line.terms.iter().filter(|term| !term.is_given()).count() == 1;
                    if !is_last
                        || line
                            .column()
                            .is_some_and(|column| !column.special.is_empty())
                    {
                        let lost = forecast.loss_without(feature..feature + 1);
                        cuts.push((saved, lost, at, Some(term)));
                    }
                }
            }
            cuts.retain(|(saved, lost, ..)| saved > lost);
            cuts.sort_by(|a, b| (b.0 - b.1).total_cmp(&(a.0 - a.1)));
            // A very large weight has little curvature, so the forecast is far too low for it.
            let shorter = cuts.into_iter().find_map(|(saved, _, at, term)| {
                let is_large = self
                    .weights(at)
                    .iter()
                    .any(|weight| weight.abs() > 2.0 * LARGE_WEIGHT);
                let shorter = self.without(at, term);
                (!is_large || shorter.model.loss - self.model.loss < saved).then_some(shorter)
            });
            match shorter {
                Some(shorter) => *self = shorter.in_direction(),
                None => return,
            }
        }
    }
}
