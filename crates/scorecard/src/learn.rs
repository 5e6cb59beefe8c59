//! From examples to features: several searches that each hold out a fold, and their consensus.

use rayon::prelude::*;
use relsep_core::{BitSet, Budget, Database, Examples};

use crate::progress::Progress;
use crate::rule::Rule;
use crate::search::{self, Consensus, Outcome, Targets};
use crate::size::{Trial, Trials};
use crate::space::Space;
use crate::{Kinds, Options, folds};

/// The most features that count as a few strong ones.
const FEW: usize = 10;

/// The chosen features, and the evidence for their number.
pub(crate) struct Learnt<'a> {
    /// The features of each scorecard.
    pub(crate) rules: Vec<Vec<Rule>>,
    /// For each scorecard, the labels that its features were chosen for; empty for the true ones.
    pub(crate) targets: Vec<Targets>,
    /// The factor on the log-odds that calibrates them.
    pub(crate) trust: f64,
    /// Whether the features are short and make no training error.
    pub(crate) exact: bool,
    pub(crate) trials: Trials<'a>,
    pub(crate) curve: Vec<Trial>,
    /// The chosen size, as an index into the curve.
    pub(crate) stage: usize,
}

pub(crate) struct Learner<'a> {
    db: &'a Database,
    examples: &'a Examples,
    options: &'a Options,
    budget: &'a Budget,
    /// The rows of each class that gets a scorecard.
    classes: Vec<BitSet>,
    /// The rows that each inner search holds out.
    held_out: Vec<BitSet>,
}

impl<'a> Learner<'a> {
    pub(crate) fn new(
        db: &'a Database,
        examples: &'a Examples,
        options: &'a Options,
        budget: &'a Budget,
    ) -> Self {
        Self {
            db,
            examples,
            options,
            budget,
            classes: folds::classes(examples),
            held_out: folds::inner(examples, options),
        }
    }

    /// This is fit number `turn.0` of `turn.1` in a run, as progress is reported.
    pub(crate) fn learn(&self, turn: (usize, usize)) -> Learnt<'a> {
        let (options, budget) = (self.options, self.budget);
        // Facts are often clean, so rules are worth trying first.
        let facts = self.db.schema().is_facts();
        if let Some(rules) = facts.then(|| self.rules(usize::MAX)).flatten() {
            Progress::new(turn, 1).advance(1);
            return rules;
        }
        let space = Space::new(self.db, self.examples.tuples(), options, budget);
        let (classes, held_out) = (&self.classes, &self.held_out);
        let schedule = search::schedule(options.max_features);
        let search = |train: &BitSet, progress: &Progress| {
            search::search(&space, classes, train, &schedule, (budget, progress))
        };
        let progress = Progress::new(turn, schedule.len() * held_out.len().max(1));
        let mut trials = self.trials(|train| search(train, &progress));
        tracing::debug!(searches = held_out.len(), "searched");

        // Clean labels need no smoothing, and every example then helps to pin the rule down.
        let clean = budget.check().is_ok() && trials.folds.iter().any(|fold| fold.1.exact);
        if held_out.is_empty() || clean {
            let silent = Progress::silent();
            let progress = if held_out.is_empty() {
                &progress
            } else {
                &silent
            };
            let whole = search(&BitSet::full(self.examples.len()), progress);
            if whole.exact || held_out.is_empty() {
                let rules = (whole.exact && !facts).then(|| self.rules(2 * whole.atoms()));
                return rules
                    .flatten()
                    .unwrap_or_else(|| Learnt::of(&whole, trials));
            }
        }
        if budget.check().is_err() {
            // Searches that had hardly begun would only dilute the others.
            let longest = trials
                .folds
                .iter()
                .fold(0, |most, fold| fold.1.stages.len().max(most));
            trials
                .folds
                .retain(|fold| 2 * fold.1.stages.len() > longest);
        }
        let curve = trials.curve();
        let (stage, widest) = trials.size(&curve);
        let most = curve[widest].score.features;
        let consensus = Consensus {
            searches: trials.folds.iter().map(|fold| &fold.1).collect(),
            classes,
            max_atoms: space.max_atoms,
        };
        let (strict, smooth) =
            rayon::join(|| consensus.strict(most), || consensus.smooth(widest, most));
        let is_short = strict.rules.iter().all(|card| card.len() <= FEW);
        let (choice, trust) =
            match is_short && (strict.fits(classes) || trials.is_beaten(&curve, &strict)) {
                true => (strict, 1.0),
                false => (smooth, curve[stage].trust),
            };
        Learnt {
            rules: choice.rules,
            targets: choice.targets,
            trust,
            exact: false,
            trials,
            curve,
            stage,
        }
    }

    /// Conjunctive rules of at most `atoms` atoms in all that accept just the positives, if found.
    fn rules(&self, atoms: usize) -> Option<Learnt<'a>> {
        let (most, budget) = (self.options.max_features, self.budget);
        let [class] = &self.classes[..] else {
            return None;
        };
        let conjunctive = Options {
            kinds: Kinds::Exists,
            ..self.options.clone()
        };
        let space = Space::new(self.db, self.examples.tuples(), &conjunctive, budget);
        let search = |train: &BitSet| search::search_rules(&space, class, train, most, budget);
        let whole = search(&BitSet::full(class.universe()));
        (whole.exact && whole.atoms() <= atoms).then(|| Learnt::of(&whole, self.trials(search)))
    }

    fn trials(&self, search: impl Fn(&BitSet) -> Outcome + Sync) -> Trials<'a> {
        let run = |held_out: &BitSet| (held_out.clone(), search(&held_out.clone().complement()));
        Trials {
            examples: self.examples,
            folds: self.held_out.par_iter().with_max_len(1).map(run).collect(),
        }
    }
}

impl<'a> Learnt<'a> {
    /// The last stage of a search on all examples.
    fn of(whole: &Outcome, trials: Trials<'a>) -> Self {
        let curve = trials.curve();
        Self {
            rules: whole.last().rules.clone(),
            targets: Vec::new(),
            trust: curve.last().map_or(1.0, |trial| trial.trust),
            exact: whole.exact,
            stage: curve.len().saturating_sub(1),
            trials,
            curve,
        }
    }
}
