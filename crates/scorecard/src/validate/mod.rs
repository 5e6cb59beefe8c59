//! Honest figures: whole fits, tested on examples that had no say in them.

mod figure;
pub(crate) mod folds;
mod periods;
pub(crate) mod reuse;
pub(crate) mod size;
mod split;
mod summary;
mod validation;

use rayon::prelude::*;
use relsep_core::{Budget, Database, Error, Examples, Prediction};

use crate::card::Effort;
use crate::given::Given;
use crate::progress::{Part, Stretch};
use crate::{Folds, Options, card, rules};
use split::Split;
use summary::{Run, summary};

pub use periods::periods;
pub use validation::{HeldOut, Newcomers, Period, Scheme, Validation};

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
        let effort = Effort::Full(Part::turn(turn, splits.len()));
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
            ..Run::default()
        }],
    )
}

/// The figure of a fit, from whole fits to some of its examples. There is none if too few labels
/// are left to learn from, or if the budget runs out.
pub(crate) fn nested(
    db: &Database,
    examples: &Examples,
    options: &Options,
    budget: &Budget,
    given: &Given,
    effort: Effort,
) -> Result<Option<Validation>, Error> {
    if budget.check().is_err() {
        return Ok(None);
    }
    let (scheme, mut splits) = split::splits(db, examples, None, options.seed);
    splits.retain(|split| split.teaches(examples));
    let progress = Stretch::new(Part::VALIDATION, splits.len().max(1));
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
        stopped: fit.stopped,
        ..Run::new(&fit.classifier, fit.classifier.predict(db, &unseen)?)
    })
}
