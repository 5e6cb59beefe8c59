//! The number of lines, and how far to shrink their weights, from held-out scores.

use rayon::prelude::*;
use relsep_core::{BitSet, Examples};

use crate::SizeScore;
use crate::groups::standard_score;
use crate::metrics::{auc, mean};
use crate::objective::Objective;
use crate::search::{Line, Outcome, Search, Selection};
use crate::tuning::{
    AGREED_SLACK, BEYOND_DOUBT, CLEARLY, FAINTLY, FEW, LINES, SHRINKAGE_PRIOR, SLACK, SURE_SLACK,
};

/// The searches that each left out one fold of the examples.
pub(crate) struct Trials<'a> {
    pub(crate) examples: &'a Examples,
    pub(crate) objective: &'a Objective,
    /// The examples that each held out, and what it found.
    pub(crate) folds: Vec<(BitSet, Outcome)>,
    /// Their share of the searches of a full fit. Fewer have less evidence for the same lines.
    pub(crate) share: f64,
}

/// The held-out results of one size.
pub(crate) struct Trial {
    pub(crate) score: SizeScore,
    /// The factor on the lines' weights that fits the held-out labels best.
    pub(crate) shrinkage: f64,
    /// The held-out loss with the penalty on that factor.
    loss: f64,
}

/// The best stage, and the largest that is not clearly worse; or twice an early one that is as good,
/// if all searches agree on it.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    best: usize,
    widest: usize,
    /// Whether a fit to fewer examples would surely have had lines too.
    pub(crate) is_beyond_doubt: bool,
}

impl Trials<'_> {
    /// Each held-out example, fold by fold.
    fn rows(&self) -> Vec<usize> {
        self.folds.iter().flat_map(|fold| fold.0.iter()).collect()
    }

    /// For each scorecard their scores at a stage, with what the lines add multiplied by `factor`.
    fn scores(&self, stage: usize, factor: f64) -> Vec<Vec<f32>> {
        let of_card = |card: usize| {
            let of_fold = self.folds.iter().flat_map(|(rows, outcome)| {
                let (bare, full) = (
                    &outcome.stage(0).scores[card],
                    &outcome.stage(stage).scores[card],
                );
                (rows.iter()).map(move |row| bare[row] + factor as f32 * (full[row] - bare[row]))
            });
            of_fold.collect()
        };
        (0..self.folds[0].1.stage(0).scores.len())
            .map(of_card)
            .collect()
    }

    fn losses(&self, stage: usize, factor: f64) -> Vec<f32> {
        self.objective
            .values(&self.rows(), &self.scores(stage, factor))
    }

    /// The results of each size, from no line up.
    pub(crate) fn curve(&self) -> Vec<Trial> {
        let stages = self.folds.iter().map(|fold| fold.1.stages.len()).max();
        (0..stages.unwrap_or(0))
            .into_par_iter()
            .map(|stage| self.trial(stage))
            .collect()
    }

    fn trial(&self, stage: usize) -> Trial {
        let plain = |factor| {
            self.losses(stage, factor)
                .into_iter()
                .map(f64::from)
                .sum::<f64>()
        };
        let penalty = |factor: f64| SHRINKAGE_PRIOR * (factor - 1.0).powi(2) / 2.0;
        let loss = |factor| plain(factor) + penalty(factor);
        // Newton's method on three points.
        let mut shrinkage = 1.0;
        for _ in 0..4 {
            let [less, same, more] = [-0.1, 0.0, 0.1].map(|by| loss(shrinkage + by));
            let step =
                (0.05 * (less - more) / (less + more - 2.0 * same).max(1e-9)).clamp(-0.5, 0.5);
            shrinkage = (shrinkage + step).clamp(0.05, 4.0);
            if step.abs() < 0.1 {
                break;
            }
        }
        let (loss, (accuracy, auc)) = (plain(shrinkage), self.figures(stage, shrinkage));
        let sizes = self.folds.iter().map(|fold| fold.1.stage(stage).size);
        Trial {
            score: SizeScore {
                features: sizes.max().unwrap_or(0),
                accuracy,
                auc,
                log_loss: loss / self.rows().len() as f64,
            },
            loss: loss + penalty(shrinkage),
            shrinkage,
        }
    }

    /// The accuracy and the AUC, as means over the folds.
    fn figures(&self, stage: usize, factor: f64) -> (f64, Option<f64>) {
        let (scores, rows) = (self.scores(stage, factor), self.rows());
        let label = |at: usize| self.examples.labels()[rows[at]] as usize;
        let likeliest = |at: usize| match &scores[..] {
            [only] => usize::from(only[at] > 0.0),
            all => (0..all.len()).fold(0, |best, class| {
                if all[class][at] > all[best][at] {
                    class
                } else {
                    best
                }
            }),
        };
        let folds = self.folds.iter().scan(0, |start, fold| {
            *start += fold.0.count();
            Some(*start - fold.0.count()..*start)
        });
        let hits = |fold: std::ops::Range<usize>| {
            mean(fold.map(|at| f64::from(likeliest(at) == label(at))))
        };
        let binary = folds.clone().filter(|_| self.examples.classes().len() == 2);
        let ranked = |at: usize| (f64::from(scores[0][at]), label(at) == 1);
        (
            mean(folds.filter_map(hits)).unwrap_or(0.0),
            mean(binary.filter_map(|fold| auc(fold.map(ranked)))),
        )
    }

    /// Whether the search of a fold is also right about all that it held out.
    pub(crate) fn carries_over(&self, fold: usize) -> bool {
        let (rows, outcome) = &self.folds[fold];
        let scores = &outcome.stage(usize::MAX).scores[0];
        rows.iter()
            .all(|row| (scores[row] > 0.0) == (self.examples.labels()[row] == 1))
    }

    /// By how many standard errors the scores of a stage add to the `known` ones, on examples or
    /// groups that did not fit that stage.
    fn evidence(&self, known: &[Vec<f32>], stage: usize) -> f64 {
        // The slope of the likelihood towards them has more power than the gain at its peak.
        let (rows, found) = (self.rows(), self.scores(stage, 1.0));
        let [bare, nudged] = [-0.05, 0.05].map(|by| {
            let mut scores = known.to_vec();
            let pairs = scores.iter_mut().flatten().zip(found.iter().flatten());
            pairs.for_each(|(score, found)| *score += by * (found - *score));
            self.objective.values(&rows, &scores)
        });
        let group = |row: usize| {
            self.examples
                .groups()
                .map_or(row as u32, |groups| groups[row])
        };
        let gains = self
            .rows()
            .into_iter()
            .map(group)
            .zip(bare.iter().zip(nudged));
        standard_score(
            gains
                .map(|(group, (bare, nudged))| (group, f64::from(bare - nudged)))
                .collect(),
        )
    }

    /// So many examples count as one as the `redundancy` says.
    pub(crate) fn size(&self, curve: &[Trial], redundancy: f64) -> Size {
        // Each stage's loss is blended with its neighbours', against noise.
        let cost = |at: usize| {
            let near = &curve[at.saturating_sub(1).max(at.min(1))..curve.len().min(at + 2)];
            let around = mean(near.iter().map(|trial| trial.loss)).filter(|_| at > 0);
            (curve[at].loss + around.unwrap_or(curve[at].loss)) / 2.0
        };
        let costs = Vec::from_iter((0..curve.len()).map(cost));
        let least = costs.iter().copied().fold(f64::MAX, f64::min);
        let within = |slack: f64| {
            costs
                .iter()
                .rposition(|&cost| cost <= least + slack)
                .unwrap_or(0)
        };
        let best = within(0.0);
        let evidence = match best {
            0 => 0.0,
            _ => self.evidence(&self.scores(0, 1.0), best),
        };
        let slack = (redundancy * SLACK).min((costs[0] - least) / 2.0);
        let is_enough =
            |&at: &usize| curve[at].loss <= least + redundancy * AGREED_SLACK && self.agree(at);
        let (best, widest) = match (1..curve.len()).find(is_enough) {
            _ if evidence < CLEARLY * self.share.sqrt() => (0, 0),
            Some(few) => (few, few),
            None => (best, within(slack)),
        };
        Size {
            best,
            widest,
            is_beyond_doubt: evidence >= BEYOND_DOUBT,
        }
    }

    /// The final lines of each scorecard, and the factor on their weights.
    pub(crate) fn lines(
        &self,
        search: &Search,
        curve: &[Trial],
        Size { best, widest, .. }: Size,
    ) -> (Vec<Vec<Line>>, f64) {
        let searches: Vec<&Outcome> = self.folds.iter().map(|fold| &fold.1).collect();
        let (most, best) = (curve[widest].score.features, &curve[best]);
        let surest = search.surest(&searches, most);
        let is_short = surest.iter().all(|card| {
            card.lines.iter().filter(|line| !line.is_kept()).count() as f64 <= FEW * most as f64
        });
        let (cards, shrinkage) =
            match is_short && widest > 0 && self.add_nothing(&surest, widest, best) {
                true => (surest, best.shrinkage.max(1.0)),
                false => (search.distil(&searches, widest, most), best.shrinkage),
            };
        (cards.into_iter().map(|it| it.lines).collect(), shrinkage)
    }

    /// Whether the searches found nothing at a stage that these `cards` lack, and did no better at their `best`.
    fn add_nothing(&self, cards: &[Selection], stage: usize, best: &Trial) -> bool {
        let rows = self.rows();
        let held_out =
            |card: &Selection| Vec::from_iter(rows.iter().map(|&row| card.model.scores()[row]));
        let known = Vec::from_iter(cards.iter().map(held_out));
        let loss: f64 = self
            .objective
            .values(&rows, &known)
            .into_iter()
            .map(f64::from)
            .sum();
        // A longer card would bring noise with it, so where it gains nothing it needs more evidence.
        let is_brief = |card: &Selection| card.lines.len() as f64 <= FEW * LINES as f64;
        let is_as_good = loss <= best.loss && cards.iter().all(is_brief);
        let bar = if is_as_good { CLEARLY } else { FAINTLY };
        loss <= best.loss + SURE_SLACK && self.evidence(&known, stage) < bar
    }

    /// Whether all searches had the same lines at a stage, but for their cuts.
    fn agree(&self, stage: usize) -> bool {
        let cards = |fold: usize| &self.folds[fold].1.stage(stage).lines;
        let is_same = |(own, other): (&Vec<Line>, &Vec<Line>)| {
            own.len() == other.len()
                && own
                    .iter()
                    .all(|line| other.iter().any(|it| it.is_twin(line)))
        };
        (1..self.folds.len()).all(|fold| cards(0).iter().zip(cards(fold)).all(is_same))
    }
}
