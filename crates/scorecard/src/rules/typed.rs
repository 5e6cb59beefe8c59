//! Facts as every search of a fit sees them.

use relsep_core::{Database, Examples};

/// The relation that lists the examples of a fact file, which says nothing about them.
const ENTITY: (&str, usize) = ("entity", 1);

/// The relations that a fit may use, in which numbers that are equal by chance are different
/// elements, and the examples over those. Tables have their types already.
pub(crate) fn typed(db: &Database, examples: &Examples) -> Option<(Database, Examples)> {
    let background = &db.schema().background;
    let is_sound = db.schema().is_facts() && db.check(examples.tuples()).is_ok();
    let mut arguments = is_sound.then(|| db.arguments(examples.tuples()))?;
    arguments.retain(|it| (it.predicate()).is_none_or(|it| it != ENTITY && background.admits(it)));
    let (db, mut tuples) = db.typed(arguments, &[examples.tuples()]);
    Some((db, examples.with_tuples(tuples.pop()?)))
}
