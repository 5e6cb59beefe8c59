//! Choosing the number of features, and how far to trust the weights, from held-out scores.

use hashbrown::HashSet;
use relsep_core::{BitSet, Examples};

use crate::SizeScore;
use crate::column::Rule;
use crate::groups::clearly_gain;
use crate::metrics::{auc, mean};
use crate::search::{Choice, Outcome, Stage};

/// How far the training loss flatters a scorecard, as a multiple of its charges.
const OPTIMISM: f64 = 1.5;

/// Held-out losses that differ by fewer nats count as equal.
const SLACK: f64 = 5.0;

/// The precision of a prior that held-out scores need no stretching or shrinking.
const TRUST_PRIOR: f64 = 4.0;

/// The searches that each left out one fold of the examples.
pub(crate) struct Trials<'a> {
    pub(crate) examples: &'a Examples,
    /// How many of them count as one.
    pub(crate) redundancy: f64,
    /// The examples that each held out, and what it found.
    pub(crate) folds: Vec<(BitSet, Outcome)>,
}

/// A held-out example's log-odds for each class: with no feature, and what the features add.
struct Scored {
    example: usize,
    fold: usize,
    logits: Vec<(f64, f64)>,
}

/// The held-out results of one size.
pub(crate) struct Trial {
    pub(crate) score: SizeScore,
    /// The factor on the features' log-odds that fits the held-out labels best.
    pub(crate) trust: f64,
    /// The held-out loss with the penalty on `trust`.
    loss: f64,
}

impl Scored {
    fn probabilities(&self, trust: f64) -> impl Iterator<Item = f64> + Clone {
        let logits = self
            .logits
            .iter()
            .map(move |(base, lift)| base + trust * lift);
        let top = logits.clone().fold(f64::MIN, f64::max);
        let odds = logits.map(move |logit| (logit - top).exp());
        let total: f64 = odds.clone().sum();
        odds.map(move |odds| odds / total)
    }

    fn likeliest(&self, trust: f64) -> usize {
        let chances: Vec<f64> = self.probabilities(trust).collect();
        let better = |best: usize, class: usize| {
            if chances[class] > chances[best] {
                class
            } else {
                best
            }
        };
        (0..chances.len()).fold(0, better)
    }
}

impl Trials<'_> {
    fn scored(&self, stage: usize) -> Vec<Scored> {
        let mut scored = Vec::new();
        for (fold, (held_out, outcome)) in self.folds.iter().enumerate() {
            let (bare, full) = (&outcome.stage(0).scores, &outcome.stage(stage).scores);
            for example in held_out.iter() {
                let logit = |(bare, full): (&Vec<f32>, &Vec<f32>)| {
                    (
                        f64::from(bare[example]),
                        f64::from(full[example] - bare[example]),
                    )
                };
                let negative = (bare.len() == 1).then_some((0.0, 0.0));
                let logits = negative
                    .into_iter()
                    .chain(bare.iter().zip(full).map(logit))
                    .collect();
                scored.push(Scored {
                    example,
                    fold,
                    logits,
                });
            }
        }
        scored
    }

    fn label(&self, scored: &Scored) -> usize {
        self.examples.labels()[scored.example] as usize
    }

    /// The results of each size, from no feature up.
    pub(crate) fn curve(&self) -> Vec<Trial> {
        let stages = self
            .folds
            .iter()
            .map(|fold| fold.1.stages.len())
            .max()
            .unwrap_or(0);
        let mut trust = 1.0;
        let trial = |stage| {
            let trial = self.trial(stage, trust);
            trust = trial.trust;
            trial
        };
        (0..stages).map(trial).collect()
    }

    fn trial(&self, stage: usize, mut trust: f64) -> Trial {
        let scored = self.scored(stage);
        let mut chances = Vec::new();
        let mut loss = 0.0;
        for _ in 0..10 {
            let (mut slope, mut curvature) = (TRUST_PRIOR * (trust - 1.0), TRUST_PRIOR);
            loss = 0.0;
            for example in &scored {
                chances.clear();
                chances.extend(example.probabilities(trust));
                let lifts = || {
                    chances
                        .iter()
                        .zip(example.logits.iter().map(|logit| logit.1))
                };
                let expected: f64 = lifts().map(|(p, lift)| p * lift).sum();
                slope += expected - example.logits[self.label(example)].1;
                curvature += lifts()
                    .map(|(p, lift)| p * (lift - expected).powi(2))
                    .sum::<f64>();
                loss -= chances[self.label(example)].max(1e-12).ln();
            }
            let next = (trust - (slope / curvature).clamp(-0.5, 0.5)).clamp(0.05, 4.0);
            if (next - trust).abs() < 0.01 {
                break;
            }
            trust = next;
        }
        let (accuracy, auc) = self.means(&scored, trust);
        let sizes = self.folds.iter().map(|fold| fold.1.stage(stage).size);
        Trial {
            score: SizeScore {
                features: sizes.max().unwrap_or(0),
                accuracy,
                auc,
                log_loss: loss / scored.len() as f64,
            },
            loss: loss + TRUST_PRIOR * (trust - 1.0).powi(2) / 2.0,
            trust,
        }
    }

    /// The accuracy and the AUC, as means over the folds.
    fn means(&self, scored: &[Scored], trust: f64) -> (f64, Option<f64>) {
        let folds = || scored.chunk_by(|a, b| a.fold == b.fold);
        let hit = |example: &Scored| f64::from(example.likeliest(trust) == self.label(example));
        let accuracy = mean(folds().filter_map(|fold| mean(fold.iter().map(hit))));
        let ranked = |example: &Scored| (example.logits[1].1, self.label(example) == 1);
        let binary = folds().filter(|_| self.examples.classes().len() == 2);
        (
            accuracy.unwrap_or(0.0),
            mean(binary.filter_map(|f| auc(f.iter().map(ranked)))),
        )
    }

    /// Whether the best size clearly pays on other groups than those that fitted it.
    fn pays_elsewhere(&self, groups: &[u32], curve: &[Trial]) -> bool {
        let best = (0..curve.len()).min_by(|&a, &b| curve[a].loss.total_cmp(&curve[b].loss));
        // The slope of the likelihood towards the features has more power than the gain at its peak.
        let gain = |example: &Scored| {
            let lifts = example.probabilities(0.0).zip(&example.logits);
            let expected: f64 = lifts.map(|(chance, logit)| chance * logit.1).sum();
            (
                groups[example.example],
                example.logits[self.label(example)].1 - expected,
            )
        };
        clearly_gain(self.scored(best.unwrap_or(0)).iter().map(gain).collect())
    }

    /// Whether the search of a fold is also right about all that it held out.
    pub(crate) fn carries_over(&self, fold: usize) -> bool {
        let own = self
            .scored(usize::MAX)
            .into_iter()
            .filter(|example| example.fold == fold);
        own.into_iter()
            .all(|example| example.likeliest(1.0) == self.label(&example))
    }

    /// The best stage, and the largest that is not clearly worse.
    ///
    /// Each stage's held-out loss is blended with its neighbours' against noise.
    /// For examples that were never held out, the charged training loss stands in, but only once
    /// the held-out ones show that features help: a wide search earns its charges even from noise.
    pub(crate) fn size(&self, curve: &[Trial]) -> (usize, usize) {
        let held_out: usize = self.folds.iter().map(|fold| fold.0.count()).sum();
        // Other features would only recognise the groups that they have seen.
        if (self.examples.groups()).is_some_and(|groups| !self.pays_elsewhere(groups, curve)) {
            return (0, 0);
        }
        let (redundancy, slack) = (self.redundancy, self.redundancy * SLACK);
        let helps = curve.iter().any(|trial| trial.loss < curve[0].loss - slack);
        let unseen = f64::from(helps) * (1.0 - held_out as f64 / self.examples.len() as f64);
        let cost = |at: usize| {
            let near = &curve[at.saturating_sub(1).max(at.min(1))..curve.len().min(at + 2)];
            let around = mean(near.iter().map(|trial| trial.loss)).filter(|_| at > 0);
            let charged = |(held_out, outcome): &(BitSet, Outcome)| {
                let (stage, len) = (outcome.stage(at), held_out.universe() as f64);
                (stage.loss + OPTIMISM * redundancy * stage.charge) * len
                    / (len - held_out.count() as f64)
            };
            let (own, charged) = (curve[at].loss, mean(self.folds.iter().map(charged)));
            (own + around.unwrap_or(own)) / 2.0 + unseen * charged.unwrap_or(0.0)
        };
        let costs: Vec<f64> = (0..curve.len()).map(cost).collect();
        let least = costs.iter().copied().fold(f64::MAX, f64::min);
        let within = |slack: f64| {
            costs
                .iter()
                .rposition(|&cost| cost <= least + slack)
                .unwrap_or(0)
        };
        (within(0.0), within(slack.min((costs[0] - least) / 2.0)))
    }

    /// Whether a choice, which has seen every label but pays for its description, loses less on
    /// the held-out examples than the searches did at their best.
    pub(crate) fn is_beaten(&self, curve: &[Trial], choice: &Choice) -> bool {
        let loss = |example: usize| {
            let negative = (choice.scores.len() == 1).then_some(0.0);
            let logits = negative
                .into_iter()
                .chain(choice.scores.iter().map(|scores| scores[example]));
            let scored = Scored {
                example,
                fold: 0,
                logits: logits.map(|logit| (logit.into(), 0.0)).collect(),
            };
            let chance = scored.probabilities(1.0).nth(self.label(&scored));
            -chance.unwrap_or(0.0).max(1e-12).ln()
        };
        let held_out = self.folds.iter().flat_map(|fold| fold.0.iter());
        let charge = if self.all_began_with(choice) {
            -SLACK / 2.0
        } else {
            choice.charge * self.redundancy
        };
        let charged =
            mean(held_out.map(loss)).unwrap_or(f64::MAX) + charge / self.examples.len() as f64;
        curve.iter().all(|trial| charged < trial.score.log_loss)
    }

    /// Whether each search had just these features at some stage. They then owe nothing to the
    /// labels that it held out, and so need not pay.
    fn all_began_with(&self, choice: &Choice) -> bool {
        let rows = |cards: &[Vec<Rule>]| -> HashSet<BitSet> {
            let rules = cards.iter().flatten();
            rules.map(|rule| rule.rows(self.examples.len())).collect()
        };
        let (own, count) = (rows(&choice.rules), choice.rules.iter().flatten().count());
        let same = |stage: &Stage| {
            stage.rules.iter().flatten().count() == count && rows(&stage.rules) == own
        };
        count > 0 && self.folds.iter().all(|fold| fold.1.stages.iter().any(same))
    }
}

#[cfg(test)]
mod tests {
    use relsep_core::Tuples;

    use super::*;

    /// The size chosen when one feature halves the training loss, and agrees with the held-out
    /// labels where `agrees` says so.
    fn size(agrees: fn(usize) -> bool) -> (usize, usize) {
        let (len, positive) = (1200, |at: usize| at.is_multiple_of(2));
        let examples = Examples::binary(Tuples::new(1, (0..len as u32).collect()), positive);
        let stage = |size: usize, loss: f64| {
            let sign = |at| {
                if positive(at) == agrees(at) {
                    1.0
                } else {
                    -1.0
                }
            };
            Stage {
                size,
                loss,
                charge: 10.0 * size as f64,
                rules: vec![Vec::new()],
                scores: vec![(0..len).map(|at| size as f32 * sign(at)).collect()],
            }
        };
        let outcome = Outcome {
            stages: vec![stage(0, 690.0), stage(1, 345.0)],
            exact: false,
        };
        let trials = Trials {
            examples: &examples,
            redundancy: 1.0,
            folds: vec![(BitSet::from_fn(len, |at| at < 200), outcome)],
        };
        trials.size(&trials.curve())
    }

    #[test]
    fn training_loss_alone_earns_no_feature() {
        assert_eq!(size(|at| at % 4 < 2), (0, 0));
        assert_eq!(size(|at| at % 4 < 3), (1, 1));
    }
}
