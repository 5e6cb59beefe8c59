//! On few examples, the single rule that is proved to be the shortest, as `qbe` finds it.

use relsep_core::{Atom, Query, Stop, Test};
use relsep_cq_enum::{Extensions, Options};

use super::clause::{Clause, Literal};
use super::polish::Task;

/// On more examples a heuristic search has enough to go by.
const FEW: usize = 100;
/// The work for the proof: some hundredths of a second.
const STEPS: u64 = 1 << 22;

/// A conjunctive rule of the fewest atoms that accepts just the positives, if it has at most `most`.
pub(super) fn shortest(task: &Task<'_>, most: usize) -> Result<Option<Clause>, Stop> {
    if task.tuples.len() > FEW {
        return Ok(None);
    }
    let db = task.world.db;
    let mut named = db.quantile_conditions(1);
    named.retain(|condition| condition.constant().is_some());
    let Ok(db) = db.with_conditions(&named) else {
        return Ok(None);
    };
    let found = task.budget.attempt(STEPS, |budget| {
        for atoms in 1..=most.min(task.world.max_atoms) {
            let mut options = Options::new(atoms);
            options.required = Some(&task.positives);
            let sets = Extensions::new(&db, &task.tuples, &options, budget)?;
            if let Some(at) = (0..sets.len()).find(|&at| *sets.set(at) == task.positives) {
                return Ok(Some(sets.query(at)));
            }
        }
        Ok(None)
    })?;
    Ok(found.flatten().and_then(|query| clause(task, &query)))
}

/// The query as a clause, unless it joins what is equal by chance or names a thing.
fn clause(task: &Task<'_>, query: &Query) -> Option<Clause> {
    let world = task.world;
    let mut places = Vec::from_iter(query.head.iter().copied().zip(world.head.iter().copied()));
    let mut literals = Vec::new();
    for atom in &query.atoms {
        if let Atom::Relation(name, args) = atom {
            let mut relations = world.db.relations().iter();
            let index = relations.position(|it| it.name() == name && it.arity() == args.len())?;
            places.extend(
                args.iter()
                    .copied()
                    .zip(world.arguments[index].iter().copied()),
            );
            literals.push(Literal::Holds(
                index,
                args.iter().map(|&it| it as usize).collect(),
            ));
        }
    }
    for atom in &query.atoms {
        if let Atom::Condition(var, condition) = atom {
            let (place, Test::In(names)) =
                (places.iter().find(|it| it.0 == *var)?.1, &condition.test)
            else {
                return None;
            };
            let relation = place
                .predicate()
                .and_then(|it| world.db.relation(it.0, it.1));
            let tuples = relation.map_or(&task.tuples, |it| it.tuples()).iter();
            let mut column = tuples.map(|tuple| tuple[place.position]);
            let element =
                column.find(|&it| place.role.is_named() && world.db.id(&[it]) == names[0])?;
            literals.push(Literal::Is(*var as usize, element));
        }
    }
    let is_sound = places
        .iter()
        .all(|a| places.iter().all(|b| a.0 != b.0 || a.1.joins(b.1)));
    is_sound.then(|| Clause::new(query.head.len(), literals))
}
