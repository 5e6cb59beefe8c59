//! How complex a formula is, and which fragments it lies in.

use std::collections::BTreeSet;

use relsep_core::Language;

use crate::sorts::Variables;
use crate::syntax::Part;
use crate::{Error, Formula, Range};

impl Formula {
    /// The binding rank and width.
    ///
    /// The rank is the nesting depth of element quantifiers, counts and aggregates. The width is the
    /// most variables that one count or aggregate binds, and at least 1 if the rank is.
    pub fn rank_and_width(&self) -> Result<(usize, usize), Error> {
        let variables = Variables::of(self).map_err(|(_, error)| error)?;
        // Slots are numbered in the order of the text, as this walk meets them.
        let free: BTreeSet<_> = variables.free.iter().collect();
        let slots = (0..variables.names.len()).filter(|slot| !free.contains(slot));
        let mut ranges = slots.map(|slot| variables.range(slot));
        let (mut rank, mut width) = (0, 0);
        let mut stack = vec![(Part::Formula(self), 0)];
        while let Some((part, above)) = stack.pop() {
            let bound = ranges.by_ref().take(part.binds().len());
            let elements = bound.filter(|&range| range == Range::Elements).count();
            let (nested, together) = match part {
                Part::Formula(_) => (elements, elements.min(1)),
                Part::Term(_) => (elements.min(1), elements),
            };
            (rank, width) = (rank.max(above + nested), width.max(together));
            let children = part.children().into_iter().rev();
            stack.extend(children.map(|child| (child, above + nested)));
        }
        Ok((rank, width))
    }

    /// The number of atoms, comparisons and numerical predicates.
    pub fn size(&self) -> usize {
        let atoms = |part| match part {
            Part::Formula(Self::Distinct(variables)) => variables.len(),
            Part::Formula(Self::Relation(..) | Self::Condition(..) | Self::Equal(..))
            | Part::Formula(Self::Compare(..) | Self::Predicate(..)) => 1,
            _ => 0,
        };
        Part::Formula(self).walk().map(atoms).sum()
    }

    /// The name and arity of each relation that the formula mentions.
    pub fn relations(&self) -> BTreeSet<(&str, usize)> {
        let named = |part| match part {
            Part::Formula(Self::Relation(name, args)) => Some((&**name, args.len())),
            _ => None,
        };
        Part::Formula(self).walk().filter_map(named).collect()
    }

    /// Whether the formula lies in a first-order language, once negations are pushed inwards and
    /// quantifiers pulled out. It never lies in a conjunctive one: those are about queries.
    pub fn is_in(&self, language: Language) -> bool {
        let Ok(variables) = Variables::of(self) else {
            return false;
        };
        let numeric = |part| matches!(part, Part::Term(_) | Part::Formula(Self::Predicate(..)));
        if Part::Formula(self).walk().any(numeric)
            || (0..variables.names.len()).any(|slot| variables.range(slot) == Range::Numbers)
        {
            return false;
        }
        let negates = |part| {
            use Formula::{Distinct, Iff, Implies, Not};
            matches!(
                part,
                Part::Formula(Not(_) | Implies(..) | Iff(..) | Distinct(_))
            )
        };
        let [blocks, _] = self.blocks();
        match language {
            Language::Fo => true,
            Language::FoVariables(most) => BTreeSet::from_iter(&variables.names).len() <= most,
            Language::Sigma(most) => blocks <= most,
            Language::Efo => blocks <= 1,
            Language::EfoPositive => blocks <= 1 && !Part::Formula(self).walk().any(negates),
            _ => false,
        }
    }

    /// The quantifier blocks of a prenex form that begins with `exists`, and of one with `forall`.
    fn blocks(&self) -> [usize; 2] {
        let both = |[a, b]: [usize; 2], [c, d]: [usize; 2]| [a.max(c), b.max(d)];
        let dual = |[sigma, pi]: [usize; 2]| [pi, sigma];
        let exists = |[sigma, _]: [usize; 2]| [sigma.max(1), sigma.max(1) + 1];
        match self {
            Self::Not(inner) => dual(inner.blocks()),
            Self::And(all) | Self::Or(all) => all.iter().map(Self::blocks).fold([0, 0], both),
            Self::Implies(a, b) => both(dual(a.blocks()), b.blocks()),
            Self::Iff(a, b) => {
                let either = both(a.blocks(), b.blocks());
                both(either, dual(either))
            }
            Self::Exists(_, body) => exists(body.blocks()),
            Self::Forall(_, body) => dual(exists(dual(body.blocks()))),
            _ => [0, 0],
        }
    }
}
