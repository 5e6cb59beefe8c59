//! A short counting formula in place of a list of spheres, from the scorecard's feature search.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use relsep_core::{
    Atom, BitSet, Budget, Database, Element, Examples, LocalAccess, Query, Var, Verdict,
};
use relsep_logic::{Comparison, Definition, Formula};
use relsep_scorecard::{Kinds, fit};

use crate::explorer::Explorer;
use crate::hypothesis::{Saved, Test};
use crate::patch::patch;
use crate::{Error, Hypothesis, Learned, Unknown};

/// The most atoms in a formula that counts as short.
const MAX_ATOMS: usize = 48;

/// The most searches for features. Each is about the examples that are still mixed up.
const SEARCHES: usize = 6;

/// A feature or its negation, and the examples that it is true of.
#[derive(Clone)]
struct Literal {
    formula: Formula,
    truth: BitSet,
    reach: usize,
}

impl Learned {
    /// Replaces the hypothesis by a short formula with counting that makes no more errors on the
    /// `examples` that it was learned from. False if none is found, which proves nothing.
    ///
    /// The formula may use the parameters, and it too needs local access only.
    pub fn simplify(
        &mut self,
        access: &mut dyn LocalAccess,
        examples: &Examples,
        budget: &Budget,
    ) -> Result<bool, Error> {
        let Verdict::Yes(hypothesis) = &mut self.verdict else {
            return Ok(false);
        };
        let saved = &hypothesis.0;
        let parameters = hypothesis.find_parameters(access)?;
        let mut explorer = Explorer::new(access, &saved.symbols, saved.max_sphere, budget);
        let errors = self.misclassified.len();
        let found = search(saved, &mut explorer, &parameters, examples, errors);
        self.probes += explorer.probes;
        let Some((simple, misclassified)) = found? else {
            return Ok(false);
        };
        (*hypothesis, self.misclassified) = (simple, misclassified);
        Ok(true)
    }
}

/// A short hypothesis with its errors, which are at most `errors`.
fn search(
    saved: &Saved,
    explorer: &mut Explorer,
    parameters: &[Element],
    examples: &Examples,
    errors: usize,
) -> Result<Option<(Hypothesis, Vec<usize>)>, Error> {
    let budget = explorer.budget;
    // A parameter matters from distance 2r + 1, but what lies nearer usually does.
    let furthest = saved
        .radius
        .saturating_mul(2)
        .saturating_add(1)
        .saturating_mul(parameters.len());
    let mut radius = saved.radius;
    loop {
        let (db, tuples) = match patch(
            explorer,
            &saved.symbols,
            examples.tuples(),
            parameters,
            radius,
        ) {
            Err(Error::Unknown(Unknown::Hub { .. })) => return Ok(None),
            other => other?,
        };
        let examples = Examples::binary(tuples, |index| examples.labels()[index] == 1);
        let found = shortest(&db, &examples, errors, budget)?;
        match found {
            // The patch is cut off at its rim, so a formula that sees that far must be found again.
            Some((_, reach)) if reach > radius => radius = reach,
            None if radius < furthest.min(MAX_ATOMS) => radius += 1,
            None => return Ok(None),
            Some((formula, radius)) => {
                let head = Definition::variables('x', examples.tuples().arity());
                let definition = Definition::new(saved.classes.clone(), head, formula.clone());
                let predictions = definition.predict(&db, examples.tuples(), budget)?;
                let is_wrong =
                    |&at: &usize| predictions[at].class != examples.labels()[at] as usize;
                let misclassified = (0..examples.len()).filter(is_wrong).collect();
                let simple = saved.legend().restore(formula).map(|formula| Saved {
                    radius,
                    accepts: Test::Formula(formula),
                    ..saved.clone()
                });
                return Ok(simple.map(|simple| (Hypothesis(simple), misclassified)));
            }
        }
    }
}

/// A formula over the features that are found, and how far it looks.
fn shortest(
    db: &Database,
    examples: &Examples,
    errors: usize,
    budget: &Budget,
) -> Result<Option<(Formula, usize)>, Error> {
    /// The search ignores what holds of too few examples to be more than chance. Here every example
    /// counts, so a small set is repeated up to this size.
    const ENOUGH: usize = 200;
    let mut options = relsep_scorecard::Options::default();
    (options.kinds, options.max_features) = (Kinds::Count, 6);
    options.grows_rules = false;
    let head = Definition::variables('x', examples.tuples().arity());
    let mut literals: Vec<Literal> = Vec::new();
    for search in 0..=SEARCHES {
        let groups = groups(&literals, examples);
        let minority =
            |[negatives, positives]: &[Vec<usize>; 2]| negatives.len().min(positives.len());
        if groups.iter().map(minority).sum::<usize>() <= errors {
            let positives = groups
                .iter()
                .filter(|it| it[1].len() > it[0].len())
                .flatten()
                .flatten();
            let accepted = BitSet::from_members(examples.len(), positives.copied());
            let dual = disjunction(&literals, &accepted.clone().complement()).into_iter();
            let dual = dual
                .map(|term| Formula::any(term.iter().map(|&at| literals[at ^ 1].formula.clone())));
            let plain = disjunction(&literals, &accepted).into_iter();
            let plain =
                plain.map(|term| Formula::all(term.iter().map(|&at| literals[at].formula.clone())));
            let formula = [Formula::any(plain), Formula::all(dual)]
                .into_iter()
                .min_by_key(Formula::size);
            let reach = literals
                .iter()
                .map(|literal| literal.reach)
                .max()
                .unwrap_or(0);
            return Ok(formula
                .filter(|formula| formula.size() <= MAX_ATOMS)
                .zip(Some(reach)));
        }
        let Some(worst) = groups
            .iter()
            .max_by_key(|group| minority(group))
            .filter(|_| search < SEARCHES)
        else {
            break;
        };
        let size = worst
            .iter()
            .map(Vec::len)
            .max()
            .unwrap_or(0)
            .max(ENOUGH / 2);
        let repeated: Vec<_> = worst
            .iter()
            .flat_map(|side| side.repeat(size / side.len()))
            .collect();
        let fitted = fit(db, &examples.select(&repeated), &options, budget)?;
        budget.check()?;
        let known = literals.len();
        for query in fitted.classifier.features().map(|feature| &feature.query) {
            if let Some((formula, reach)) = Formula::of_query(query, &head).zip(reach(query)) {
                let truth = query.evaluate(db, examples.tuples())?;
                let opposite = Literal {
                    formula: negation(formula.clone()),
                    truth: truth.clone().complement(),
                    reach,
                };
                literals.extend([
                    Literal {
                        formula,
                        truth,
                        reach,
                    },
                    opposite,
                ]);
            }
        }
        if literals.len() == known {
            break;
        }
    }
    Ok(None)
}

/// The negative and positive examples that agree on all literals.
fn groups(literals: &[Literal], examples: &Examples) -> Vec<[Vec<usize>; 2]> {
    let mut groups: BTreeMap<Vec<bool>, [Vec<usize>; 2]> = BTreeMap::new();
    for (example, &label) in examples.labels().iter().enumerate() {
        let key = literals
            .iter()
            .map(|literal| literal.truth.contains(example));
        groups.entry(key.collect()).or_default()[label as usize].push(example);
    }
    groups.into_values().collect()
}

/// Conjunctions of literals that together are true of just the `accepted` examples, chosen greedily.
fn disjunction(literals: &[Literal], accepted: &BitSet) -> Vec<Vec<usize>> {
    let truth = |term: &[usize]| {
        let mut all = BitSet::full(accepted.universe());
        term.iter()
            .for_each(|&at| all.intersect_with(&literals[at].truth));
        all
    };
    let (mut open, mut terms) = (accepted.clone(), Vec::<Vec<usize>>::new());
    while let Some(example) = open.iter().min() {
        let mut term: Vec<_> = (0..literals.len())
            .filter(|&at| literals[at].truth.contains(example))
            .collect();
        let mut by_use = term.clone();
        by_use.sort_by_key(|&at| {
            (
                open.count_common(&literals[at].truth),
                Reverse(literals[at].formula.size()),
            )
        });
        for literal in by_use {
            let shorter: Vec<_> = term
                .iter()
                .copied()
                .filter(|&other| other != literal)
                .collect();
            if truth(&shorter).is_subset(accepted) {
                term = shorter;
            }
        }
        open.subtract(&truth(&term));
        terms.push(term);
    }
    for at in (0..terms.len()).rev() {
        let mut own = truth(&terms[at]);
        (0..terms.len())
            .filter(|&other| other != at)
            .for_each(|other| own.subtract(&truth(&terms[other])));
        if own.is_empty() {
            terms.remove(at);
        }
    }
    terms
}

fn negation(formula: Formula) -> Formula {
    match formula {
        Formula::Compare(count, Comparison::AtLeast, bound) => {
            Formula::Compare(count, Comparison::Less, bound)
        }
        Formula::Compare(count, Comparison::Less, bound) => {
            Formula::Compare(count, Comparison::AtLeast, bound)
        }
        other => other.negated(),
    }
}

/// How far from its head a query looks, unless part of it is detached.
fn reach(query: &Query) -> Option<usize> {
    let mut distance: BTreeMap<Var, usize> = query.head.iter().map(|&var| (var, 0)).collect();
    for step in 0..query.atoms.len() {
        for vars in query.atoms.iter().map(Atom::vars) {
            if vars.iter().any(|var| distance.get(var) == Some(&step)) {
                vars.iter()
                    .for_each(|&var| _ = distance.entry(var).or_insert(step + 1));
            }
        }
    }
    let mut furthest = distance.values().copied().max()?;
    for atom in &query.atoms {
        let start = distance.get(atom.vars().first()?)?;
        if let Atom::Aggregate(_, aggregate) = atom {
            for (hops, step) in (start + 1..).zip(&aggregate.path) {
                furthest = furthest.max(hops + step.filter.as_ref().map_or(Some(0), reach)?);
            }
        }
    }
    Some(furthest)
}
