//! The final lines, chosen from all that the inner searches had.
//!
//! The average of several searches varies less than any of them, so one card is fitted to imitate it.

use hashbrown::HashSet;
use relsep_core::BitSet;

use super::candidates;
use super::grow::{Search, schedule};
use super::line::Line;
use super::outcome::Outcome;
use super::selection::Selection;
use crate::objective::{Objective, Softmax};
use crate::tuning::{POLISHING_ROUNDS, SMOOTHED_PRICE, SURE_PRICE};

impl<'a> Search<'a> {
    /// For each scorecard, the average of the scores of the `searches` at a stage.
    fn teacher(searches: &[&Outcome], stage: usize) -> Vec<Vec<f32>> {
        let mut scores = searches[0].stage(stage).scores.clone();
        for (count, search) in (2u8..).zip(&searches[1..]) {
            let pairs = scores
                .iter_mut()
                .flatten()
                .zip(search.stage(stage).scores.iter().flatten());
            pairs.for_each(|(mean, score)| *mean += (score - *mean) / f32::from(count));
        }
        scores
    }

    /// At most `most` lines for each class that fit the labels, once those are moved towards the
    /// average of the `searches` at a stage.
    pub(crate) fn distil(
        &self,
        searches: &[&Outcome],
        stage: usize,
        most: usize,
    ) -> Vec<Selection<'a>> {
        // The label counts as one more search.
        let share = searches.len() as f32 / (searches.len() + 1) as f32;
        let taught = self
            .objective
            .smoothed(&Self::teacher(searches, stage), share);
        self.choose(searches, &taught, SMOOTHED_PRICE, most)
    }

    /// Those of the searches' lines that the labels leave in no doubt, with bands at the usual price.
    pub(crate) fn surest(&self, searches: &[&Outcome], most: usize) -> Vec<Selection<'a>> {
        let recut = |card: Selection<'a>| {
            let mut card = card.priced([self.price; 2]);
            for _ in 0..POLISHING_ROUNDS {
                let mut lines = candidates::lines(&card, Vec::new());
                card.sift(&mut lines);
                card.improve(card.lines.len(), &mut lines);
            }
            card
        };
        let cards = self.choose(searches, self.objective, SURE_PRICE, most);
        cards.into_iter().map(recut).collect()
    }

    /// The searches' lines that pay that `factor` times their description.
    fn choose(
        &self,
        searches: &[&Outcome],
        labels: &Objective,
        factor: f64,
        most: usize,
    ) -> Vec<Selection<'a>> {
        let prices = [factor * self.price, self.price];
        let start = |(card, model)| {
            let stages = searches.iter().flat_map(|search| &search.stages);
            let mut seen = HashSet::new();
            let lines = stages.flat_map(|stage| &stage.lines[card] as &[Line]);
            let lines = lines.filter(|line| !line.is_kept() && seen.insert(line.fingerprint));
            (
                self.start(card, model, prices).strict(),
                Vec::from_iter(lines.cloned()),
            )
        };
        let bare = labels.bare(&BitSet::full(labels.len()));
        let mut cards = Vec::from_iter(bare.into_iter().enumerate().map(start));
        let growth = schedule(most);
        for round in 0..growth.len() + POLISHING_ROUNDS {
            let mut changed = false;
            let mut softmax = Softmax::new(cards.iter().map(|card| card.0.model.scores()));
            for (class, (chosen, known)) in cards.iter_mut().enumerate() {
                if let Some(softmax) = &softmax {
                    chosen.model.set_offsets(softmax.offsets(class));
                }
                let rules = chosen.lines.iter().map(|line| &line.terms[0].rule);
                let near = rules
                    .filter(|rule| rule.0.len() > 1)
                    .flat_map(|rule| rule.neighbours());
                let graded = known.iter().filter(|line| line.column().is_some());
                let rules = graded
                    .map(|line| line.terms[0].rule.clone())
                    .chain(near)
                    .collect();
                let mut lines = candidates::lines(chosen, rules);
                lines.extend(known.iter().cloned());
                chosen.sift(&mut lines);
                let size = self.size(class, *growth.get(round).unwrap_or(&most));
                // A rule that was taken apart may have filled the card ahead of time.
                changed |= chosen.lines.len() >= size && size < self.size(class, most);
                changed |= chosen.improve(size, &mut lines).is_some();
                chosen.prune();
                if let Some(softmax) = &mut softmax {
                    softmax.set(class, chosen.model.scores());
                }
            }
            if !changed {
                break;
            }
        }
        cards.into_iter().map(|card| card.0).collect()
    }
}
