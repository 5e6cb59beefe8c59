//! The last step of a fit: the chosen lines get their cuts and points on all examples.

use std::sync::Arc;

use rayon::prelude::*;
use relsep_core::{
    Band, BitSet, Calibration, Classifier, Database, Error, Examples, Line as Shown,
    LinearClassifier, Query, Range, Subject, Weight,
};

use super::bands::{Banded, banded};
use super::place::{self, Raw};
use super::{round, threshold};
use crate::column::Column;
use crate::limits::Limits;
use crate::objective::{Objective, Softmax};
use crate::search::{Line, Selection};
use crate::tuning::{BANDS, FINAL_PRICE, ROUNDER};
use crate::{Kinds, Options, Threshold};

/// A classifier, with the examples in each band of each line.
pub(crate) struct Card {
    pub(crate) classifier: Classifier,
    pub(crate) rows: Vec<Vec<BitSet>>,
}

impl Card {
    /// For each feature, the examples that it is true of.
    pub(crate) fn truth(&self) -> Vec<BitSet> {
        let lines = self
            .classifier
            .scorecards()
            .iter()
            .flat_map(|it| it.lines());
        let bands = lines.flat_map(|line| &line.bands);
        let scoring = bands.zip(self.rows.iter().flatten());
        let scoring = scoring.filter(|(band, _)| band.scores());
        scoring.map(|(_, rows)| rows.clone()).collect()
    }

    /// With the threshold that the user has asked for, if any. The chance of each score stays.
    fn with_threshold(mut self, options: &Options, examples: &Examples) -> Result<Self, Error> {
        let Some(wanted) = options.threshold.map(Threshold::checked).transpose()? else {
            return Ok(self);
        };
        let ([card], Some(old)) = (self.classifier.scorecards(), self.classifier.calibration())
        else {
            return Err(Error::Examples("--flag and --cost set the threshold between two classes, and these labels are not such".into()));
        };
        let (mut scores, whole) = (vec![0; examples.len()], |points: &Weight| {
            points.to_i64().unwrap_or(0)
        });
        for (band, rows) in card
            .lines()
            .iter()
            .flat_map(|line| &line.bands)
            .zip(self.rows.iter().flatten())
        {
            rows.iter()
                .for_each(|row| scores[row] += whole(&band.points));
        }
        let (least, calibration) = threshold::moved(
            (whole(&card.threshold), old),
            wanted,
            &scores,
            examples.weights(),
        );
        let mut card = card.clone();
        card.threshold = least.into();
        self.classifier =
            Classifier::new(examples.classes().into(), vec![card], Some(calibration))?;
        Ok(self)
    }
}

/// What lines get their points on.
#[derive(Clone, Copy)]
pub(crate) struct Points<'a> {
    pub(crate) db: &'a Database,
    pub(crate) examples: &'a Examples,
    pub(crate) options: &'a Options,
    pub(crate) limits: &'a Limits<'a>,
    /// For a card that is only to give a figure, those of the examples that it learns from. The
    /// examples must then be those that the search saw.
    pub(crate) train: Option<&'a BitSet>,
}

impl Points<'_> {
    /// A point for each of some rules that accept just the positives; nothing if on all examples they do not.
    pub(crate) fn of_rules(&self, rules: Vec<Query>) -> Result<Option<Card>, Error> {
        let (tuples, positive) = (self.examples.tuples(), self.examples.positives());
        let (mut lines, mut rows, mut accepted) =
            (Vec::new(), Vec::new(), BitSet::empty(tuples.len()));
        for query in rules {
            let holds = query.evaluate(self.db, tuples)?;
            accepted.union_with(&holds);
            rows.push(vec![holds.clone().complement(), holds]);
            let bands =
                [false, true].map(|holds| Band::new(Range::Holds(holds), i64::from(holds).into()));
            lines.push(Shown::new(Subject::Rule(query), bands.into()));
        }
        let (card, classes) = (
            LinearClassifier::of_lines(lines, 1.into())?,
            self.examples.classes().into(),
        );
        let classifier =
            Classifier::new(classes, vec![card], Some(threshold::of_rules(&positive)))?;
        let card = (accepted == positive).then_some(Card { classifier, rows });
        (card.map(|card| card.with_threshold(self.options, self.examples))).transpose()
    }

    /// The card of each class's `lines`, whose weights are multiplied by `shrinkage`.
    pub(crate) fn of_lines(
        &self,
        lines: &[Vec<Line>],
        objective: &Objective,
        price: f64,
        shrinkage: f64,
    ) -> Result<Card, Error> {
        let cards = self.settled(lines, objective, price)?;
        let (centre, spread) = objective.scale;
        let scores = |card: &Selection, points: &[i64]| {
            let mut scores = vec![0; objective.len()];
            for (rows, points) in card.model.features[1..].iter().zip(points) {
                rows.iter().for_each(|row| scores[row] += points);
            }
            scores
        };
        if objective.classes.is_empty() {
            // Three digits of the spread would be noise.
            let unit = 10f64.powi((spread / 20.0).log10().floor() as i32);
            let (model, shrinkage) = (&cards[0].model, shrinkage.min(1.0));
            let (mut points, _) = round::round(model, unit / spread / shrinkage, true);
            let start = centre + (1.0 - shrinkage) * spread * model.with([]).weights[0];
            points[0] += (start / unit).round() as i64;
            points
                .iter_mut()
                .for_each(|points| *points *= unit.max(1.0) as i64);
            let (card, rows) = self.scorecard(&cards[0], &points[1..], -points[0])?;
            let decimals = (-unit.log10()).round().max(0.0) as u8;
            let classifier = Classifier::of_amount(card, decimals);
            return Card { classifier, rows }.with_threshold(self.options, self.examples);
        }
        let positive = &objective.classes[0];
        let weights = cards[0].model.counts();
        let separates = |points: &[i64]| {
            threshold::separating(&scores(&cards[0], points), positive, weights).is_some()
        };
        let (unit, points) = round::smallest(&cards, separates);
        let slope = unit
            * if cards[0].model.separates() {
                1.0
            } else {
                shrinkage
            };
        let (thresholds, calibration) = match &points[..] {
            [only] => {
                let (least, calibration) =
                    threshold::calibrate(&scores(&cards[0], &only[1..]), positive, weights, slope);
                (vec![least], calibration)
            }
            all => (
                all.iter().map(|card| -card[0]).collect(),
                Calibration::new(threshold::tidy(slope), 0.0),
            ),
        };
        let (mut scorecards, mut rows) = (Vec::new(), Vec::new());
        for ((card, points), threshold) in cards.iter().zip(&points).zip(thresholds) {
            let (card, mut own) = self.scorecard(card, &points[1..], threshold)?;
            scorecards.push(card);
            rows.append(&mut own);
        }
        let classifier = Classifier::new(
            self.examples.classes().into(),
            scorecards,
            Some(calibration),
        )?;
        Card { classifier, rows }.with_threshold(self.options, self.examples)
    }

    /// The lines with their weights on the true labels, their cuts in place, and nothing that does not pay.
    fn settled(
        &self,
        lines: &[Vec<Line>],
        objective: &Objective,
        price: f64,
    ) -> Result<Vec<Selection<'_>>, Error> {
        let everyone = BitSet::full(objective.len());
        let train = self.train.unwrap_or(&everyone);
        let evaluated = |line: &Line| match self.train {
            Some(_) if !place::is_coarse(line) => Ok((line.clone(), None)),
            _ => place::evaluated(line, self.db, self.examples.tuples(), train),
        };
        let all = Vec::from_iter(lines.iter().flatten())
            .into_par_iter()
            .with_max_len(1)
            .map(evaluated);
        let (all, raws): (Vec<Line>, Vec<Option<Raw>>) = all
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<_, Error>>()?;
        let raws = Vec::from_iter(
            all.iter()
                .zip(raws)
                .filter_map(|(line, raw)| Some((line.column()?.clone(), raw?))),
        );
        let (mut all, prices) = (all.into_iter(), [FINAL_PRICE * price, price]);
        let start = |(model, own): (_, &Vec<Line>)| {
            Selection::new(model, self.limits, prices)
                .with(all.by_ref().take(own.len()).collect(), [])
        };
        let bare = objective.bare(train);
        let mut cards = Vec::from_iter(bare.into_iter().zip(lines).map(start));
        // The classes first find their levels. Cuts then go to their best places, and last to round
        // ones. A figure needs only one turn of that.
        let levelling = if cards.len() > 1 { 3 } else { 0 };
        let turns = if self.train.is_some() { 1 } else { 3 };
        for sweep in 0..levelling + turns {
            let mut softmax = Softmax::new(cards.iter().map(|card| card.model.scores()));
            for (class, card) in cards.iter_mut().enumerate() {
                if let Some(softmax) = &softmax {
                    card.model.set_offsets(softmax.offsets(class));
                }
                if let Some(turn) = usize::checked_sub(sweep, levelling) {
                    *card = placed(card.clone(), &raws, turn == 2);
                }
                if let Some(softmax) = &mut softmax {
                    softmax.set(class, card.model.scores());
                }
            }
        }
        Ok(cards)
    }

    /// The lines with these `points` for their terms, the kept ones first and then the weightiest.
    fn scorecard(
        &self,
        card: &Selection,
        points: &[i64],
        threshold: i64,
    ) -> Result<(LinearClassifier, Vec<Vec<BitSet>>), Error> {
        let may_negate = self.options.kinds != Kinds::Exists && !self.db.schema().is_facts();
        let mut spare = self.limits.features.saturating_sub(points.len());
        let (mut lines, kept) = (
            Vec::<Banded>::new(),
            card.lines.iter().filter(|line| line.is_kept()).count(),
        );
        for (at, line) in card.lines.iter().enumerate() {
            let (span, room) = (card.span(at), spare.saturating_add(line.features()));
            let found = banded(
                line,
                &points[span.start - 1..span.end - 1],
                self.limits.arity,
                room,
                may_negate,
            );
            spare = room
                - found
                    .as_ref()
                    .map_or(0, |it| it.line.scoring().count().min(room));
            lines.extend(found);
        }
        let variance = |it: &Banded| {
            let bands = it.line.bands.iter().zip(&it.rows);
            let bands = bands.map(|(band, rows)| {
                (
                    band.points.to_i64().unwrap_or(0) as f64,
                    rows.count() as f64,
                )
            });
            let mean = bands
                .clone()
                .map(|(points, count)| points * count)
                .sum::<f64>()
                / self.examples.len() as f64;
            bands
                .map(|(points, count)| count * (points - mean).powi(2))
                .sum::<f64>()
        };
        lines[kept..].sort_by(|a, b| variance(b).total_cmp(&variance(a)));
        let threshold = threshold - lines.iter().map(|it| it.taken).sum::<i64>();
        let (lines, rows) = lines.into_iter().map(|it| (it.line, it.rows)).unzip();
        Ok((LinearClassifier::of_lines(lines, threshold.into())?, rows))
    }
}

/// With each cut at its best place or at a `round` one near that, and nothing that does not pay.
fn placed<'a>(card: Selection<'a>, raws: &[(Arc<Column>, Raw)], round: bool) -> Selection<'a> {
    let mut card = card.in_direction();
    for (column, raw) in raws {
        let is_it = |line: &Line| line.column().is_some_and(|own| own.is_same(column));
        let Some(at) = card.lines.iter().position(is_it) else {
            continue;
        };
        let allowed = match round && !card.model.separates() {
            true => ROUNDER * card.prices().turn,
            false => 0.0,
        };
        card = place::place(card, at, raw, allowed);
        if !round && card.lines[at].features() + 1 >= BANDS && !card.model.separates() {
            card = card.without_stand_in(at, || raw.finer()).unwrap_or(card);
        }
    }
    match card.model.separates() {
        true => card = fewest(card),
        false => card.trim(),
    }
    card
}

/// A card that makes no error, without the lines and bands that it does not need for that.
fn fewest(mut card: Selection<'_>) -> Selection<'_> {
    let mut order = Vec::from_iter(card.lines.iter().filter(|line| !line.is_kept()).cloned());
    order.sort_by(|a, b| b.charge.total_cmp(&a.charge));
    for line in order {
        for term in [None]
            .into_iter()
            .chain((0..line.features()).rev().map(Some))
        {
            let is_it = |own: &Line| line.terms.iter().any(|term| term.rule == own.terms[0].rule);
            let Some(at) = card.lines.iter().position(is_it) else {
                break;
            };
            let shorter = card.without(at, term);
            if shorter.model.separates() && !term.is_some_and(|term| line.terms[term].is_given()) {
                card = shorter;
            }
        }
    }
    card
}
