//! Cards that make no training error: conjunctive rules with a point each, or one short count.

use relsep_core::{BitSet, Budget, Error, Examples, Query};

use crate::column::Rule;
use crate::objective::Objective;
use crate::points::{Card, Points};
use crate::progress::Stretch;
use crate::search::{self, Line, Search};
use crate::space::Space;
use crate::{Kinds, Options, rules};

/// The most atoms of a card with counts that takes the place of exact rules.
const COUNT_ATOMS: usize = 2;

/// The work after which the search for exact rules gives way to that for a scorecard.
const RULE_STEPS: u64 = 1 << 32;

pub(crate) struct Exact<'a> {
    points: Points<'a>,
    /// The examples that the search sees, and their labels.
    sample: &'a Examples,
    objective: &'a Objective,
    price: f64,
    budget: &'a Budget,
    /// The description length of the labels.
    bare_loss: f64,
}

pub(crate) enum Found {
    Rules(Card),
    Lines(Vec<Vec<Line>>),
}

impl<'a> Exact<'a> {
    /// There is none unless there are two classes, and no column has a direction.
    pub(crate) fn new(
        points: Points<'a>,
        sample: &'a Examples,
        objective: &'a Objective,
        price: f64,
        budget: &'a Budget,
    ) -> Option<Self> {
        let is_free = points.options.increasing.is_empty() && points.options.decreasing.is_empty();
        (objective.classes.len() == 1 && is_free).then(|| Self {
            points,
            sample,
            objective,
            price,
            budget,
            bare_loss: objective.bare(&BitSet::full(sample.len()))[0].loss,
        })
    }

    /// Rules that are not much longer than these `lines`.
    pub(crate) fn in_place_of(&self, lines: &[Line]) -> Result<Option<Card>, Error> {
        self.rules(2 * lines.iter().map(Line::atoms).sum::<usize>())
    }

    /// Rules that are grown from literals. Where those are long for so few labels, the columns of
    /// the space may make shorter ones.
    pub(crate) fn on_facts(&self) -> Result<Option<Found>, Error> {
        let (points, budget, bare_loss) = (self.points, self.budget, self.bare_loss);
        let Points { db, options, .. } = points;
        let grow = |share: &Budget| rules::learn(db, points.examples, options, bare_loss, share);
        let grown = options
            .grows_rules
            .then(|| budget.attempt(RULE_STEPS, grow).ok())
            .flatten()
            .flatten()
            .flatten();
        let atoms = (grown.as_ref()).map_or(usize::MAX, |all| all.iter().map(Query::size).sum());
        let is_doubtful = atoms as f64 > bare_loss / 6.0 && budget.check().is_ok();
        let shorter = is_doubtful.then(|| self.rules(atoms.saturating_sub(1)));
        let card = match (shorter.transpose()?.flatten(), grown) {
            (None, Some(grown)) => points.of_rules(grown)?,
            (card, _) => card,
        };
        let features = card.iter().flat_map(|card| card.classifier.features());
        let sizes = Vec::from_iter(features.map(|feature| feature.query.size()));
        let is_long = sizes.len() > 1 && sizes.iter().sum::<usize>() > 4 * COUNT_ATOMS;
        let may_count = is_long && options.kinds != Kinds::Exists && budget.check().is_ok();
        let count = may_count.then(|| self.count()).flatten();
        Ok(count.map(Found::Lines).or(card.map(Found::Rules)))
    }

    /// Conjunctive rules of at most so many `atoms` in all that accept just the positives.
    fn rules(&self, atoms: usize) -> Result<Option<Card>, Error> {
        let (db, tuples) = (self.points.db, self.sample.tuples());
        let options = self.points.options.for_rules(db.schema().is_facts());
        let space = Space::new(db, tuples, &options, self.budget);
        let limits = (options.max_lines.unwrap_or(0), self.bare_loss / 3.0);
        let found = search::cover(&space, &self.objective.classes[0], limits, self.budget);
        let short = found.filter(|rules| rules.iter().map(Rule::atoms).sum::<usize>() <= atoms);
        let query = |rule: &Rule| rule.query(tuples.arity());
        short.map_or(Ok(None), |rules| {
            self.points.of_rules(rules.iter().map(query).collect())
        })
    }

    /// A short count, which can say in one line what takes many rules.
    fn count(&self) -> Option<Vec<Vec<Line>>> {
        let Points { db, options, .. } = self.points;
        let short = Options {
            max_atoms: Some(options.atoms().min(COUNT_ATOMS)),
            ..options.clone()
        };
        let search = Search {
            space: &Space::new(db, self.sample.tuples(), &short, self.budget),
            objective: self.objective,
            limits: self.points.limits,
            kept: &[],
            price: self.price,
            budget: self.budget,
        };
        let whole = search.run(&BitSet::full(self.sample.len()), &Stretch::silent());
        let lines = &whole.stage(usize::MAX).lines;
        let is_short = lines[0].iter().map(Line::atoms).sum::<usize>() <= COUNT_ATOMS;
        (whole.exact && is_short).then(|| lines.clone())
    }
}
