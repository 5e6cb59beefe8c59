//! One card: search, then weigh the chosen features on all its examples.

use rayon::prelude::*;
use relsep_core::{
    BitSet, Budget, Classifier, Database, Error, Examples, Feature, LinearClassifier, Query, Time,
};

use crate::column::Rule;
use crate::learn::{Effort, Learner};
use crate::search::Targets;
use crate::validate::folds;
use crate::{Fit, Options, points};

/// The most classes.
const MAX_CLASSES: usize = 200;

/// A feature gives a class away if it alone errs on no more examples than this share of that class.
const GIVEAWAY: f64 = 0.15;

/// A smaller class is matched by chance.
const FEWEST: usize = 5;

/// A fit without its validation.
pub(crate) fn learn(
    db: &Database,
    examples: &Examples,
    options: &Options,
    budget: &Budget,
    effort: Effort,
) -> Result<Fit, Error> {
    check(db, examples)?;
    let sample = examples.select(&folds::sample(examples, options.seed));
    let mut learnt = Learner::new(db, &sample, options, budget, effort).learn();
    let stopped = budget.check().err();
    if stopped.is_some() {
        learnt.curve.clear();
    }
    let _step = tracing::debug_span!("points").entered();
    // Past the sample there are examples enough to weigh the features by their true labels.
    if sample.len() < examples.len() {
        learnt.targets.clear();
    }
    let whole = sample.len() == examples.len();
    let labelled = if whole { &sample } else { examples };
    let feature = |rule: &Rule| {
        let rule = rule.rarer_side(sample.len(), learnt.exact);
        let query = rule.query(examples.tuples().arity());
        // The search rounds numbers, so prediction has the last word on rows near a threshold.
        // Under cutoffs it may also see a little less than there is to see.
        let rows = match whole && rule.is_discrete() && !db.schema().is_timed() {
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
    let weighed = weigh(labelled, cards, &learnt.targets, learnt.trust)?;
    Ok(Fit {
        curve: learnt.curve.into_iter().map(|trial| trial.score).collect(),
        stopped,
        ..weighed
    })
}

pub(crate) fn check(db: &Database, examples: &Examples) -> Result<(), Error> {
    db.check(examples.tuples())?;
    let (labels, classes) = (examples.labels(), examples.classes());
    let fault = match labels.first() {
        None => "there is no labelled example".into(),
        Some(&first) if labels.iter().all(|&label| label == first) => {
            let class = &classes[first as usize];
            format!("every example is labelled {class:?}, so there is nothing to learn")
        }
        _ if db.schema().clock.is_some() && db.cutoffs(examples.tuples()).contains(&Time::MIN) => {
            "each example needs a cutoff".into()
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
    let classes = folds::classes(examples);
    let points = points::assign(&classes, &features, targets, trust);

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
        giveaways: (0..kept.len())
            .filter(|&at| classes.iter().any(|class| gives_away(&kept[at], class)))
            .collect(),
        classifier,
        validation: None,
        curve: Vec::new(),
        stopped: None,
    })
}

/// Whether `rows`, or all the others, are nearly the rows of `class`, however rare that is.
fn gives_away(rows: &BitSet, class: &BitSet) -> bool {
    let (len, size) = (class.universe(), class.count());
    let differing = rows.count() + size - 2 * rows.count_common(class);
    let rarer = size.min(len - size);
    rarer >= FEWEST && differing.min(len - differing) as f64 <= GIVEAWAY * rarer as f64
}
