//! The surroundings of some tuples as a small database, for code that needs one.
//!
//! Its relations go by their numbers, so that a condition or a parameter is a relation like any other.

use relsep_core::{Database, Element, Relation, Symbol, Tuples};
use relsep_logic::{Formula, Term};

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
        .map(|(index, tuples)| Relation::new(format!("r{index}"), tuples));
    let tuples = renamed(
        tuples.arity(),
        &Vec::from_iter(tuples.iter().flatten().copied()),
    );
    Ok((
        Database::from_relations(elements.len() as u32, relations.collect()),
        tuples,
    ))
}

/// Turns a formula about a [`patch`] into one about the structure.
pub(crate) fn restore(formula: &mut Formula, symbols: &[Symbol], parameters: &[String]) {
    let inner = |formula: &mut Formula| restore(formula, symbols, parameters);
    match formula {
        Formula::Relation(name, args) => {
            let index = name
                .get(1..)
                .and_then(|digits| digits.parse().ok())
                .unwrap_or(usize::MAX);
            *formula = match (
                symbols.get(index),
                parameters.get(index.wrapping_sub(symbols.len())),
            ) {
                (Some(symbol), _) => Formula::atom(symbol, args.clone()),
                (_, Some(parameter)) => Formula::Equal(args[0].clone(), parameter.clone()),
                _ => Formula::Constant(false),
            };
        }
        Formula::Not(body) | Formula::Exists(_, body) => inner(body),
        Formula::And(parts) | Formula::Or(parts) => parts.iter_mut().for_each(inner),
        Formula::Compare(total, ..) => {
            let terms = match total {
                Term::Sum(terms) => terms,
                term => std::slice::from_mut(term),
            };
            for term in terms {
                if let Term::Count(_, body) = term {
                    inner(body);
                }
            }
        }
        _ => {}
    }
}
