//! Claims about the languages that are decided by games.

mod colouring;
mod cover;
mod width;

use hashbrown::{HashMap, HashSet};
use relsep_core::{Clash, Element, Language, Stop, Strategy};
use relsep_logic::Definition;

use crate::Fault;
use crate::checker::Checker;
use crate::fault::ensure;

/// The index of a relation, and a tuple of it.
type Fact<'a> = (usize, &'a [Element]);

impl<'a> Checker<'a> {
    /// Checks that the pairs are disjoint, and that no query of the language tells one apart.
    pub(crate) fn indistinguishable(&self, clashes: &[Clash]) -> Result<(), Fault> {
        let members = || clashes.iter().flat_map(|it| [it.positive, it.negative]);
        self.known(members())?;
        ensure(!clashes.is_empty(), "no pair of examples is listed")?;
        ensure(
            members().collect::<HashSet<_>>().len() == 2 * clashes.len(),
            "the pairs overlap",
        )?;
        for clash in clashes {
            let Clash {
                positive, negative, ..
            } = *clash;
            let [a, b] = [positive, negative].map(|example| self.examples.tuples().get(example));
            let is_labelled = self.is_positive(positive) && !self.is_positive(negative);
            ensure(
                is_labelled,
                "an example does not have the label that the certificate gives it",
            )?;
            // These two kinds of witness work in both directions.
            let back = match (&clash.forth, &clash.back) {
                (_, Some(back)) => self.wins(back, b, a)?,
                (forth, None) => {
                    matches!(forth, Strategy::Isomorphism(_) | Strategy::Colouring { .. })
                }
            };
            let (positive, negative, language) =
                (self.id(positive), self.id(negative), self.language);
            ensure(
                back && self.wins(&clash.forth, a, b)?,
                format!(
                    "the evidence does not show that {positive} and {negative} are alike in {language}"
                ),
            )?;
        }
        Ok(())
    }

    /// Checks that the formula is in the language and is wrong on just these examples.
    pub(crate) fn formula(
        &self,
        definition: &Definition,
        misclassified: &[usize],
    ) -> Result<(), Fault> {
        let Definition { formula, head, .. } = definition;
        let fault = |error| match error {
            relsep_logic::Error::Stopped(stop) => Fault::Stopped(stop),
            other => Fault::Rejected(other.to_string()),
        };
        // A tuple has a variable for each position, however few the language allows.
        let language = match self.language {
            Language::FoVariables(most) => Language::FoVariables(most.max(head.len())),
            other => other,
        };
        let free = formula.free_variables().map_err(fault)?;
        ensure(
            formula.is_in(language) && free.iter().all(|(name, _)| head.contains(name)),
            format!("the formula is not in {}", self.language),
        )?;
        ensure(
            definition.classes == self.examples.classes(),
            "the classifier has other classes",
        )?;
        let predictions = definition
            .predict(self.db, self.examples.tuples(), self.budget)
            .map_err(fault)?;
        let is_wrong =
            |&example: &usize| (predictions[example].class == 1) != self.is_positive(example);
        let wrong = (0..predictions.len()).filter(is_wrong);
        ensure(
            wrong.eq(misclassified.iter().copied()),
            "the formula's errors are not those listed",
        )
    }

    /// Whether `witness` shows that each query of the language that is true of `from` is true of `to`.
    fn wins(&self, witness: &Strategy, from: &[Element], to: &[Element]) -> Result<bool, Stop> {
        match (witness, self.language) {
            (Strategy::Homomorphism(map), language) if !language.collapses() => {
                self.is_homomorphism(map, from, to)
            }
            // An isomorphism between unions of components extends to an automorphism.
            (Strategy::Isomorphism(map), _) => {
                let inverse: Vec<_> = map.iter().map(|&(a, b)| (b, a)).collect();
                Ok(self.is_homomorphism(map, from, to)?
                    && self.is_homomorphism(&inverse, to, from)?)
            }
            (Strategy::Answers(bags), Language::Ghw(k)) => self.is_strategy(bags, k, from, to),
            (Strategy::Colouring { elements, colours }, Language::FoVariables(k)) => {
                self.is_colouring(elements, colours, k.max(from.len()), [from, to])
            }
            _ => Ok(false),
        }
    }

    /// Whether `pairs` is a function on whole components that keeps their facts.
    fn is_homomorphism(
        &self,
        pairs: &[(Element, Element)],
        from: &[Element],
        to: &[Element],
    ) -> Result<bool, Stop> {
        let map: HashMap<Element, Element> = pairs.iter().copied().collect();
        let image = |args: &[Element]| {
            args.iter()
                .map(|e| map.get(e).copied())
                .collect::<Option<Vec<_>>>()
        };
        let is_kept = |&(relation, args): &Fact| {
            image(args).is_some_and(|args| self.db.relations()[relation].contains(&args))
        };
        let (_, facts) = self.component(from)?;
        Ok(map.len() == pairs.len()
            && image(from).as_deref() == Some(to)
            && facts.iter().all(is_kept))
    }

    /// The sorted elements that facts connect to `tuple`, and those facts.
    fn component(&self, tuple: &[Element]) -> Result<(Vec<Element>, Vec<Fact<'a>>), Stop> {
        let mut seen: HashSet<Element> = HashSet::new();
        let mut open: Vec<_> = tuple.iter().copied().filter(|&e| seen.insert(e)).collect();
        let mut facts = Vec::new();
        while let Some(element) = open.pop() {
            for (index, relation) in self.db.relations().iter().enumerate() {
                for position in 0..relation.arity() {
                    for &row in relation.matches(position, element) {
                        let args = relation.tuples().get(row as usize);
                        open.extend(args.iter().filter(|&&e| seen.insert(e)));
                        facts.extend((position == 0).then_some((index, args)));
                    }
                }
            }
            self.budget.spend(10 * self.db.relations().len() as u64)?;
        }
        Ok((sorted(seen), facts))
    }
}

fn sorted<T: Ord>(members: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut members = Vec::from_iter(members);
    members.sort_unstable();
    members.dedup();
    members
}
