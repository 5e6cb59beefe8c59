//! One card: prepare, search, size, points.

use rayon::prelude::*;
use relsep_core::{BitSet, Budget, Database, Error, Examples, Time};

use crate::exact::{Exact, Found};
use crate::given::{self, Given, Measured};
use crate::limits::Limits;
use crate::objective::Objective;
use crate::points::{Card, Points};
use crate::progress::{Part, Stretch};
use crate::search::{Line, Outcome, Search};
use crate::space::Space;
use crate::validate::folds;
use crate::validate::reuse::Reuse;
use crate::validate::size::Trials;
use crate::{Fit, Options, Threshold, groups};

/// The most classes.
const MAX_CLASSES: usize = 200;

/// How much a fit matters.
#[derive(Clone, Copy)]
pub(crate) enum Effort {
    /// It is the user's, and has its figure too if its own searches can give that.
    Validated,
    /// It is that part of a cross-validation.
    Full(Part),
    /// It only gives a figure, so a sample will do for its points too, and two inner searches unless
    /// there are few groups.
    Light,
    /// The same for a fit that has found no exact rules on facts, which is then not tried for.
    Inexact,
}

impl Effort {
    fn part(self) -> Option<Part> {
        match self {
            Self::Validated => Some(Part::SEARCH),
            Self::Full(part) => Some(part),
            Self::Light | Self::Inexact => None,
        }
    }

    fn progress(self, steps: usize) -> Stretch {
        (self.part()).map_or_else(Stretch::silent, |part| Stretch::new(part, steps))
    }
}

/// What the steps of one fit share.
struct Fitting<'a> {
    points: Points<'a>,
    budget: &'a Budget,
    effort: Effort,
    /// The examples that the search sees, and their labels.
    sample: &'a Examples,
    objective: &'a Objective,
    /// What a nat of description costs: one of loss, for each example that counts as one.
    price: f64,
    /// The lines that the user has given.
    measured: &'a [Vec<Measured>],
}

/// A fit, which lacks a validation unless the `effort` asks for one that comes free.
pub(crate) fn learn(
    db: &Database,
    all: &Examples,
    options: &Options,
    budget: &Budget,
    given: &Given,
    effort: Effort,
) -> Result<Fit, Error> {
    check(db, all)?;
    options.threshold.map(Threshold::checked).transpose()?;
    let limits = Limits::new(db.schema(), all.tuples().arity(), options)?;
    let limits = &limits.barring(given.barred());
    // A sample of them all then has their order, and no sum depends on the order that they came in.
    let order = match effort.part() {
        Some(_) => folds::by_key(all),
        None => folds::sample(all, options.seed),
    };
    let examples = &all.select(&order);
    let sampled = folds::sample(examples, options.seed);
    let sample = &examples.select(&sampled);
    let objective = &Objective::new(sample);
    let bare = objective.bare(&BitSet::full(sample.len()));
    let price = groups::redundancy(sample.groups(), &bare);
    let measured = &given.on(db, examples, limits, price)?;
    let points = Points {
        db,
        examples,
        options,
        limits,
        train: None,
    };
    let fitting = Fitting {
        points,
        budget,
        effort,
        sample,
        objective,
        price,
        measured,
    };
    let revision = &given.revision;
    if !revision.fill {
        return fitting.of_lines(vec![Vec::new(); measured.len()], revision.shrinkage);
    }

    let exact =
        Exact::new(points, sample, objective, price, budget).filter(|_| measured.is_empty());
    // Facts are often clean, so rules are worth trying first.
    if let Some(exact) = &exact
        && db.schema().is_facts()
        && !matches!(effort, Effort::Inexact)
        && let Some(found) = exact.on_facts()?
    {
        effort.progress(1).advance(1, budget);
        return match found {
            Found::Rules(card) => Ok(fitting.finished(card)),
            Found::Lines(lines) => fitting.of_lines(lines, 1.0),
        };
    }

    let search = Search {
        space: &Space::new(db, sample.tuples(), options, budget),
        objective,
        limits,
        kept: &given::kept(db, measured, &sampled)?,
        price,
        budget,
    };
    let reuse = (matches!(effort, Effort::Validated) && measured.is_empty())
        .then(|| Reuse::new(db, all, sampled.iter().map(|&at| order[at]).collect()))
        .flatten();
    let (trials, latest) = fitting.trials(&search, reuse.as_ref().and_then(Reuse::unseen));
    let whole = fitting.whole(&search, &trials);
    if let Some((whole, exact)) = whole.as_ref().filter(|it| it.exact).zip(exact)
        && !db.schema().is_facts()
        && let Some(card) = exact.in_place_of(&whole.stage(usize::MAX).lines[0])?
    {
        return Ok(fitting.finished(card));
    }

    let curve = trials.curve();
    let mut fit = match whole {
        Some(whole) => fitting.of_lines(whole.stage(usize::MAX).lines.clone(), 1.0)?,
        None => {
            let size = trials.size(&curve, price);
            let card = || {
                let sizing = tracing::debug_span!("size").entered();
                let (lines, shrinkage) = trials.lines(&search, &curve, size);
                sizing.exit();
                match measured.iter().any(|card| !card.is_empty()) {
                    true => fitting.of_lines(lines, revision.shrinkage),
                    false => fitting.of_lines(lines, shrinkage),
                }
            };
            let figure = || match reuse.filter(|_| size.is_beyond_doubt && budget.check().is_ok()) {
                Some(reuse) => {
                    let searches = if latest.is_empty() {
                        &trials.folds
                    } else {
                        &latest
                    };
                    reuse.validation(
                        Points {
                            examples: sample,
                            ..points
                        },
                        objective,
                        searches,
                    )
                }
                None => Ok(None),
            };
            let (fit, validation) = rayon::join(card, figure);
            let fit = fit?;
            Fit {
                validation: validation?.filter(|_| fit.stopped.is_none()),
                ..fit
            }
        }
    };
    if fit.stopped.is_none() && measured.is_empty() {
        fit.curve = curve.into_iter().map(|trial| trial.score).collect();
    }
    Ok(fit)
}

impl<'a> Fitting<'a> {
    /// The inner searches; and apart from them one that is blind to the `unseen` examples, if any.
    fn trials(
        &self,
        search: &Search,
        unseen: Option<BitSet>,
    ) -> (Trials<'a>, Vec<(BitSet, Outcome)>) {
        let _step = tracing::debug_span!("search").entered();
        let (sample, budget) = (self.sample, self.budget);
        let cutoffs = self.points.db.cutoffs(sample.tuples());
        let mut held_out = folds::inner(sample, &cutoffs, self.points.options.seed);
        let all = held_out.len().max(1);
        if self.effort.part().is_none() && folds::few_groups(sample).is_none() {
            held_out.truncate(2);
        }
        let inner = held_out.len();
        held_out.extend(unseen.filter(|_| inner > 0));
        let progress = (self.effort).progress(search.schedule().len() * held_out.len());
        let run = |held_out: BitSet| {
            let train = held_out.clone().complement();
            // Not even this comes from the labels that it is tested on.
            let price = groups::redundancy(sample.groups(), &self.objective.bare(&train));
            (held_out, Search { price, ..*search }.run(&train, &progress))
        };
        let mut folds: Vec<_> = held_out.into_par_iter().with_max_len(1).map(run).collect();
        let latest = folds.split_off(inner);
        // Searches that were stopped when they had hardly begun would only dilute the others.
        let longest = folds.iter().map(|fold| fold.1.stages.len()).max();
        folds.retain(|fold| budget.check().is_ok() || Some(2 * fold.1.stages.len()) > longest);
        let trials = Trials {
            examples: sample,
            objective: self.objective,
            folds,
            share: inner as f64 / all as f64,
        };
        (trials, latest)
    }

    /// The search on all examples, if they are too few for `trials` or if it makes no error. Clean
    /// labels need no smoothing, and every example then helps to pin the rule down.
    fn whole(&self, search: &Search, trials: &Trials) -> Option<Outcome> {
        let everyone = BitSet::full(self.sample.len());
        if trials.folds.is_empty() {
            return Some(search.run(&everyone, &self.effort.progress(search.schedule().len())));
        }
        let is_exact = |fold: usize| {
            trials.folds[fold].1.exact
                && (self.sample.groups().is_none() || trials.carries_over(fold))
        };
        (self.budget.check().is_ok() && (0..trials.folds.len()).any(is_exact))
            .then(|| search.run(&everyone, &Stretch::silent()))
            .filter(|whole| whole.exact)
    }

    /// The card of the kept lines and then the new ones, on all examples.
    fn of_lines(&self, mut lines: Vec<Vec<Line>>, shrinkage: f64) -> Result<Fit, Error> {
        let _step = tracing::debug_span!("points").entered();
        let Points { db, examples, .. } = self.points;
        let kept = given::kept(db, self.measured, &Vec::from_iter(0..examples.len()))?;
        for (lines, kept) in lines.iter_mut().zip(kept) {
            lines.retain(|line| !line.is_kept());
            lines.splice(0..0, kept);
        }
        let objective = Objective::new(examples);
        let card = (self.points).of_lines(&lines, &objective, self.price, shrinkage)?;
        Ok(Fit {
            shrinkage,
            ..self.finished(card)
        })
    }

    fn finished(&self, card: Card) -> Fit {
        Fit {
            stopped: self.budget.check().err(),
            ..Fit::new(card, self.points.examples)
        }
    }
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
