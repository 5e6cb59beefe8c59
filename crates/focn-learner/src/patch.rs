//! The surroundings of some tuples as a small database, for code that needs one.
//!
//! Its relations go by their numbers, so that a condition or a parameter is a relation like any other.

use relsep_core::{Database, Element, Relation, Symbol, Tuples};
use relsep_logic::{Formula, Parameter, Term};

use crate::Error;
use crate::explorer::Explorer;

/// The union of the spheres of the `tuples`, and the tuples in it. A unary relation for each
/// parameter follows those of the `symbols`.
pub(crate) fn patch(
    explorer: &mut Explorer,
    symbols: &[Symbol],
    tuples: &Tuples,
    parameters: &[Element],
    radius: usize,
) -> Result<(Database, Tuples), Error> {
    let mut facts = vec![Vec::new(); symbols.len()];
    let mut elements = parameters.to_vec();
    for tuple in tuples.iter() {
        let ball = explorer.ball(tuple, radius)?;
        for (symbol, args) in explorer.induced(&ball, radius)?.facts() {
            facts[symbol as usize].extend(args.iter().map(|&at| ball.elements[at as usize]));
        }
        elements.extend(ball.elements);
    }
    elements.sort_unstable();
    elements.dedup();
    // Handles depend on the order in which a back end met the elements, and names do not.
    elements.sort_by_cached_key(|&element| explorer.access.name(element));
    let place: hashbrown::HashMap<Element, Element> = elements.iter().copied().zip(0..).collect();
    let renamed =
        |arity, list: &[Element]| Tuples::new(arity, list.iter().map(|e| place[e]).collect());
    let own = symbols
        .iter()
        .zip(&facts)
        .map(|(symbol, list)| renamed(symbol.arity(), list));
    let all = own.chain(parameters.iter().map(|&parameter| renamed(1, &[parameter])));
    let relations = all
        .enumerate()
        .map(|(index, tuples)| Relation::new(name(index), tuples));
    let tuples = renamed(
        tuples.arity(),
        &Vec::from_iter(tuples.iter().flatten().copied()),
    );
    Ok((
        Database::from_relations(elements.len() as u32, relations.collect()),
        tuples,
    ))
}

/// The names of a [`patch`]'s relations, and what they stand for.
pub(crate) struct Legend<'a> {
    pub(crate) symbols: &'a [Symbol],
    pub(crate) parameters: &'a [Parameter],
}

impl Legend<'_> {
    /// The relations that take these arguments: each as an atom of the patch and of the structure.
    fn atoms(&self, args: &[String]) -> impl Iterator<Item = [Formula; 2]> {
        let own = self.symbols.iter().map(move |symbol| {
            (symbol.arity() == args.len()).then(|| Formula::atom(symbol, args.to_vec()))
        });
        let marks = self.parameters.iter().map(move |parameter| match args {
            [element] => Some(Formula::Equal(element.clone(), parameter.variable.clone())),
            _ => None,
        });
        let both = move |(index, atom): (usize, Option<Formula>)| {
            Some([Formula::Relation(name(index), args.to_vec()), atom?])
        };
        own.chain(marks).enumerate().filter_map(both)
    }

    /// A formula about the patch as one about the structure.
    #[cfg(feature = "simplify")]
    pub(crate) fn restore(&self, mut formula: Formula) -> Option<Formula> {
        self.translate(&mut formula, 0, 1).map(|()| formula)
    }

    /// The reverse, unless the formula is of a kind that the simplifier does not make.
    pub(crate) fn localise(&self, mut formula: Formula) -> Option<Formula> {
        self.translate(&mut formula, 1, 0).map(|()| formula)
    }

    fn translate(&self, formula: &mut Formula, from: usize, to: usize) -> Option<()> {
        let inner = |formula: &mut Formula| self.translate(formula, from, to);
        let args = match formula {
            Formula::Constant(_) => return Some(()),
            Formula::Not(body) | Formula::Exists(_, body) => return inner(body),
            Formula::And(parts) | Formula::Or(parts) => {
                return parts.iter_mut().try_for_each(inner);
            }
            Formula::Compare(total, _, Term::Integer(_)) => {
                let terms = match total {
                    Term::Sum(terms) => terms,
                    term => std::slice::from_mut(term),
                };
                return terms.iter_mut().try_for_each(|term| match term {
                    Term::Count(_, body) => inner(body),
                    other => matches!(other, Term::Integer(_)).then_some(()),
                });
            }
            Formula::Relation(_, args) => args.clone(),
            Formula::Condition(element, _) | Formula::Equal(element, _) => vec![element.clone()],
            _ => return None,
        };
        match self.atoms(&args).find(|atoms| atoms[from] == *formula) {
            Some(atoms) => formula.clone_from(&atoms[to]),
            None if matches!(formula, Formula::Equal(..)) => {}
            None => return None,
        }
        Some(())
    }
}

fn name(index: usize) -> String {
    format!("r{index}")
}
