//! A saved card on later data: its results, and how far that data has drifted.

use relsep_core::{BitSet, Examples, LinearClassifier, Prediction};
use relsep_io::{Dataset, Options, Source};
use relsep_model::Model;
use relsep_scorecard::{Tally, Validation};

use crate::error::{Error, Result};
use crate::examples::{Cutoffs, Labelled, Reading, examples_for};
use crate::{Control, Event};

/// How a model does on some data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The model.
    pub model: Model,
    /// The data.
    pub data: Dataset,
    /// The number of entities that were scored.
    pub scored: usize,
    /// Those entities with their labels, and the results on them, unless they have no labels.
    pub results: Option<(Examples, Validation)>,
    /// The population stability index of the score, if the model remembers its training.
    pub stability: Option<f64>,
    /// The drift of each line.
    pub lines: Vec<Drift>,
}

/// A line on later data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drift {
    /// Its population stability index, if the model remembers its training.
    pub stability: Option<f64>,
    /// The entities in each band.
    pub covers: Vec<usize>,
    /// The mean label in each, if there are labels.
    pub means: Option<Vec<f64>>,
}

/// Scores the examples that a model's task makes of the data, or else the entities of
/// [`predict`](crate::predict), which give the drift alone.
///
/// A question is asked from the time when the last label of training was known, unless `task` says when.
pub fn evaluate(
    model: &Model,
    source: impl Into<Source>,
    task: &Options,
    control: &Control,
) -> Result<Evaluation> {
    let source = source.into();
    let asks_for_labels = [
        &task.target,
        &task.predict,
        &task.among,
        &task.from,
        &task.until,
        &task.every,
        &task.at,
        &task.positive,
    ]
    .iter()
    .any(|it| it.is_some());
    let labelled = match task.as_of {
        Some(_) => Err(Error::Labels(
            "--as-of names a time that has no labels".into(),
        )),
        None => examples_for(
            model,
            source.clone(),
            task,
            Cutoffs::Later,
            Reading::Used,
            control,
        ),
    };
    let (data, examples) = match labelled {
        Ok(Labelled { data, examples }) if !examples.is_empty() => (data, Some(examples)),
        Err(error)
            if task.as_of.is_none() && (asks_for_labels || !matches!(error, Error::Data(_))) =>
        {
            return Err(error);
        }
        other => {
            let data = control.load_for(model, &source, task)?;
            let cause = match other {
                Err(error)
                    if task.as_of.is_none() && data.examples().is_ok_and(|it| !it.is_empty()) =>
                {
                    return Err(error);
                }
                Err(error) => error.to_string(),
                Ok(_) => "every label is empty".into(),
            };
            control.tell(Event::Note(&format!(
                "This gives the drift alone: {cause}."
            )));
            (data, None)
        }
    };
    let (db, training) = (data.database(), model.training());
    let tuples = examples
        .as_ref()
        .map_or_else(|| data.entities(), |it| Ok(it.tuples()))?;
    if tuples.is_empty() {
        return Err(Error::Labels("there is no entity to score".into()));
    }
    if let Some(until) = training
        .and_then(|it| it.until)
        .filter(|_| examples.is_some())
    {
        let seen = db
            .cutoffs(tuples)
            .into_iter()
            .filter(|&cutoff| cutoff <= until)
            .count();
        if seen > 0 {
            let until = db.schema().spell_cutoff(until);
            control.warn(format_args!("{seen} of these {} examples are no later than training, which ended at {until}; any that it learnt from flatter the card", tuples.len()));
        }
    }
    let predictions = model.predict(db, tuples, control.budget())?;
    let stability = training.map(|it| {
        stability(
            &Vec::from_iter(it.scores.iter().map(|it| it.1)),
            &stretches(&it.scores, &predictions),
        )
    });

    let cards = model
        .classifier()
        .into_iter()
        .flat_map(|it| it.scorecards())
        .map(LinearClassifier::as_lines);
    let lines = cards
        .zip(u32::from(model.classes().len() == 2)..)
        .flat_map(|(lines, class)| lines.into_iter().map(move |line| (line, class)));
    let mut drifts = Vec::new();
    for (at, (line, class)) in lines.enumerate() {
        let rows = line.rows(db, tuples)?;
        let covers = Vec::from_iter(rows.iter().map(BitSet::count));
        let then = training.and_then(|it| Some((it.bands.get(at)?, it.examples.iter().sum())));
        let then =
            then.map(|(bands, all)| with_rest(bands.iter().map(|it| it.covers).collect(), all));
        drifts.push(Drift {
            stability: then
                .map(|then| self::stability(&then, &with_rest(covers.clone(), tuples.len()))),
            means: examples.as_ref().map(|examples| {
                rows.iter()
                    .map(|rows| Tally::of(rows, examples, class).mean)
                    .collect()
            }),
            covers,
        });
    }
    let scored = tuples.len();
    let results = examples.map(|examples| {
        let validation = relsep_scorecard::assess(db, &examples, predictions);
        (examples, validation)
    });
    Ok(Evaluation {
        model: model.clone(),
        data,
        scored,
        results,
        stability,
        lines: drifts,
    })
}

/// The predictions in each stretch of scores. The first takes all that are lower, too.
fn stretches(starts: &[(i64, usize)], predictions: &[Prediction]) -> Vec<usize> {
    let mut counts = vec![0; starts.len().max(1)];
    for score in predictions.iter().map(|it| it.score.to_i64().unwrap_or(0)) {
        counts[starts
            .partition_point(|start| start.0 <= score)
            .saturating_sub(1)] += 1;
    }
    counts
}

/// The counts of some bands, and last of those among `all` that are in none.
fn with_rest(mut counts: Vec<usize>, all: usize) -> Vec<usize> {
    counts.push(all.saturating_sub(counts.iter().sum()));
    counts
}

/// The population stability index. A part that is empty on one side counts half an example there.
fn stability(then: &[usize], now: &[usize]) -> f64 {
    let share = |count: usize, all: &[usize]| {
        (count as f64).max(0.5) / all.iter().sum::<usize>().max(1) as f64
    };
    let parts = then
        .iter()
        .zip(now)
        .filter(|(a, b)| **a + **b > 0)
        .map(|(&a, &b)| (share(a, then), share(b, now)));
    parts
        .map(|(then, now)| (now - then) * (now / then).ln())
        .sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_index_is_the_symmetric_divergence_of_the_shares() {
        assert_eq!(super::stability(&[10, 30, 0], &[100, 300, 0]), 0.0);
        let moved = super::stability(&[50, 50], &[20, 80]);
        assert!((moved - 0.3 * 4f64.ln()).abs() < 1e-12);
        assert!((0.5..9.0).contains(&super::stability(&[100, 0], &[50, 50])));
    }
}
