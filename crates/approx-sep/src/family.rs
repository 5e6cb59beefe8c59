//! Choosing features and weights from a listed family of sets.

use relsep_certificate::{Claim, Share};
use relsep_core::{BitSet, Budget, Stop};
use relsep_qbe::Selectable;

use crate::dimension::{Literals, cover, tolerate};
use crate::linear::{Balance, Classes, Fit, Rule, Target, weight};
use crate::progress::Progress;
use crate::{Goal, Reason};

/// The work for a step that only improves the classifier.
const SHARE: u64 = 1 << 27;

impl Progress<'_> {
    /// Finds the best classifier over `sets`. Only if they are all that the language selects, and so
    /// `is_complete`, does a failure raise a lower bound.
    pub(crate) fn choose_from(
        &mut self,
        sets: &Selectable,
        is_complete: bool,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let columns: Vec<&BitSet> = (0..sets.len()).map(|i| sets.set(i)).collect();
        let (positives, allowed) = (self.examples.positives(), self.question.errors);
        let classes = Classes::new(&columns, |i| sets.atoms(i), &positives, budget)?;
        let (goal, bound) = (self.question.goal, self.bound());
        let target = match (goal, bound) {
            (Goal::FewestErrors, None) => Target {
                most: self.errors(),
                enough: 0,
            },
            (Goal::FewestErrors, Some(_)) => Target::at(0),
            _ => Target::at(allowed),
        };
        let mut family = Family {
            progress: self,
            sets,
            columns: &columns,
            positives: &positives,
            is_complete,
        };
        let mut unbounded = |budget: &Budget| family.with_any_number(&classes, target, budget);
        // Under a bound on features this only gives a lower bound, so it gets a share of the work.
        let least = match bound {
            Some(_) => budget
                .attempt(4 * SHARE, unbounded)?
                .unwrap_or(classes.certain),
            None => unbounded(budget)?,
        };
        drop(classes);

        let progress = &family.progress;
        let is_hopeless = least > allowed && goal != Goal::FewestErrors;
        let may_improve = progress.errors() != least && progress.least_errors <= allowed;
        match bound {
            _ if is_hopeless || progress.is_settled() && !may_improve => Ok(()),
            Some(dimension) => {
                let literals = &Literals::new(&columns, &positives, budget)?;
                family.with_at_most(literals, dimension, least, budget)
            }
            None if goal == Goal::FewestFeatures => family.with_fewest(budget),
            None => Ok(()),
        }
    }
}

/// Spends a `share` of work on the fewest errors of each of the `cells`, whose language selects just
/// these `sets`. Each allows more features than the one before, and the last any number.
pub(crate) fn choose_for_each(
    cells: &mut [Progress<'_>],
    sets: &Selectable,
    share: u64,
    budget: &Budget,
) -> Result<(), Stop> {
    let columns: &[&BitSet] = &Vec::from_iter((0..sets.len()).map(|i| sets.set(i)));
    let Some((last, bounded)) = cells.split_last_mut() else {
        return Ok(());
    };
    let positives = &last.examples.positives();
    let family = |progress| Family {
        progress,
        sets,
        columns,
        positives,
        is_complete: true,
    };
    let mut any = family(last);
    if !any.progress.is_settled() {
        let classes = Classes::new(columns, |i| sets.atoms(i), positives, budget)?;
        let (most, enough) = (any.progress.errors(), any.progress.least_errors);
        budget.attempt(share, |budget| {
            any.with_any_number(&classes, Target { most, enough }, budget)
        })?;
    }
    if bounded.iter().all(Progress::is_settled) {
        return Ok(());
    }
    let listing = |budget: &Budget| Literals::new(columns, positives, budget);
    let Some(literals) = budget.attempt(share.saturating_mul(8), listing)? else {
        return Ok(());
    };
    let (least, mut known) = (any.progress.least_errors, vec![any.progress.best.clone()]);
    for (dimension, cell) in (1..).zip(bounded) {
        cell.least_errors = cell.least_errors.max(least);
        known.iter().for_each(|best| cell.take(best.clone()));
        let mut own = family(cell);
        if !own.progress.is_settled() {
            budget.attempt(share, |budget| {
                own.with_at_most(&literals, dimension, least, budget)
            })?;
        }
        known.push(own.progress.best.clone());
    }
    Ok(())
}

struct Family<'a, 'p> {
    progress: &'a mut Progress<'p>,
    sets: &'a Selectable,
    columns: &'a [&'a BitSet],
    positives: &'a BitSet,
    is_complete: bool,
}

impl Family<'_, '_> {
    fn offer(&mut self, rule: Option<Rule>, budget: &Budget) {
        let Some(rule) = rule else { return };
        let wrong = rule.wrong(|column| self.columns[column], self.positives);
        let (misclassified, dimension) = (Vec::from_iter(wrong.iter()), rule.weights.len());
        if self.progress.wants(misclassified.len(), dimension) {
            let mut weights: Vec<_> = rule
                .weights
                .iter()
                .map(|(column, points)| (*column, weight(points)))
                .collect();
            weights.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
            let separator = self.sets.classifier(
                self.progress.examples,
                &weights,
                weight(&rule.threshold),
                budget,
            );
            self.progress
                .offer(misclassified, dimension, Some(separator));
        }
    }

    /// Gives a lower bound on the errors over this family.
    fn with_any_number(
        &mut self,
        classes: &Classes,
        target: Target,
        budget: &Budget,
    ) -> Result<usize, Stop> {
        let mut fit = Fit::new(classes, target);
        let outcome = fit.run(budget);
        self.offer(fit.best.take().map(|(_, rule)| rule), budget);
        if self.is_complete {
            self.prove(classes, &fit);
        }
        outcome.map(|()| fit.lower)
    }

    /// Passes on the lower bound of `fit`, with its reason and evidence.
    fn prove(&mut self, classes: &Classes, fit: &Fit) {
        let shares = |core: &Balance| {
            let share = |(class, points): &(usize, _)| Share {
                example: classes.leader(*class),
                weight: weight(points),
            };
            core.iter().map(share).collect::<Vec<_>>()
        };
        let smallest = fit.cores.iter().min_by_key(|core| core.len());
        let reason = match (classes.clashes().next(), smallest) {
            (Some((positive, negative)), _) => Reason::Indistinguishable { positive, negative },
            (None, Some(core)) => Reason::Balanced(shares(core)),
            (None, None) => return,
        };
        let question = self.progress.question;
        let claim = || {
            // A verdict needs only a few pairs, which are quicker to check than whole classes.
            let (groups, sets, errors) =
                if question.goal != Goal::FewestErrors && classes.certain > question.errors {
                    let pairs = classes.clashes().take(question.errors + 1);
                    (
                        pairs.map(|(a, b)| vec![a, b]).collect(),
                        Vec::new(),
                        question.errors + 1,
                    )
                } else {
                    (
                        classes.groups(&fit.cores),
                        fit.cores.iter().map(shares).collect(),
                        fit.lower,
                    )
                };
            Some(Claim::Balanced {
                groups,
                sets,
                errors,
            })
        };
        self.progress.force(fit.lower, reason, claim);
    }

    /// Searches for at most `dimension` features that meet `target`, and says whether there are any.
    fn search(
        &mut self,
        literals: &Literals,
        dimension: usize,
        target: Target,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let mut best = None;
        let outcome = match target.most {
            0 => cover(literals, dimension, &mut best, budget),
            _ => tolerate(literals, dimension, target, &mut best, budget),
        };
        let is_found = best.is_some();
        self.offer(best, budget);
        if self.is_complete && outcome.is_ok() && !is_found {
            self.progress.exhaust(dimension, target.most + 1);
        }
        outcome.map(|()| is_found)
    }

    fn with_at_most(
        &mut self,
        literals: &Literals,
        dimension: usize,
        least: usize,
        budget: &Budget,
    ) -> Result<(), Stop> {
        let (allowed, least) = (
            self.progress.question.errors,
            least.max(self.progress.least_errors),
        );
        let better = |family: &Self, enough: usize| {
            let most = family
                .progress
                .errors()
                .checked_sub(1)
                .filter(|&most| most >= enough)?;
            Some(Target { most, enough })
        };
        let is_verdict = self.progress.question.goal == Goal::Verdict;
        // A short search first, so that the model is a good one however the long search ends.
        if let Some(target) = better(self, least).filter(|_| allowed > 0 || !is_verdict) {
            budget.attempt(SHARE, |budget| {
                self.search(literals, dimension, target, budget)
            })?;
        }
        if self.progress.is_settled() {
            return Ok(());
        } else if is_verdict {
            return self
                .search(literals, dimension, Target::at(allowed), budget)
                .map(drop);
        } else if least == 0 && self.search(literals, dimension, Target::at(0), budget)? {
            return Ok(());
        }
        if let Some(target) = better(self, least.max(1)) {
            self.search(literals, dimension, target, budget)?;
        }
        if self.is_complete {
            self.progress.exhaust(dimension, self.progress.errors());
        }
        Ok(())
    }

    fn with_fewest(&mut self, budget: &Budget) -> Result<(), Stop> {
        let literals = &Literals::new(self.columns, self.positives, budget)?;
        let allowed = self.progress.question.errors;
        let target = Target::at(allowed);
        // Short searches at each dimension find most classifiers, and leave the proofs for last.
        for share in [Some(SHARE), None] {
            let mut dimension = self.progress.least_dimension;
            let mut unfinished = 0;
            while (!self.progress.is_accurate() || dimension < self.progress.best.dimension)
                && unfinished < 8
            {
                let mut search = |budget: &Budget| self.search(literals, dimension, target, budget);
                match share {
                    Some(share) => {
                        unfinished += usize::from(budget.attempt(share, search)?.is_none())
                    }
                    None => search(budget).map(drop)?,
                }
                dimension += 1;
            }
        }
        Ok(())
    }
}
