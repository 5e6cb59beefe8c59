//! Parameter learning: the values that make a given formula fit the examples.

use std::ops::ControlFlow;

use relsep_core::{Budget, Database, Examples, Stop};
use relsep_logic::{Evaluator, Formula, Predicates};

use crate::Error;

/// Values for the free variables outside `head` that make `formula` true of the positive examples
/// and false of the others, if there are any. Each is an element or a number, in the order of
/// [`Formula::free_variables`].
///
/// No method is known that is much better than trying all values: the problem contains q-clique.
pub fn find_parameters(
    db: &Database,
    examples: &Examples,
    formula: &Formula,
    head: &[String],
    predicates: &Predicates,
    budget: &Budget,
) -> Result<Option<Vec<u32>>, Error> {
    let tuples = examples.tuples();
    db.check(tuples)?;
    if examples.classes().len() != 2 || examples.is_empty() {
        return Err(Error::examples(
            "there must be examples, in at most two classes",
        ));
    }
    let free = formula.free_variables()?.into_iter().map(|(name, _)| name);
    let all: Vec<_> = head
        .iter()
        .cloned()
        .chain(free.filter(|name| !head.contains(name)))
        .collect();
    let mut judge = Evaluator::new(formula, &all, db, predicates, budget)?;
    let is_positive = |example: usize| examples.labels()[example] == 1;
    let mut order = Vec::from_iter(0..examples.len());
    order.sort_by_key(|&example| !is_positive(example));
    let mut refutations = vec![0u64; examples.len()];

    // The values come from the answers for one example, which indexes often make few. If they are
    // many, the search starts again from the example that refuted the most.
    let mut allowance = 1u64 << 16;
    loop {
        let source = order
            .iter()
            .copied()
            .rev()
            .max_by_key(|&example| refutations[example])
            .unwrap_or(0);
        let wanted = if is_positive(source) {
            formula.clone()
        } else {
            formula.clone().negated()
        };
        let share = budget.clone().with_work(allowance);
        let mut outcome = Ok(None);
        let mut candidates = Evaluator::new(&wanted, head, db, predicates, &share)?;
        let ended = candidates.answers(tuples.get(source), |values| {
            for (at, &example) in order.iter().enumerate() {
                match judge.holds(&[tuples.get(example), values].concat()) {
                    Ok(truth) if truth == is_positive(example) => continue,
                    Ok(_) => {
                        refutations[example] += 1;
                        order[..=at].rotate_right(1);
                        return ControlFlow::Continue(());
                    }
                    Err(error) => outcome = Err(error),
                }
                return ControlFlow::Break(());
            }
            outcome = Ok(Some(values.to_vec()));
            ControlFlow::Break(())
        });
        budget.spend(share.spent())?;
        match (outcome?, ended) {
            (None, Err(relsep_logic::Error::Stopped(Stop::Work))) => {
                allowance = allowance.saturating_mul(8)
            }
            (None, Err(error)) => return Err(error.into()),
            (found, _) => return Ok(found),
        }
    }
}
