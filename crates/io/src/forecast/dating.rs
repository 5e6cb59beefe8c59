//! Dating every table: by a column of its own, or else by the rows that it refers to.

use std::cmp::Reverse;

use relsep_core::{Arrival, Dating, Kind, NEVER, NULL, Time};

use super::draft::Draft;
use crate::error::Result;
use crate::finding::Reason;
use crate::{Finding, Role};

/// The share of rows in which two foreign keys must lead to the same entity to count as one way.
const AGREEING: f64 = 0.99;

/// Where a table stands among the others.
#[derive(Default)]
pub(super) struct Place {
    pub(super) descendants: Vec<usize>,
    /// Whether some chain of joins links it to the entities.
    pub(super) is_linked: bool,
    /// Its first foreign key that leads to the entities, if its rows belong to them.
    pub(super) owner: Option<usize>,
    /// Whether its rows belong to the entities or nothing refers to them, unlike a lookup's.
    pub(super) holds_events: bool,
    /// Whether it has one row for each row of a parent, to which it only adds columns.
    pub(super) is_extension: bool,
}

impl Draft<'_> {
    pub(super) fn date_rows(&mut self, first_cutoff: Option<Time>) -> Result<()> {
        let (places, is_timed) = (self.places(), self.schema.is_timed());
        if is_timed {
            self.drop_other_clocks();
            self.drop_stamps(&places);
        }
        let mut order: Vec<usize> = (0..places.len()).filter(|&t| !self.table(t).link).collect();
        order.sort_by_key(|&t| Reverse(places[t].descendants.len()));
        let undated: Vec<usize> = order
            .iter()
            .copied()
            .filter(|&t| self.table(t).time.is_none())
            .collect();
        for &t in &undated {
            // Until it has a time of its own, it asks its parents.
            self.inherit(t, is_timed);
            if !self.hints[t].is_settled {
                self.choose_time(t, &places[t]);
                self.date_by_question(t);
            }
        }
        if !is_timed {
            return Ok(());
        }
        // Only now is it known which keys lead to a dated row, also round a cycle.
        let leading: Vec<Vec<bool>> = (0..places.len()).map(|t| self.leading(t)).collect();
        for (table, leading) in self.schema.tables.iter_mut().zip(leading) {
            let idle = table
                .references
                .iter_mut()
                .zip(leading)
                .filter(|(_, leads)| !leads);
            idle.for_each(|(key, _)| key.dating = Dating::None);
        }
        let mut owners = vec![Vec::new(); places.len()];
        // Of tables that refer to each other, the dated one leads.
        order.sort_by_key(|&t| {
            (
                Reverse(places[t].descendants.len()),
                self.table(t).time.is_none(),
            )
        });
        for &t in &order {
            self.check_undated(t, &places[t], first_cutoff)?;
            owners[t] = self.find_owners(t, &owners, &places[t]);
            self.tell_dating(t);
        }
        Ok(())
    }

    /// Rows that are asked about at a time are not there before it, unless another time says so.
    fn date_by_question(&mut self, t: usize) {
        let at = self.hints[t]
            .at
            .clone()
            .filter(|at| self.table(t).column(at).is_some());
        if let (None, Some(at)) = (&self.table(t).time, at) {
            self.note(t, &at, Role::RowTime, &Reason::Task);
            self.schema.tables[t].time = Some(at);
        }
    }

    fn places(&self) -> Vec<Place> {
        let count = self.schema.tables.len();
        let below: Vec<Vec<usize>> = (0..count)
            .map(|t| self.children(t).iter().map(|c| c.0).collect())
            .collect();
        let mut around = below.clone();
        (0..count).for_each(|t| below[t].iter().for_each(|&child| around[child].push(t)));
        let entities: Vec<usize> = (0..count).filter(|&t| self.is_entity(t)).collect();
        let (linked, owned) = (closure(&around, &entities), closure(&below, &entities));
        let place = |t: usize| {
            let table = self.table(t);
            let is_owned = |key: &relsep_core::Reference| {
                key.table != table.name && self.position(&key.table).is_some_and(|p| owned[p])
            };
            let owner = table.references.iter().position(is_owned);
            let reached = closure(&below, &below[t]);
            let descendants: Vec<usize> = (0..count)
                .filter(|&other| other != t && reached[other])
                .collect();
            Place {
                is_linked: linked[t],
                holds_events: owned[t] || descendants.is_empty(),
                is_extension: !self.is_entity(t)
                    && (table.references.iter().any(|key| key.columns == table.key)
                        || owner.is_some_and(|k| self.is_one_to_one(t, k))),
                owner,
                descendants,
            }
        };
        (0..count).map(place).collect()
    }

    /// Whether nearly every parent by foreign key `k` has a row in table `t`, and none has two.
    fn is_one_to_one(&self, t: usize, k: usize) -> bool {
        let parent = self.position(&self.table(t).references[k].table);
        let count = parent.map_or(0, |parent| self.len(parent));
        if self.len(t) > count || (self.len(t) as f64) < AGREEING * count as f64 {
            return false;
        }
        let mut seen = hashbrown::HashSet::new();
        let parents = self.parents(t, k);
        (0..self.len(t)).all(|row| seen.insert(parents.of(row)))
    }

    /// Where time is in steps, no date can be placed.
    fn drop_other_clocks(&mut self) {
        if !(self.schema.clock.as_ref()).is_some_and(|clock| clock.coding.is_steps()) {
            return;
        }
        for t in 0..self.hints.len() {
            for name in self.open_columns(t) {
                if self
                    .table(t)
                    .column(&name)
                    .is_some_and(|c| c.kind == Kind::Time && !c.coding.is_steps())
                {
                    self.withhold(t, &name, "dates, where time is counted in steps");
                }
            }
        }
    }

    fn inherit(&mut self, t: usize, is_timed: bool) {
        for key in &mut self.schema.tables[t].references {
            if is_timed && !self.hints[t].undating.contains(&key.columns) {
                key.dating = Dating::Parent;
            }
        }
    }

    /// For each foreign key of table `t`, whether a guard of its rows starts with it.
    fn leading(&self, t: usize) -> Vec<bool> {
        let (table, guards) = (
            self.table(t),
            self.schema.guards(self.table(t), Arrival::Anyhow),
        );
        let leads = |key| {
            guards
                .iter()
                .any(|guard| guard.first().is_some_and(|first| first.1 == key))
        };
        table.references.iter().map(leads).collect()
    }

    /// The foreign key of table `t` by which its rows may take their time from a row that they are
    /// part of. An entity or a dated lookup is older than its rows by any time.
    pub(super) fn anchor(&self, t: usize, place: &Place) -> Option<usize> {
        let table = self.table(t);
        let guards = self.schema.guards(table, Arrival::FromChild);
        let starts = |k: &usize| {
            guards.iter().any(|g| {
                g.first()
                    .is_some_and(|first| *first.1 == table.references[*k])
            })
        };
        let is_owning = |k: &usize| {
            place.owner.is_none() || self.leads_to_entity(&table.references[*k].table, 0)
        };
        (0..table.references.len()).filter(starts).find(is_owning)
    }

    fn leads_to_entity(&self, table: &str, depth: usize) -> bool {
        let keys = self
            .schema
            .table(table)
            .into_iter()
            .flat_map(|table| &table.references);
        self.schema.entities.iter().any(|entity| entity == table)
            || (depth < 4
                && keys
                    .filter(|key| key.table != table)
                    .any(|key| self.leads_to_entity(&key.table, depth + 1)))
    }

    /// The one entity of each row of table `t`, if there is one, and marks the keys that lead to it.
    fn find_owners(&mut self, t: usize, owners: &[Vec<u32>], place: &Place) -> Vec<u32> {
        if self.is_entity(t) {
            return (0..self.len(t) as u32).collect();
        }
        let inherits = |&t: &usize| {
            self.table(t)
                .references
                .iter()
                .any(|key| key.dating != Dating::None)
        };
        if self.schema.entities.len() != 1 || !place.descendants.iter().chain([&t]).any(inherits) {
            return Vec::new();
        }
        let ways = (0..self.table(t).references.len()).filter_map(|k| {
            let above = &owners[self.position(&self.table(t).references[k].table)?];
            (!above.is_empty()).then(|| (k, self.parents(t, k).inherit(|row| above[row])))
        });
        let mut ways: Vec<(usize, Vec<u32>)> = ways.collect();
        let agrees = |other: &[u32]| {
            let both = other
                .iter()
                .zip(&ways[0].1)
                .filter(|pair| ![*pair.0, *pair.1].contains(&NULL));
            both.clone().filter(|(a, b)| a == b).count() as f64 >= AGREEING * both.count() as f64
        };
        if ways.is_empty() || !ways.iter().all(|way| agrees(&way.1)) {
            return Vec::new();
        }
        for (k, _) in ways.iter().filter(|_| ways.len() > 1) {
            let key = &mut self.schema.tables[t].references[*k];
            if key.dating == Dating::Parent {
                key.dating = Dating::Owner;
            }
        }
        ways.swap_remove(0).1
    }

    /// Says by which parents the rows of table `t` are dated, or how many lack their own time.
    fn tell_dating(&mut self, t: usize) {
        let table = &self.schema.tables[t];
        for key in table
            .references
            .iter()
            .filter(|key| key.dating != Dating::None)
        {
            let why = match self.schema.entities.contains(&key.table) {
                true => format!(
                    "a row has no time, and is visible when its {} is, or is the example",
                    key.table
                ),
                false => format!(
                    "a row has no time, and is visible when its {} is",
                    key.table
                ),
            };
            self.findings.push(Finding {
                parent: Some(key.table.clone()),
                overrule: Some("dates = false, in that reference".into()),
                ..Reason::inferred(why).finding(&table.name, key.columns.clone(), Role::Inherited)
            });
        }
        let Some(time) = table.time.clone() else {
            return;
        };
        let nulls = self
            .times(t, &time)
            .iter()
            .filter(|&&time| time == NEVER)
            .count();
        let own = |f: &&mut Finding| f.table == table.name && f.role == Role::RowTime;
        if let Some(finding) = self.findings.iter_mut().find(own).filter(|_| nulls > 0) {
            finding.reason += &format!("; it is missing in {nulls} rows, which no join reaches");
        }
    }
}

/// The tables that some chain of `neighbours` leads to from the `starts`, and those themselves.
fn closure(neighbours: &[Vec<usize>], starts: &[usize]) -> Vec<bool> {
    let (mut reached, mut pending) = (vec![false; neighbours.len()], starts.to_vec());
    while let Some(t) = pending.pop() {
        if !std::mem::replace(&mut reached[t], true) {
            pending.extend(&neighbours[t]);
        }
    }
    reached
}
