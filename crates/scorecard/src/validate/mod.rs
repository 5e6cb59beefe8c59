//! Honest figures: whole fits, tested on examples that had no say in them.

mod figure;
pub(crate) mod folds;
mod periods;
pub(crate) mod size;
mod split;
mod validation;

use hashbrown::HashSet;
use rayon::prelude::*;
use relsep_core::{Budget, Database, Error, Examples, Prediction, Stop};

use crate::card::Effort;
use crate::given::Given;
use crate::metrics::mean;
use crate::progress::Stretch;
use crate::{Folds, Options, card, rules};
use figure::{Figure, Tested};
use split::Split;

pub use periods::periods;
pub use validation::{HeldOut, Newcomers, Period, Scheme, Validation};

/// With fewer examples than this, a fit has no validation.
const FEWEST: usize = 12;

/// What the fit of one split gave.
struct Run {
    predictions: Vec<Prediction>,
    features: usize,
    lines: usize,
    stopped: Option<Stop>,
}

/// Runs a whole [`fit`](crate::fit) for each fold, and predicts that fold.
///
/// A number of folds goes forward in time where cutoffs vary, and else keeps groups together.
pub fn cross_validate(
    db: &Database,
    examples: &Examples,
    folds: &Folds,
    options: &Options,
    budget: &Budget,
) -> Result<Validation, Error> {
    card::check(db, examples)?;
    let typed = rules::typed(db, examples);
    let (db, examples) = typed.as_ref().map_or((db, examples), |it| (&it.0, &it.1));
    let len = examples.len();
    let (scheme, splits) = match folds {
        Folds::Count(count) if (2..=len).contains(count) => {
            split::splits(db, examples, Some(*count), options.seed)
        }
        Folds::Count(count) => {
            return Err(Error::Examples(format!(
                "{len} examples cannot be split into {count} folds; there must be from 2 to {len}"
            )));
        }
        Folds::Given(given) if given.len() == len && given.iter().any(|&f| f != given[0]) => {
            (Scheme::Given, split::of_folds(given))
        }
        Folds::Given(_) => {
            let cause = "each example needs a fold, and there must be at least two folds";
            return Err(Error::Examples(cause.into()));
        }
    };
    let mut runs: Vec<Run> = Vec::new();
    for (turn, split) in splits.iter().enumerate() {
        let effort = Effort::Full(turn, splits.len());
        let run = run(
            db,
            examples,
            split,
            options,
            budget,
            &Given::blank(),
            effort,
        )
        .map_err(|error| match error {
            Error::Examples(cause) if scheme == Scheme::Time => {
                let start = db
                    .cutoffs(&examples.tuples().select(split.test.clone()))
                    .into_iter()
                    .min();
                let start = db.schema().spell_cutoff(start.unwrap_or_default());
                Error::Examples(format!("of the labels that are known by {start}, {cause}"))
            }
            Error::Examples(cause) => {
                Error::Examples(format!("without fold {}, {cause}", split.fold))
            }
            other => other,
        })?;
        runs.push(run);
        if runs[turn].stopped.is_some() {
            break;
        }
    }
    Ok(summary(db, examples, scheme, &splits, runs))
}

/// How some `predictions` do on these examples, one for each.
pub fn assess(db: &Database, examples: &Examples, predictions: Vec<Prediction>) -> Validation {
    let scheme = if db.schema().is_timed() {
        Scheme::Time
    } else {
        Scheme::Given
    };
    let all = Split {
        fold: 0,
        train: Vec::new(),
        test: (0..examples.len()).collect(),
    };
    summary(
        db,
        examples,
        scheme,
        &[all],
        vec![Run {
            predictions,
            features: 0,
            lines: 0,
            stopped: None,
        }],
    )
}

/// The figure that goes with a fit. There is none if too few labels are left to learn from, or if
/// the budget runs out.
pub(crate) fn of_fit(
    db: &Database,
    examples: &Examples,
    options: &Options,
    budget: &Budget,
    given: &Given,
    effort: Effort,
) -> Result<Option<Validation>, Error> {
    if examples.len() < FEWEST || budget.check().is_err() {
        return Ok(None);
    }
    let (scheme, mut splits) = split::splits(db, examples, None, options.seed);
    splits
        .retain(|Split { train, .. }| 2 * train.len() >= FEWEST && examples.select(train).varies());
    let progress = Stretch::new((1, 2), splits.len().max(1));
    progress.advance(usize::from(splits.is_empty()), budget);
    let runs = splits.par_iter().with_max_len(1).map(|split| {
        let run = run(db, examples, split, options, budget, given, effort);
        progress.advance(1, budget);
        run
    });
    let runs: Vec<Run> = runs
        .collect::<Vec<_>>()
        .into_iter()
        .collect::<Result<_, _>>()?;
    let is_whole = !runs.is_empty() && budget.check().is_ok();
    Ok(is_whole.then(|| summary(db, examples, scheme, &splits, runs)))
}

fn run(
    db: &Database,
    examples: &Examples,
    split: &Split,
    options: &Options,
    budget: &Budget,
    given: &Given,
    effort: Effort,
) -> Result<Run, Error> {
    let fit = card::learn(
        db,
        &examples.select(&split.train),
        options,
        budget,
        given,
        effort,
    )?;
    let unseen = examples.tuples().select(split.test.iter().copied());
    Ok(Run {
        predictions: fit.classifier.predict(db, &unseen)?,
        features: fit.coverage.len(),
        lines: fit.bands.len(),
        stopped: fit.stopped,
    })
}

fn summary(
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
