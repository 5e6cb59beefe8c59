//! The one formula that separates, by Proposition 8.1 and Corollary 8.5.

use relsep_core::{Budget, Element, Language, Stop, Symbol};
use relsep_logic::{Definition, Evaluator, Formula, Predicates};

use super::strategy::Spoiler;
use crate::distinguish::check_size;
use crate::numbering::set_of;
use crate::parts::{Pointed, places};
use crate::{Separation, Unwritten};

/// The work spent on a short formula with few variables, where the language does not demand one.
const SHORTCUT: u64 = 1 << 27;

impl Separation<'_> {
    /// One formula of `language` that is true of the positive classes and false of the others. The
    /// board's game must be that of the language, which must have negation.
    pub(crate) fn formula(
        &self,
        language: Language,
        budget: &Budget,
    ) -> Result<Definition, Unwritten> {
        assert!(language.collapses());
        let head = Definition::variables('x', self.board.tuples.arity());
        let formula = match language {
            _ if self.with_label(false).next().is_none() => Formula::Constant(true),
            Language::FoVariables(k) => self.few_variables(k.max(head.len()), &head, budget)?,
            _ => {
                let short = |budget: &Budget| Ok(self.few_variables(3, &head, budget).ok());
                let short = budget.attempt(SHORTCUT, short)?.flatten();
                match short.filter(|formula| formula.is_in(language)) {
                    Some(formula) => formula,
                    None => self.descriptions(language, &head, budget)?,
                }
            }
        };
        Ok(Definition::new(self.names.clone(), head, formula))
    }

    fn with_label(&self, label: bool) -> impl Iterator<Item = &[Element]> {
        let leaders = self
            .leaders
            .iter()
            .zip(&self.labels)
            .filter(move |it| *it.1 == label);
        leaders.map(|(&leader, _)| self.board.tuples.get(leader))
    }

    /// Spoiler's strategy with as few pebbles as win, up to `k`.
    fn few_variables(
        &self,
        k: usize,
        head: &[String],
        budget: &Budget,
    ) -> Result<Formula, Unwritten> {
        let mut outcome = Err(Unwritten::Indistinguishable);
        for pebbles in head.len().max(2).min(k.max(head.len()))..=k {
            outcome = self.strategies(pebbles, head, budget);
            if !matches!(outcome, Err(Unwritten::Indistinguishable)) {
                break;
            }
        }
        outcome
    }

    fn strategies(
        &self,
        pebbles: usize,
        head: &[String],
        budget: &Budget,
    ) -> Result<Formula, Unwritten> {
        let (db, symbols) = (&self.board.db, Symbol::all(&self.board.db));
        let spare = ["y", "z"]
            .map(String::from)
            .into_iter()
            .chain((3..).map(|i| format!("z{i}")));
        let variables = head.iter().cloned().chain(spare).take(pebbles).collect();
        let [negatives, mut open] =
            [false, true].map(|label| Vec::from_iter(self.with_label(label)));
        let mut spoiler = Spoiler::new(
            &self.board.whole,
            &symbols,
            variables,
            [&negatives, &open],
            budget,
        )?;
        let negatives: Vec<_> = negatives
            .iter()
            .map(|tuple| spoiler.placement(tuple))
            .collect();
        let mut disjuncts = Vec::new();
        while let Some(tuple) = open.pop() {
            let formula = spoiler.tell(&spoiler.placement(tuple), negatives.clone())?;
            // A positive that this formula is not shown to be true of gets one of its own.
            if let Ok(mut evaluator) =
                Evaluator::new(&formula, head, db, &Predicates::default(), budget)
            {
                open.retain(|tuple| evaluator.holds(tuple) != Ok(true));
            }
            budget.check()?;
            disjuncts.push(formula);
        }
        Ok(Formula::any(disjuncts))
    }

    /// The disjunction of formulas that each describe the surroundings of one positive in full.
    fn descriptions(
        &self,
        language: Language,
        head: &[String],
        budget: &Budget,
    ) -> Result<Formula, Unwritten> {
        let (whole, symbols) = (&self.board.whole, Symbol::all(&self.board.db));
        let (mut disjuncts, mut atoms) = (Vec::new(), 0);
        let is_existential = matches!(language, Language::Efo | Language::Sigma(1));
        for tuple in self.with_label(true) {
            let (own, _) = Pointed::around(whole, tuple);
            let (size, facts) = (own.structure().size(), own.structure().facts().len());
            budget.spend(100 * facts as u64)?;
            // A full description also says of each element which relations it lacks.
            let denials = if is_existential {
                0
            } else {
                size * symbols.len()
            };
            check_size(atoms + facts.max(denials))?;
            let formula = if is_existential {
                let elements = self.rivals(tuple, budget)?;
                Formula::embedding(
                    &whole.induced(&elements),
                    &places(&elements, tuple),
                    head,
                    &symbols,
                )
            } else {
                Formula::sphere(own.structure(), &own.tuple, usize::MAX, head, &symbols)
            };
            atoms += formula.size();
            check_size(atoms)?;
            disjuncts.push(formula);
        }
        Ok(Formula::any(disjuncts))
    }

    /// The components that those of `tuple` might embed in. A one-to-one homomorphism from all of
    /// them must permute them, which is why existential formulas separate all that others do.
    fn rivals(&self, tuple: &[Element], budget: &Budget) -> Result<Vec<Element>, Stop> {
        let whole = &self.board.whole;
        let own: Vec<_> = tuple
            .iter()
            .map(|&e| whole.induced(&whole.component(&[e])))
            .collect();
        let (mut seen, mut rivals) = (vec![false; whole.size()], Vec::new());
        for start in 0..whole.size() {
            if seen[start] {
                continue;
            }
            let elements = whole.component(&[start as Element]);
            elements.iter().for_each(|&e| seen[e as usize] = true);
            let other = whole.induced(&elements);
            budget.spend(1 + other.facts().len() as u64)?;
            for own in &own {
                if own.size() <= other.size()
                    && own.facts().len() <= other.facts().len()
                    && own.homomorphism(&[], &other, &[], budget)?.is_some()
                {
                    rivals.extend(&elements);
                }
            }
        }
        Ok(set_of(rivals))
    }
}
