//! A whole fit: search, validate the search, then weigh the chosen features on all examples.

use rayon::prelude::*;
use relsep_core::{
    BitSet, Budget, Classifier, Database, Error, Examples, Feature, LinearClassifier, Query, Stop,
};

use crate::learn::Learner;
use crate::rule::Rule;
use crate::search::Targets;
use crate::{Options, Validation, folds, points};

/// The most classes.
const MAX_CLASSES: usize = 200;

/// A fitted classifier, with how well it does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The scorecards, each with its weightiest features first.
    pub classifier: Classifier,
    /// For each feature, the number of examples that it is true of.
    pub coverage: Vec<usize>,
    /// The share of the examples that it classifies correctly.
    pub train_accuracy: f64,
    /// How searches of this size did on examples that they had not seen. These use unrounded
    /// weights, so their predictions have no score. There is none for very few examples, or if the
    /// fit was stopped.
    pub validation: Option<Validation>,
    /// The same for each size.
    pub curve: Vec<SizeScore>,
    /// Why the search ended early, if it did. The classifier is then the best found so far.
    pub stopped: Option<Stop>,
}

/// The held-out results of scorecards of one size.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SizeScore {
    /// The most features in each scorecard.
    pub features: usize,
    /// The share of correct predictions.
    pub accuracy: f64,
    /// The area under the ROC curve, if there are two classes.
    pub auc: Option<f64>,
    /// The mean negative log-likelihood, by which the size is chosen.
    pub log_loss: f64,
}

/// Finds a few queries and whole-number points that predict the labels.
///
/// The result depends on the data and the options alone, not on threads or the order of examples.
pub fn fit(
    db: &Database,
    examples: &Examples,
    options: &Options,
    budget: &Budget,
) -> Result<Fit, Error> {
    fit_in_turn(db, examples, options, budget, (0, 1))
}

/// The fit that is number `turn.0` of `turn.1` in a run, as progress is reported.
pub(crate) fn fit_in_turn(
    db: &Database,
    examples: &Examples,
    options: &Options,
    budget: &Budget,
    turn: (usize, usize),
) -> Result<Fit, Error> {
    check(db, examples)?;
    let indices = folds::sample(examples, options.seed);
    let sample = examples.select(&indices);
    let mut learnt = Learner::new(db, &sample, options, budget).learn(turn);
    let stopped = budget.check().err();
    tracing::debug!("chose the features");
    if stopped.is_some() {
        learnt.curve.clear();
    }
    // Past the sample there are examples enough to weigh the features by their true labels.
    if sample.len() < examples.len() {
        learnt.targets.clear();
    }
    let trial = learnt.curve.get(learnt.stage);
    let whole = sample.len() == examples.len();
    let labelled = if whole { &sample } else { examples };
    let feature = |rule: &Rule| {
        let rule = rule.rarer_side(sample.len(), learnt.exact);
        let query = rule.query(examples.tuples().arity());
        // The search rounds numbers, so prediction has the last word on rows near a threshold.
        let rows = match whole && rule.is_discrete() {
            true => rule.rows(sample.len()),
            false => query.evaluate(db, labelled.tuples())?,
        };
        Ok((query, rows))
    };
    let card = |rules: &Vec<Rule>| rules.par_iter().with_max_len(1).map(feature).collect();
    let cards = learnt
        .rules
        .par_iter()
        .map(card)
        .collect::<Result<_, Error>>()?;
    tracing::debug!("evaluated the features");
    let weighed = weigh(labelled, cards, &learnt.targets, learnt.trust)?;
    tracing::debug!("weighed the features");
    Ok(Fit {
        validation: trial.map(|trial| learnt.trials.validation(trial, &indices)),
        curve: learnt.curve.into_iter().map(|trial| trial.score).collect(),
        stopped,
        ..weighed
    })
}

fn check(db: &Database, examples: &Examples) -> Result<(), Error> {
    db.check(examples.tuples())?;
    let (labels, classes) = (examples.labels(), examples.classes());
    let fault = match labels.first() {
        None => "there is no labelled example".into(),
        Some(&first) if labels.iter().all(|&label| label == first) => {
            let class = &classes[first as usize];
            format!("every example is labelled {class:?}, so there is nothing to learn")
        }
        _ if classes.len() > MAX_CLASSES => {
            return Err(Error::Limit {
                what: "classes",
                limit: MAX_CLASSES,
            });
        }
        _ => {
            let sorts = |i: usize| examples.tuples().get(i).iter().map(|&e| db.sort_of(e));
            if (0..examples.len()).all(|i| sorts(i).eq(sorts(0))) {
                return Ok(());
            }
            "the examples must be rows of the same table".into()
        }
    };
    Err(Error::Examples(fault))
}

/// Gives each scorecard's queries, which come with the examples that they are true of, their points.
fn weigh(
    examples: &Examples,
    cards: Vec<(Vec<Query>, Vec<BitSet>)>,
    targets: &[Targets],
    trust: f64,
) -> Result<Fit, Error> {
    let (queries, truths): (Vec<_>, Vec<_>) = cards.into_iter().unzip();
    let features: Vec<&[BitSet]> = truths.iter().map(Vec::as_slice).collect();
    let points = points::assign(&folds::classes(examples), &features, targets, trust);

    let (mut scorecards, mut kept) = (Vec::new(), Vec::new());
    for ((queries, truths), (points, threshold)) in
        queries.into_iter().zip(truths).zip(points.cards)
    {
        let mut terms: Vec<_> = points
            .into_iter()
            .zip(queries.into_iter().zip(truths))
            .collect();
        terms.retain(|(points, _)| *points != 0);
        terms.sort_by_key(|(points, _)| (-points.abs(), -points));
        let mut features = Vec::new();
        for (points, (query, rows)) in terms {
            features.push(Feature::new(query, points.into()));
            kept.push(rows);
        }
        scorecards.push(LinearClassifier::new(features, threshold.into()));
    }
    let classifier = Classifier::new(
        examples.classes().to_vec(),
        scorecards,
        Some(points.calibration),
    )?;
    let labels = examples.labels().par_iter().enumerate().with_min_len(1024);
    let hits = labels.filter(|&(i, &label)| classifier.decide(&kept, i).class == label as usize);
    Ok(Fit {
        train_accuracy: hits.count() as f64 / examples.len() as f64,
        coverage: kept.iter().map(BitSet::count).collect(),
        classifier,
        validation: None,
        curve: Vec::new(),
        stopped: None,
    })
}
