//! Whether a cover that is under way looks like one of noise.
//!
//! Noisy labels give a few rules that pay for themselves, and then ever more that only list some
//! examples. A rule pays if the nats of the labels that it explains are [`SAVING`] times its cost.

use super::clause::Clause;
use super::polish::Task;
use crate::search::Covering;

/// How many times shorter than the labels rules must be. A literal's cost leaves out its choice.
pub(super) const SAVING: f64 = 3.0;

/// So many rules say nothing of noise, however few are allowed. Nor does their cost: clean labels
/// may need nearly all that is allowed.
const SOME: usize = 12;

/// Whether the `rules` are over two thirds of the `most`, though one of them pays. If none does,
/// the true ones may just be out of reach so far.
pub(super) fn is_noisy(task: &Task<'_>, rules: &[Covering<Clause>], most: usize) -> bool {
    let (all, negatives) = (task.positives.count(), task.negatives.count());
    let pays = |rule: &Covering<Clause>| {
        let left = all - rule.rows.count_common(&task.positives);
        nats(all, negatives) - nats(left, negatives) > SAVING * rule.cost
    };
    rules.len() > SOME.max(most - most.div_ceil(3)) && rules.iter().any(pays)
}

/// The length of a list of so many labels.
fn nats(positives: usize, negatives: usize) -> f64 {
    let part = |count: usize| count as f64 * (count.max(1) as f64).ln();
    part(positives + negatives) - part(positives) - part(negatives)
}
