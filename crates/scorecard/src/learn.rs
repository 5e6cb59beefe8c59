//! From examples to features: several searches that each hold out a fold, and their consensus.

use rayon::prelude::*;
use relsep_core::{BitSet, Budget, Database, Examples};

use crate::column::Rule;
use crate::progress::Stretch;
use crate::search::{self, Consensus, Outcome, Targets};
use crate::size::{Trial, Trials};
use crate::space::Space;
use crate::validate::folds;
use crate::{Kinds, Options, groups};

/// The most features that count as a few strong ones.
const FEW: usize = 10;

/// How much a fit matters.
#[derive(Clone, Copy)]
pub(crate) enum Effort {
    /// It is this one, from 0, of so many fits whose progress is reported.
    Full(usize, usize),
    /// It only gives a figure, so two inner searches will do, unless there are few groups.
    Light,
}

/// The chosen features, and the evidence for their number.
pub(crate) struct Learnt {
    /// The features of each scorecard.
    pub(crate) rules: Vec<Vec<Rule>>,
    /// For each scorecard, the labels that its features were chosen for; empty for the true ones.
    pub(crate) targets: Vec<Targets>,
    /// The factor on the log-odds that calibrates them.
    pub(crate) trust: f64,
    /// Whether the features are short and make no training error.
    pub(crate) exact: bool,
    pub(crate) curve: Vec<Trial>,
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
    redundancy: f64,
    effort: Effort,
}

impl<'a> Learner<'a> {
    pub(crate) fn new(
        db: &'a Database,
        examples: &'a Examples,
        options: &'a Options,
        budget: &'a Budget,
        effort: Effort,
    ) -> Self {
        let mut held_out = folds::inner(examples, &db.cutoffs(examples.tuples()), options);
        if matches!(effort, Effort::Light) && !folds::has_few_groups(examples) {
            held_out.truncate(2);
        }
        let classes = folds::classes(examples);
        Self {
            redundancy: groups::redundancy(examples.groups(), &classes),
            db,
            examples,
            options,
            budget,
            classes,
            held_out,
            effort,
        }
    }

    fn progress(&self, steps: usize) -> Stretch {
        match self.effort {
            Effort::Full(turn, turns) => Stretch::new((turn, turns), steps),
            Effort::Light => Stretch::silent(),
        }
    }

    pub(crate) fn learn(&self) -> Learnt {
        let (options, budget) = (self.options, self.budget);
        // Facts are often clean, so rules are worth trying first.
        let facts = self.db.schema().is_facts();
        if let Some(rules) = facts.then(|| self.rules(usize::MAX)).flatten() {
            self.progress(1).advance(1, budget);
            return rules;
        }
        let space = Space::new(self.db, self.examples.tuples(), options, budget);
        let _step = tracing::debug_span!("search", folds = self.held_out.len()).entered();
        let (classes, held_out) = (&self.classes, &self.held_out);
        let schedule = search::schedule(options.max_features);
        let search = |train: &BitSet, progress: &Stretch| {
            search::search(
                &space,
                classes,
                train,
                (&schedule, self.redundancy),
                (budget, progress),
            )
        };
        let progress = self.progress(schedule.len() * held_out.len().max(1));
        let mut trials = self.trials(|train| search(train, &progress));

        // Clean labels need no smoothing, and every example then helps to pin the rule down.
        let is_exact = |fold: usize| {
            trials.folds[fold].1.exact
                && (self.examples.groups().is_none() || trials.carries_over(fold))
        };
        let clean = budget.check().is_ok() && (0..trials.folds.len()).any(is_exact);
        if held_out.is_empty() || clean {
            let silent = Stretch::silent();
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
                    .unwrap_or_else(|| Learnt::of(&whole, trials.curve()));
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
            redundancy: self.redundancy,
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
            curve,
        }
    }

    /// Conjunctive rules of at most `atoms` atoms in all that accept just the positives, if found.
    fn rules(&self, atoms: usize) -> Option<Learnt> {
        let (most, budget) = (self.options.max_features, self.budget);
        let [class] = &self.classes[..] else {
            return None;
        };
        let conjunctive = Options {
            kinds: Kinds::Exists,
            ..self.options.clone()
        };
        let space = Space::new(self.db, self.examples.tuples(), &conjunctive, budget);
        let whole =
            search::search_rules(&space, class, &BitSet::full(class.universe()), most, budget);
        (whole.exact && whole.atoms() <= atoms).then(|| Learnt::of(&whole, Vec::new()))
    }

    fn trials(&self, search: impl Fn(&BitSet) -> Outcome + Sync) -> Trials<'a> {
        let run = |held_out: &BitSet| (held_out.clone(), search(&held_out.clone().complement()));
        Trials {
            examples: self.examples,
            redundancy: self.redundancy,
            folds: self.held_out.par_iter().with_max_len(1).map(run).collect(),
        }
    }
}

impl Learnt {
    /// The last stage of a search on all examples.
    fn of(whole: &Outcome, curve: Vec<Trial>) -> Self {
        Self {
            rules: whole.last().rules.clone(),
            targets: Vec::new(),
            trust: curve.last().map_or(1.0, |trial| trial.trust),
            exact: whole.exact,
            curve,
        }
    }
}
