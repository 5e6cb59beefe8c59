//! Making a rule that accepts no negative example as general as it can be.

use relsep_core::{BitSet, Budget, Stop, Test, Tuples};

use super::clause::{Clause, Literal};
use super::matcher::Matcher;
use super::world::World;

/// The steps that the check of a clause may take for each negative example, and for at least so many.
const CHECK: u64 = 1 << 14;
const FEWEST: usize = 100;

/// The examples that rules are judged on.
#[derive(Clone)]
pub(super) struct Task<'a> {
    pub(super) world: &'a World<'a>,
    pub(super) tuples: Tuples,
    pub(super) positives: BitSet,
    pub(super) negatives: BitSet,
    pub(super) budget: &'a Budget,
}

impl Task<'_> {
    pub(super) fn accepted(&self, clause: &Clause, among: &BitSet) -> Result<BitSet, Stop> {
        Matcher::new(self.world, clause, self.budget).accepted(&self.tuples, among)
    }

    /// A clause counts as impure if it is too dear to check, as one may be that has lost a join.
    fn is_pure(&self, clause: &Clause) -> Result<bool, Stop> {
        let steps = CHECK * self.negatives.count().max(FEWEST) as u64;
        let rejects = |share: &Budget| {
            Matcher::new(self.world, clause, share).rejects(&self.tuples, &self.negatives)
        };
        Ok(self.budget.attempt(steps, rejects)?.unwrap_or(false))
    }

    /// A pure clause without the literals that it does not need, and with round, wide bounds.
    pub(super) fn polished(&self, mut clause: Clause) -> Result<Clause, Stop> {
        let mut at = clause.literals.len();
        while let Some(last) = at.checked_sub(1) {
            let shorter = clause.without(last);
            if self.is_pure(&shorter)? {
                clause = shorter;
            }
            at = last.min(clause.literals.len());
        }
        for at in 0..clause.literals.len() {
            self.widen(&mut clause, at)?;
        }
        Ok(clause)
    }

    /// Moves a bound into the gap between the positives that it can accept and the first negative.
    fn widen(&self, clause: &mut Clause, at: usize) -> Result<(), Stop> {
        let (var, cut, is_lower) = match clause.literals[at] {
            Literal::AtLeast(var, cut) => (var, cut, true),
            Literal::Below(var, cut) => (var, cut, false),
            _ => return Ok(()),
        };
        let (db, origin) = (self.world.db, clause.origins(self.world)[var]);
        let relation = origin.predicate().and_then(|it| db.relation(it.0, it.1));
        let tuples = relation.map_or(&self.tuples, |it| it.tuples()).iter();
        let mut values = Vec::from_iter(tuples.map(|tuple| db.number(tuple[origin.position])));
        self.budget.spend(20 * values.len() as u64)?;
        values.retain(|value| !value.is_nan());
        // From the first value that a bound admits to the last.
        values.sort_unstable_by(|a, b| {
            if is_lower {
                b.total_cmp(a)
            } else {
                a.total_cmp(b)
            }
        });
        values.dedup();
        let bound = |inside: usize, outside: usize| {
            let mut moved = clause.clone();
            moved.literals[at] = match is_lower {
                true => Literal::AtLeast(var, Test::cut_between(values[outside], values[inside])),
                false => Literal::Below(var, Test::cut_between(values[inside], values[outside])),
            };
            moved
        };
        let admitting = |count: usize| bound(count - 1, count);
        let admitted = values.partition_point(|&value| (value >= cut) == is_lower);
        if admitted == 0 || admitted >= values.len() {
            return Ok(());
        }
        let most = first(admitted + 1..values.len(), |it| {
            Ok(!self.is_pure(&admitting(it))?)
        })? - 1;
        let widest = self.accepted(&admitting(most), &self.positives)?;
        let fewest = first(1..most, |it| {
            Ok(self.accepted(&admitting(it), &widest)? == widest)
        })?;
        *clause = bound(fewest - 1, most);
        Ok(())
    }
}

/// The first number from which on `test` holds, or else the end of the range.
fn first(
    mut range: std::ops::Range<usize>,
    test: impl Fn(usize) -> Result<bool, Stop>,
) -> Result<usize, Stop> {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end - 1);
        match test(middle)? {
            true => range.end = middle,
            false => range.start = middle + 1,
        }
    }
    Ok(range.end)
}
