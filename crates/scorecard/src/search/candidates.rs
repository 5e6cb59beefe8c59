//! From the columns and conjunctions that follow the gradient to lines that could go on the card.

use std::cell::LazyCell;
use std::sync::Arc;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::bands::{self, Sums, Terms};
use super::forecast::Forecast;
use super::line::Line;
use super::selection::Selection;
use crate::column::{Column, Literal, Rule};

/// For each example its gradient and curvature, its gradient with no line, and 1 if it counts.
pub(super) struct Slopes {
    rows: Vec<[f32; 4]>,
    /// The mean curvature with no line.
    bare: f64,
}

impl Slopes {
    pub(super) fn new(chosen: &Selection) -> Self {
        let (bare, train) = (chosen.model.with([]).slopes(), chosen.model.train());
        let row = |(row, (now, bare)): (usize, ([f32; 2], &[f32; 2]))| {
            [now[0], now[1], bare[0], train.contains(row).into()]
        };
        Self {
            rows: chosen
                .model
                .slopes()
                .into_iter()
                .zip(&bare)
                .enumerate()
                .map(row)
                .collect(),
            bare: bare.iter().map(|slope| f64::from(slope[1])).sum::<f64>() / train.count() as f64,
        }
    }
}

/// The lines that the `rules` suggest, and new bands for those on the card.
pub(super) fn lines(chosen: &Selection, rules: Vec<Rule>) -> Vec<Line> {
    let own = chosen
        .lines
        .iter()
        .filter(|line| !line.is_kept())
        .filter_map(Line::column);
    let tested = rules
        .iter()
        .filter(|rule| rule.0.len() == 1)
        .map(|rule| &rule.0[0].column);
    let mut seen = HashSet::new();
    let columns = own.chain(tested.filter(|column| column.has_bands()));
    let columns = Vec::from_iter(columns.filter(|column| seen.insert(Arc::as_ptr(column))));
    let (slopes, grain) = (Slopes::new(chosen), chosen.model.grain(40));
    let graded = columns.into_par_iter().with_min_len(grain);
    let mut lines: Vec<Line> = graded
        .flat_map_iter(|column| banded(chosen, column, &slopes))
        .collect();
    let whole = rules.par_iter().with_min_len(grain);
    let whole = whole.filter(|rule| rule.0.len() > 1 || !rule.0[0].column.has_bands());
    lines.par_extend(whole.filter_map(|rule| of_rule(chosen, rule)));
    lines
}

/// The bands of a column that add most to the card, if it can be cut at all.
pub(crate) fn best_bands(chosen: &Selection, column: &Arc<Column>) -> Option<Line> {
    banded(chosen, column, &Slopes::new(chosen))
        .into_iter()
        .next()
}

/// The bands that add most to the card; and those that would do best alone, as it may replace a twin.
fn banded(chosen: &Selection, column: &Arc<Column>, slopes: &Slopes) -> Vec<Line> {
    let Some(words) = chosen.limits.words_of_column(column) else {
        return Vec::new();
    };
    let histogram = bands::histogram(column, &slopes.rows);
    let sums = |parts: &dyn Fn([f64; 4]) -> Sums| {
        Vec::from_iter(histogram.iter().map(|bin| parts(bin.map(f64::from))))
    };
    let mut now = sums(&|[gradient, curvature, _, count]| [gradient, curvature, count]);
    let mut used = chosen.lines.iter().map(Line::features).sum::<usize>();
    let own = chosen
        .lines
        .iter()
        .position(|line| line.column().is_some_and(|own| Arc::ptr_eq(own, column)));
    if let Some(own) = own {
        // To first order, these are the gradients without that line.
        for (term, weight) in chosen.lines[own].terms.iter().zip(chosen.weights(own)) {
            let split = &term.rule.0[0].split;
            let bins = now.iter_mut().zip(0..).filter(|bin| split.has(bin.1));
            bins.for_each(|(bin, _)| bin[0] += weight * bin[1]);
            used -= 1;
        }
    }
    let alone = (own.is_none() && !chosen.lines.is_empty())
        .then(|| sums(&|[.., gradient, count]| [gradient, slopes.bare * count, count]));
    let terms = Terms {
        prices: chosen.prices(),
        support: chosen.model.support(),
        room: chosen.limits.features.saturating_sub(used).max(1),
        direction: chosen.limits.direction(column),
    };
    let mut found = Vec::from_iter(
        [now]
            .into_iter()
            .chain(alone)
            .map(|bins| bands::best(column, bins, terms)),
    );
    found.dedup();
    found.retain(|splits| !splits.is_empty());
    (found
        .into_iter()
        .map(|splits| Line::of_splits(column, splits, words)))
    .collect()
}

/// A rule as a line, if its tests do better together than as lines of their own.
fn of_rule(chosen: &Selection, rule: &Rule) -> Option<Line> {
    let (model, words) = (&chosen.model, 0);
    let mut line = Line::of_rule(rule.clone(), model.len(), words);
    if !model.is_supported(&line.terms[0].rows) {
        return None;
    }
    let forecast = LazyCell::new(|| chosen.forecast(&line));
    let is_in = |old: &Line| old.terms[0].rule.shares_columns(rule);
    if rule.0.len() > 1 && !chosen.lines.iter().any(is_in) {
        let parts = || Vec::from_iter(rule.0.iter().map(Literal::rows).map(Arc::new));
        let spare = forecast.gain - chosen.prices().conjunction();
        if spare < 0.0 || spare < Forecast::new(model, &parts()).gain {
            return None;
        }
    }
    // With its points on the rare side, a reader would have to negate each test.
    if rule.0.len() > 1 && 2 * line.terms[0].rows.count() > model.len() && forecast.weights[0] < 0.0
    {
        return None;
    }
    drop(forecast);
    line.words = chosen.limits.words_of_rule(rule)?;
    Some(line)
}
