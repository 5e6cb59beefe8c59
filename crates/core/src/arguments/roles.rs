//! Telling things from categories and quantities.

use std::collections::BTreeMap;

use super::column::{Column, ids};
use super::domains::domains;
use crate::{Argument, Database, Role, Tuples};

/// Values are categories if some argument has each this often on average, and if there are at most
/// so many for each of those times, and in all.
const RECURRENCE: f64 = 2.0;
const CATEGORIES_A_USE: f64 = 16.0;
const CATEGORIES: f64 = 1000.0;

struct Survey<'a> {
    columns: Vec<Column<'a>>,
    domains: Vec<usize>,
    /// The domains of the ids of the examples.
    ids: Vec<usize>,
}

impl Database {
    /// What each argument of the `examples`, and then of each relation, of some facts holds.
    pub fn arguments(&self, examples: &Tuples) -> Vec<Argument> {
        let columns = Column::all(self, examples);
        let domains = domains(self, &columns);
        let ids = ids(&columns).into_iter().map(|at| domains[at]).collect();
        let survey = Survey {
            columns,
            domains,
            ids,
        };
        let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (at, &domain) in survey.domains.iter().enumerate() {
            members.entry(domain).or_default().push(at);
        }
        let mut arguments = Vec::from_iter(members.values().flat_map(|it| survey.settle(it)));
        arguments.sort_by_key(|(at, _)| *at);
        arguments.into_iter().map(|(_, it)| it).collect()
    }
}

impl Survey<'_> {
    fn is_id(&self, at: usize) -> bool {
        self.ids.contains(&self.domains[at])
    }

    /// Whether the column gives one number to each subject, and those are of another kind.
    fn is_measurement(&self, at: usize) -> bool {
        let column = &self.columns[at];
        column.relation.is_some()
            && (column.arity, column.position) == (2, 1)
            && column.words.is_empty()
            && self.columns[at - 1].distinct() == column.uses
            && (self.domains[at - 1] != self.domains[at] || self.is_id(at))
    }

    /// Whether each of its constants occurs once, beside an id: the cars of a train.
    fn is_owned(&self, at: usize) -> bool {
        let column = &self.columns[at];
        let mut beside = at - column.position..at - column.position + column.arity;
        column.uses == column.distinct() && beside.any(|other| other != at && self.is_id(other))
    }

    /// The arguments of one domain, each after the index of its column.
    fn settle(&self, members: &[usize]) -> Vec<(usize, Argument)> {
        let columns = || members.iter().map(|&at| &self.columns[at]);
        let size = columns().map(Column::distinct).max().unwrap_or(0);
        let uses = |column: &Column<'_>| column.uses as f64 / column.distinct().max(1) as f64;
        let recurrence = columns().map(uses).fold(0.0, f64::max);
        let is_described = columns().any(Column::is_subject);
        let is_whole_part = |&at: &usize| self.is_owned(at) && 2 * self.columns[at].uses > size;
        let are_parts = is_described && members.iter().any(is_whole_part);
        let is_id = self.is_id(members[0]);
        let recurs = recurrence >= RECURRENCE
            && size as f64 <= CATEGORIES.min(CATEGORIES_A_USE * recurrence);
        // Of words that no fact is about, a query can use nothing but the name.
        let are_bare_words = !is_described
            && recurrence > 1.0
            && columns().any(|it| it.words.len() > it.numbers.len());
        let is_declared = columns().any(|it| it.is_declared_constant);
        let are_named = !is_id && (recurs && !are_parts || are_bare_words || is_declared);
        let are_things = is_id || !are_named && is_described;

        let is_loose = |at: usize| {
            !are_things && self.is_measurement(at) && self.columns[at].declared.is_none()
        };
        // Measurements that nothing else ties together each have a scale of their own.
        let are_apart = members.iter().all(|&at| is_loose(at));
        let argument = |&at: &usize| {
            let column = &self.columns[at];
            let is_numeric = column.words.is_empty();
            // A weight may happen to have the range of some ids, so it is compared all the same.
            let may_measure = self.is_measurement(at) && column.declared.is_none();
            let role = match (are_named, is_numeric) {
                (true, true) => Role::Level,
                (true, false) => Role::Category,
                (false, true) if !are_things || may_measure => Role::Quantity,
                // A few words among the numbers, such as `unknown`, pass no comparison.
                (false, false) if !are_things && column.numbers.len() > column.words.len() => {
                    Role::Quantity
                }
                (false, _) => Role::Thing,
            };
            let argument = Argument {
                relation: column.relation.map(|relation| relation.name().into()),
                arity: column.arity,
                position: column.position,
                domain: if are_apart { at } else { self.domains[at] },
                role,
                is_measurement: is_loose(at),
            };
            (at, argument)
        };
        members.iter().map(argument).collect()
    }
}
