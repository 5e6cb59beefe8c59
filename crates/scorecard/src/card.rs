//! One card: prepare, search, size, points.

use rayon::prelude::*;
use relsep_core::{BitSet, Budget, Database, Error, Examples, Query, Time};

use crate::column::Rule;
use crate::given::{self, Given};
use crate::limits::Limits;
use crate::objective::Objective;
use crate::points::{Card, Points};
use crate::progress::Stretch;
use crate::search::{self, Line, Outcome, Search};
use crate::space::Space;
use crate::tuning::FEW;
use crate::validate::folds;
use crate::validate::size::Trials;
use crate::{Fit, Kinds, Options, Threshold, groups, rules};

/// The most classes.
const MAX_CLASSES: usize = 200;

/// The most atoms of a card with counts that takes the place of exact rules.
const COUNT_ATOMS: usize = 2;

/// The work after which the search for exact rules gives way to that for a scorecard.
const RULE_STEPS: u64 = 1 << 32;

/// How much a fit matters.
#[derive(Clone, Copy)]
pub(crate) enum Effort {
    /// It is this one, from 0, of so many fits whose progress is reported.
    Full(usize, usize),
    /// It only gives a figure, so a sample will do for its points too, and two inner searches unless
    /// there are few groups.
    Light,
    /// The same for a fit that has found no exact rules on facts, which is then not tried for.
    Inexact,
}

/// A fit without its validation.
pub(crate) fn learn(
    db: &Database,
    examples: &Examples,
    options: &Options,
    budget: &Budget,
    given: &Given,
    effort: Effort,
) -> Result<Fit, Error> {
    check(db, examples)?;
    let (revision, threshold) = (
        &given.revision,
        options.threshold.map(Threshold::checked).transpose()?,
    );
    let limits = Limits::new(db.schema(), examples.tuples().arity(), options)?;
    let limits = &limits.barring(given.barred());
    // A sample of them all then has their order, and no sum depends on the order that they came in.
    let order = match effort {
        Effort::Full(..) => folds::by_key(examples),
        Effort::Light | Effort::Inexact => folds::sample(examples, options.seed),
    };
    let examples = &examples.select(&order);
    let sampled = folds::sample(examples, options.seed);
    let sample = &examples.select(&sampled);
    let cutoffs = &db.cutoffs(sample.tuples());
    let (objective, everyone) = (&Objective::new(sample), BitSet::full(sample.len()));
    let points = Points {
        db,
        examples,
        options,
        limits,
    };
    let progress = |steps| match effort {
        Effort::Full(turn, turns) => Stretch::new((turn, turns), steps),
        Effort::Light | Effort::Inexact => Stretch::silent(),
    };
    let finished = |card: Card, curve, shrinkage| {
        let card = match threshold {
            Some(threshold) => card.with_threshold(threshold, examples)?,
            None => card,
        };
        Ok(Fit {
            curve,
            shrinkage,
            stopped: budget.check().err(),
            ..Fit::new(card.classifier, &card.rows, examples)
        })
    };
    // A nat of description costs one of loss, for each example that counts as one.
    let price = groups::redundancy(sample.groups(), &objective.bare(&everyone));
    let measured = given.on(db, examples, limits, price)?;
    // The kept lines on all examples, and then the new ones.
    let of_lines = |mut lines: Vec<Vec<Line>>, curve, shrinkage| {
        let _step = tracing::debug_span!("points").entered();
        for (lines, kept) in lines.iter_mut().zip(given::kept(
            db,
            &measured,
            &Vec::from_iter(0..examples.len()),
        )?) {
            lines.retain(|line| !line.is_kept());
            lines.splice(0..0, kept);
        }
        finished(
            points.of_lines(&lines, &Objective::new(examples), price, shrinkage)?,
            curve,
            shrinkage,
        )
    };
    if !revision.fill {
        return of_lines(
            vec![Vec::new(); measured.len()],
            Vec::new(),
            revision.shrinkage,
        );
    }
    let bare_loss = objective.bare(&everyone)[0].loss;
    let steers = !(options.increasing.is_empty() && options.decreasing.is_empty());
    let takes_rules = objective.classes.len() == 1 && measured.is_empty() && !steers;
    // Conjunctive rules of at most so many atoms in all that accept just the positives.
    let rules = |atoms: usize| {
        let options = options.for_rules(db.schema().is_facts());
        let space = Space::new(db, sample.tuples(), &options, budget);
        let limits = (options.max_lines.unwrap_or(0), bare_loss / 3.0);
        let found = search::cover(&space, &objective.classes[0], limits, budget);
        let short = found.filter(|rules| rules.iter().map(Rule::atoms).sum::<usize>() <= atoms);
        let query = |rule: &Rule| rule.query(examples.tuples().arity());
        short.map_or(Ok(None), |rules| {
            points.of_rules(rules.iter().map(query).collect())
        })
    };
    // Facts are often clean, so rules are worth trying first. Where those that are grown from
    // literals are long for so few labels, the columns of the space may make shorter ones.
    if takes_rules && db.schema().is_facts() && !matches!(effort, Effort::Inexact) {
        let grow = |share: &Budget| rules::learn(db, examples, options, bare_loss, share);
        let grown = options
            .grows_rules
            .then(|| budget.attempt(RULE_STEPS, grow).ok())
            .flatten()
            .flatten()
            .flatten();
        let atoms = (grown.as_ref()).map_or(usize::MAX, |all| all.iter().map(Query::size).sum());
        let is_doubtful = atoms as f64 > bare_loss / 6.0 && budget.check().is_ok();
        let shorter = is_doubtful
            .then(|| rules(atoms.saturating_sub(1)))
            .transpose()?
            .flatten();
        let card = match (shorter, grown) {
            (None, Some(grown)) => points.of_rules(grown)?,
            (card, _) => card,
        };
        // A short count can say in one line what takes many rules.
        let features = card.iter().flat_map(|card| card.classifier.features());
        let sizes = Vec::from_iter(features.map(|feature| feature.query.size()));
        let is_long = sizes.len() > 1 && sizes.iter().sum::<usize>() > 4 * COUNT_ATOMS;
        if is_long && options.kinds != Kinds::Exists && budget.check().is_ok() {
            let short = Options {
                max_atoms: Some(options.atoms().min(COUNT_ATOMS)),
                ..options.clone()
            };
            let space = &Space::new(db, sample.tuples(), &short, budget);
            let search = Search {
                space,
                objective,
                limits,
                kept: &[],
                price,
                budget,
            };
            let whole = search.run(&everyone, &Stretch::silent());
            let lines = &whole.stage(usize::MAX).lines;
            if whole.exact && lines[0].iter().map(Line::atoms).sum::<usize>() <= COUNT_ATOMS {
                progress(1).advance(1, budget);
                return of_lines(lines.clone(), Vec::new(), 1.0);
            }
        }
        if let Some(card) = card {
            progress(1).advance(1, budget);
            return finished(card, Vec::new(), 1.0);
        }
    }

    let space = &Space::new(db, sample.tuples(), options, budget);
    let search = Search {
        space,
        objective,
        limits,
        kept: &given::kept(db, &measured, &sampled)?,
        price,
        budget,
    };

    let searching = tracing::debug_span!("search").entered();
    let mut held_out = folds::inner(sample, cutoffs, options.seed);
    let all = held_out.len().max(1);
    if !matches!(effort, Effort::Full(..)) && !folds::has_few_groups(sample) {
        held_out.truncate(2);
    }
    let progress = progress(search.schedule().len() * held_out.len().max(1));
    let run = |held_out: &BitSet| {
        (
            held_out.clone(),
            search.run(&held_out.clone().complement(), &progress),
        )
    };
    let folds = held_out.par_iter().with_max_len(1).map(run).collect();
    let mut trials = Trials {
        examples: sample,
        objective,
        folds,
        share: held_out.len() as f64 / all as f64,
    };
    // Clean labels need no smoothing, and every example then helps to pin the rule down.
    let is_exact = |fold: usize| {
        trials.folds[fold].1.exact && (sample.groups().is_none() || trials.carries_over(fold))
    };
    let whole = match held_out.is_empty() {
        true => Some(search.run(&everyone, &progress)),
        false => (budget.check().is_ok() && (0..held_out.len()).any(is_exact))
            .then(|| search.run(&everyone, &Stretch::silent()))
            .filter(|whole| whole.exact),
    };
    if let Some(whole) = whole
        .as_ref()
        .filter(|whole| whole.exact && takes_rules && !db.schema().is_facts())
        && let Some(card) = rules(
            2 * whole.stage(usize::MAX).lines[0]
                .iter()
                .map(Line::atoms)
                .sum::<usize>(),
        )?
    {
        return finished(card, Vec::new(), 1.0);
    }
    searching.exit();

    let sizing = tracing::debug_span!("size").entered();
    // Searches that were stopped when they had hardly begun would only dilute the others.
    let longest = trials.folds.iter().map(|fold| fold.1.stages.len()).max();
    (trials.folds).retain(|fold| budget.check().is_ok() || Some(2 * fold.1.stages.len()) > longest);
    let curve = trials.curve();
    let (lines, shrinkage) = match whole {
        Some(whole) => (whole.stage(usize::MAX).lines.clone(), 1.0),
        None => {
            let (best, widest) = trials.size(&curve, price);
            let searches: Vec<&Outcome> = trials.folds.iter().map(|fold| &fold.1).collect();
            let most = curve[widest].score.features;
            let surest = search.surest(&searches, most);
            let is_short = surest.iter().all(|card| {
                card.lines.iter().filter(|line| !line.is_kept()).count() as f64 <= FEW * most as f64
            });
            let (cards, shrinkage) =
                match is_short && widest > 0 && trials.add_nothing(&surest, widest, &curve[best]) {
                    true => (surest, curve[best].shrinkage.max(1.0)),
                    false => (
                        search.distil(&searches, widest, most),
                        curve[best].shrinkage,
                    ),
                };
            (
                cards.into_iter().map(|card| card.lines).collect(),
                shrinkage,
            )
        }
    };
    let curve = curve
        .into_iter()
        .map(|trial| trial.score)
        .filter(|_| budget.check().is_ok() && measured.is_empty())
        .collect();
    sizing.exit();
    let has_kept = measured.iter().any(|card| !card.is_empty());
    of_lines(
        lines,
        curve,
        if has_kept {
            revision.shrinkage
        } else {
            shrinkage
        },
    )
}

pub(crate) fn check(db: &Database, examples: &Examples) -> Result<(), Error> {
    db.check(examples.tuples())?;
    let (labels, classes) = (examples.labels(), examples.classes());
    let fault = match (labels.first(), examples.amounts()) {
        (None, _) => "there is no labelled example".into(),
        (_, Some(amounts)) if !examples.varies() => {
            format!(
                "every example has the amount {}, so there is nothing to learn",
                amounts[0]
            )
        }
        (Some(&first), _) if !examples.varies() => {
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
