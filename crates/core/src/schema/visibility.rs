//! What a cutoff lets an example see. Evaluation, the search and the SQL all ask here.

use super::clock::Dating;
use crate::{Coding, Edge, Join, Reference, Schema, Table, Time};

/// The way by which a query comes to a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival<'a> {
    /// Through a link table, or in a cycle.
    Anyhow,
    /// From a row that refers to it.
    FromChild,
    /// From the row that it refers to by this key.
    FromParent(&'a Reference),
}

/// Foreign keys that lead from a row to a dated one, which must be visible for the first to be.
/// A row with a time of its own is its only guard, and needs no key. Where a key is null, the guard
/// hides nothing.
pub type Guard<'a> = Vec<(&'a Table, &'a Reference)>;

impl Schema {
    /// Whether the task has cutoffs.
    pub fn is_timed(&self) -> bool {
        self.cutoff.is_some() || self.clock.is_some()
    }

    /// Whether each example must bring its own cutoff.
    pub fn needs_cutoffs(&self) -> bool {
        self.cutoff.is_none() && (self.clock.as_ref()).is_some_and(|clock| clock.constant.is_none())
    }

    /// Whether time is counted in steps of no stated length.
    pub fn counts_steps(&self) -> bool {
        (self.clock.as_ref()).is_some_and(|clock| clock.coding == Coding::Steps)
    }

    /// A cutoff as users write it: a date or time, or else a number of steps.
    pub fn spell_cutoff(&self, cutoff: Time) -> String {
        let coding = self.clock.as_ref().map(|clock| &clock.coding);
        match coding
            .filter(|coding| coding.is_steps())
            .and_then(Coding::scale)
        {
            Some((_, unit)) => (cutoff as f64 / unit + 0.0).to_string(),
            None => crate::spell_time(cutoff),
        }
    }

    /// The way by which `edge` comes to the row at `position` of its relation.
    pub fn arrival(&self, edge: &Edge, position: usize) -> Arrival<'_> {
        match self.join(&edge.relation) {
            Some(Join::ForeignKey(_, key)) if position == 0 => Arrival::FromParent(key),
            Some(Join::ForeignKey(..)) => Arrival::FromChild,
            _ => Arrival::Anyhow,
        }
    }

    /// The guards of the rows of `table`. A row is visible if the time of each is before the cutoff.
    pub fn guards<'a>(&'a self, table: &'a Table, arrival: Arrival) -> Vec<Guard<'a>> {
        if !self.is_timed() {
            return Vec::new();
        } else if table.time.is_some() {
            return vec![Vec::new()];
        }
        let mut guards = Vec::new();
        for key in table.dating() {
            let vouched = match arrival {
                Arrival::Anyhow => false,
                Arrival::FromChild => true,
                Arrival::FromParent(by) => {
                    by == key || (by.dating, key.dating) == (Dating::Owner, Dating::Owner)
                }
            };
            self.extend(&mut vec![(table, key)], vouched, &mut guards);
        }
        guards
    }

    /// Adds the guards that begin with `chain`, but for those through an entity that is `vouched` for.
    fn extend<'a>(&'a self, chain: &mut Guard<'a>, vouched: bool, guards: &mut Vec<Guard<'a>>) {
        let end = chain.last().and_then(|(_, key)| self.table(&key.table));
        let Some(end) = end.filter(|end| !(vouched && self.entities.contains(&end.name))) else {
            return;
        };
        if end.time.is_some() {
            guards.push(chain.clone());
        } else if guards.len() <= Self::MAX_GUARDS && chain.iter().all(|(t, _)| t.name != end.name)
        {
            for key in end.dating() {
                chain.push((end, key));
                self.extend(chain, vouched, guards);
                chain.pop();
            }
        }
    }

    /// The most paths from one table to the dated tables above it.
    pub const MAX_GUARDS: usize = 64;
}

impl Table {
    fn dating(&self) -> impl Iterator<Item = &Reference> {
        (self.references.iter()).filter(|key| key.dating != Dating::None)
    }
}
