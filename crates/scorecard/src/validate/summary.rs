//! From the predictions of each split to the figures of them all.

use hashbrown::HashSet;
use relsep_core::{Classifier, Database, Examples, Prediction, Stop};

use super::figure::{Figure, Tested};
use super::periods;
use super::split::Split;
use super::validation::{HeldOut, Newcomers, Scheme, Validation};
use crate::metrics::mean;

/// What the card of one split gave.
#[derive(Default)]
pub(super) struct Run {
    pub(super) predictions: Vec<Prediction>,
    pub(super) features: usize,
    pub(super) lines: usize,
    pub(super) stopped: Option<Stop>,
}

impl Run {
    pub(super) fn new(card: &Classifier, predictions: Vec<Prediction>) -> Self {
        Self {
            predictions,
            features: card.features().count(),
            lines: card.scorecards().iter().map(|it| it.lines().len()).sum(),
            stopped: None,
        }
    }
}

pub(super) fn summary(
    db: &Database,
    examples: &Examples,
    scheme: Scheme,
    splits: &[Split],
    runs: Vec<Run>,
) -> Validation {
    let (cutoffs, groups) = (db.cutoffs(examples.tuples()), examples.groups());
    let features = mean(runs.iter().map(|run| run.features as f64)).unwrap_or(0.0);
    let lines = mean(runs.iter().map(|run| run.lines as f64)).unwrap_or(0.0);
    let stopped = runs.iter().find_map(|run| run.stopped);
    let (mut held_out, mut all, mut new) = (Vec::new(), Vec::new(), Vec::new());
    for (split, run) in splits.iter().zip(runs) {
        let group = |example: usize| groups.map(|groups| groups[example]);
        let seen: HashSet<u32> = split.train.iter().filter_map(|&i| group(i)).collect();
        let mut predicted: Vec<_> = split.test.iter().copied().zip(run.predictions).collect();
        // Sums then do not depend on the order of the examples.
        predicted.sort_by_key(|&(example, _)| examples.tuples().key(example));
        for (example, prediction) in predicted {
            let label = examples.labels()[example];
            let tested = Tested {
                fold: split.fold,
                score: prediction.score.to_i64().unwrap_or(0) as f64,
                is_positive: label == 1,
                weight: examples.weights().map_or(1.0, |all| all[example]),
                error: (examples.amounts().zip(prediction.amount))
                    .map(|(all, amount)| (amount - all[example]).abs()),
                outcome: match (
                    examples.amounts().zip(prediction.amount),
                    prediction.probability,
                ) {
                    (Some((all, amount)), _) => [amount, all[example]],
                    (_, chance) => [
                        chance.unwrap_or(f64::NAN),
                        f64::from(
                            label as usize
                                == if examples.classes().len() == 2 {
                                    1
                                } else {
                                    prediction.class
                                },
                        ),
                    ],
                },
                is_right: prediction.class == label as usize,
                group: group(example),
                cutoff: cutoffs
                    .get(example)
                    .copied()
                    .filter(|_| scheme == Scheme::Time),
            };
            all.push(tested);
            new.extend(
                tested
                    .group
                    .filter(|group| !seen.contains(group))
                    .map(|_| tested),
            );
            held_out.push(HeldOut {
                example,
                fold: split.fold,
                prediction,
            });
        }
    }
    held_out.sort_by_key(|entry| entry.example);

    let (mae, accuracy) = (
        Figure::mae(&all),
        Figure::accuracy(&all).filter(|_| examples.amounts().is_none()),
    );
    let auc = (examples.classes().len() == 2)
        .then(|| Figure::auc(&all))
        .flatten();
    let main = mae.as_ref().or(auc.as_ref()).or(accuracy.as_ref());
    let on_new = if auc.is_some() {
        Figure::auc(&new)
    } else {
        Figure::mae(&new).or_else(|| Figure::accuracy(&new))
    };
    let newcomers = on_new
        .filter(|_| scheme == Scheme::Time)
        .map(|figure| Newcomers {
            examples: new.len(),
            figure: figure.value,
            interval: figure.interval(),
        });
    let differs = |new: &Newcomers| {
        main.is_some_and(|main| {
            !(new.interval[0]..=new.interval[1]).contains(&main.value)
                && (new.figure - main.value).abs() > 1e-9
        })
    };
    Validation {
        accuracy: accuracy.as_ref().map_or(0.0, |figure| figure.value),
        auc: auc.as_ref().map(|figure| figure.value),
        mae: mae.as_ref().map(|figure| figure.value),
        interval: main.map_or([0.0, 1.0], Figure::interval),
        scheme,
        since: all.iter().filter_map(|tested| tested.cutoff).min(),
        newcomers: newcomers.filter(differs),
        periods: periods::results(&all, examples.classes().len(), db.schema().counts_steps()),
        lines,
        features,
        held_out,
        stopped,
    }
}
