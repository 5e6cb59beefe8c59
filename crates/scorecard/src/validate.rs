//! Cross-validation of the whole fit.

use std::collections::BTreeSet;

use relsep_core::{Budget, Database, Error, Examples, Prediction, Stop};

use crate::fit::fit_in_turn;
use crate::metrics::{auc, mean};
use crate::{Folds, Options, folds};

/// How fits did on examples that had no say in them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Validation {
    /// The share of correct predictions, as a mean over the folds.
    pub accuracy: f64,
    /// The area under the ROC curve, as a mean over the folds that have both of two classes.
    pub auc: Option<f64>,
    /// The mean number of features, of all scorecards together.
    pub features: f64,
    /// The predictions, in the order of the examples.
    pub held_out: Vec<HeldOut>,
    /// Why it ended early, if it did. Only the folds that were begun then count.
    pub stopped: Option<Stop>,
}

/// The prediction for an example by the fit that did not see it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeldOut {
    /// The index of the example.
    pub example: usize,
    /// Its fold.
    pub fold: u32,
    /// The prediction.
    pub prediction: Prediction,
}

/// Runs a whole [`fit`](crate::fit) without each fold, and predicts that fold.
pub fn cross_validate(
    db: &Database,
    examples: &Examples,
    folds: &Folds,
    options: &Options,
    budget: &Budget,
) -> Result<Validation, Error> {
    let len = examples.len();
    let fold_of = match folds {
        Folds::Count(count) if (2..=len).contains(count) => {
            folds::stratified(examples, *count, options.seed)
        }
        Folds::Count(count) => {
            return Err(Error::Examples(format!(
                "{len} examples cannot be split into {count} folds; there must be from 2 to {len}"
            )));
        }
        Folds::Given(given) => given.clone(),
    };
    let names: BTreeSet<u32> = fold_of.iter().copied().collect();
    if fold_of.len() != len || names.len() < 2 {
        let cause = "each example needs a fold, and there must be at least two folds";
        return Err(Error::Examples(cause.into()));
    }

    let (mut held_out, mut results, mut stopped) = (Vec::new(), Vec::new(), None);
    for (turn, &fold) in names.iter().enumerate() {
        let (test, train): (Vec<usize>, Vec<usize>) = (0..len).partition(|&i| fold_of[i] == fold);
        let fit = fit_in_turn(
            db,
            &examples.select(&train),
            options,
            budget,
            (turn, names.len()),
        );
        let fit = fit.map_err(|error| match error {
            Error::Examples(cause) => Error::Examples(format!("without fold {fold}, {cause}")),
            other => other,
        })?;
        let unseen = examples.select(&test);
        let predictions = fit.classifier.predict(db, unseen.tuples())?;
        let labelled = || predictions.iter().zip(unseen.labels());
        let accuracy = mean(labelled().map(|(p, &label)| f64::from(p.class == label as usize)));
        let score = |p: &Prediction| p.score.to_i64().unwrap_or(0) as f64;
        let ranked = labelled().filter(|_| examples.classes().len() == 2);
        let auc = auc(ranked.map(|(p, &label)| (score(p), label == 1)));
        results.push((accuracy, auc, fit.coverage.len() as f64));
        let entry = |(example, prediction)| HeldOut {
            example,
            fold,
            prediction,
        };
        held_out.extend(test.into_iter().zip(predictions).map(entry));
        stopped = fit.stopped;
        if stopped.is_some() {
            break;
        }
    }
    held_out.sort_by_key(|entry| entry.example);
    Ok(Validation {
        accuracy: mean(results.iter().filter_map(|result| result.0)).unwrap_or(0.0),
        auc: mean(results.iter().filter_map(|result| result.1)),
        features: mean(results.iter().map(|result| result.2)).unwrap_or(0.0),
        held_out,
        stopped,
    })
}
