//! A whole fit: search, validate the search, then weigh the chosen features on all examples.

use rayon::prelude::*;
use relsep_core::{
    BitSet, Budget, Classifier, Database, Error, Examples, Feature, LinearClassifier, Query, Stop,
};

use crate::progress::Progress;
use crate::search::{self, Outcome};
use crate::size::Trials;
use crate::space::Space;
use crate::{Kinds, Options, Validation, folds, points};

/// The inner validation splits the examples in five, and holds out parts until it has this many.
const INNER_FOLDS: usize = 5;
const HELD_OUT: usize = 500;
const MOST_TRIALS: usize = 5;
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
    let (whole, mut folds) = searches(db, &sample, options, budget, turn);
    let stopped = budget.check().err();
    tracing::debug!(searches = folds.len() + 1, "searched");

    folds.retain(|_| stopped.is_none());
    let trials = Trials {
        examples: &sample,
        folds,
    };
    let curve = trials.curve();
    let stage = match whole.exact || curve.is_empty() {
        true => whole.stages.len() - 1,
        false => trials.best(&curve, &whole),
    };
    let trial = curve.get(stage).or(curve.last());
    let arity = examples.tuples().arity();
    let rules = whole.stage(stage).rules.iter();
    let queries = rules.map(|card| {
        card.iter()
            .map(|rule| rule.rarer_side(sample.len(), whole.exact).query(arity))
            .collect()
    });
    let weighed = weigh(
        db,
        examples,
        queries.collect(),
        trial.map_or(1.0, |t| t.trust),
    )?;
    tracing::debug!("weighed the features");
    Ok(Fit {
        validation: trial.map(|trial| trials.validation(trial, &indices)),
        curve: curve.into_iter().map(|trial| trial.score).collect(),
        stopped,
        ..weighed
    })
}

/// The search on all the examples, and those that each held out a fold.
fn searches(
    db: &Database,
    sample: &Examples,
    options: &Options,
    budget: &Budget,
    turn: (usize, usize),
) -> (Outcome, Vec<(BitSet, Outcome)>) {
    let (classes, all) = (class_rows(sample), BitSet::full(sample.len()));
    let mut held_out = inner_folds(sample, options.seed);
    let rules = || {
        let class = Some(&classes[0]).filter(|_| classes.len() == 1 && options.max_features > 0)?;
        let conjunctive = Options {
            kinds: Kinds::Exists,
            ..options.clone()
        };
        let space = Space::new(db, sample.tuples(), &conjunctive, budget);
        let run = |train: &BitSet| {
            search::search_rules(&space, class, train, options.max_features, budget)
        };
        let whole = Some(run(&all)).filter(|whole| whole.exact)?;
        let folds = inner_folds(sample, options.seed).into_par_iter();
        Some((
            whole,
            folds
                .map(|fold| (fold.clone(), run(&fold.complement())))
                .collect(),
        ))
    };
    // Facts are often clean, so rules are worth trying first.
    if let Some(found) = db.schema().is_facts().then(rules).flatten() {
        Progress::new(turn, 1).advance(1);
        return found;
    }

    let space = Space::new(db, sample.tuples(), options, budget);
    held_out.insert(0, BitSet::empty(sample.len()));
    let schedule = search::schedule(options.max_features);
    let progress = Progress::new(turn, schedule.len() * held_out.len());
    let run = |held_out: BitSet| {
        let train = held_out.clone().complement();
        let found = search::search(&space, &classes, &train, &schedule, (budget, &progress));
        (held_out, found)
    };
    let mut folds: Vec<_> = held_out.into_par_iter().with_max_len(1).map(run).collect();
    let whole = folds.remove(0).1;
    let shorter = |(rules, _): &(Outcome, _)| rules.atoms() <= 2 * whole.atoms();
    let clean = (whole.exact && !db.schema().is_facts())
        .then(rules)
        .flatten();
    clean.filter(shorter).unwrap_or((whole, folds))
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

/// The rows of each class that gets a scorecard.
fn class_rows(examples: &Examples) -> Vec<BitSet> {
    let classes = examples.classes().len() as u32;
    let rows = |class| BitSet::from_fn(examples.len(), |i| examples.labels()[i] == class);
    (u32::from(classes == 2)..classes).map(rows).collect()
}

fn inner_folds(sample: &Examples, seed: u64) -> Vec<BitSet> {
    if sample.len() < 2 * INNER_FOLDS {
        return Vec::new();
    }
    let fold_of = folds::stratified(sample, INNER_FOLDS, seed);
    // An odd number, so that with the final search they share two or four cores evenly.
    let needed = (HELD_OUT * INNER_FOLDS)
        .div_ceil(sample.len())
        .min(MOST_TRIALS)
        | 1;
    let fold = |fold| BitSet::from_fn(sample.len(), |i| fold_of[i] == fold);
    (0..needed as u32).map(fold).collect()
}

/// Evaluates the queries as prediction will, and gives them their points.
fn weigh(
    db: &Database,
    examples: &Examples,
    queries: Vec<Vec<Query>>,
    trust: f64,
) -> Result<Fit, Error> {
    let truth = |card: &Vec<Query>| -> Result<Vec<BitSet>, Error> {
        card.par_iter()
            .map(|query| query.evaluate(db, examples.tuples()))
            .collect()
    };
    let truths = queries
        .par_iter()
        .map(truth)
        .collect::<Result<Vec<_>, _>>()?;
    tracing::debug!("evaluated the features");
    let features: Vec<&[BitSet]> = truths.iter().map(Vec::as_slice).collect();
    let points = points::assign(&class_rows(examples), &features, trust);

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
