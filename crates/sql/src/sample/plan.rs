//! The order in which the tables of a sample are made.
//!
//! A sample has the parents of each of its rows, and their children by every key that is no hub.
//! Where keys form a circle, a table that is made may call for more rows of an earlier one, which
//! is then made again.

use std::collections::BTreeSet;

use relsep_core::Schema;

use crate::error::{Result, misfit};

/// A foreign key, by the places of its table, of itself in that, and of its parent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link {
    pub(super) child: usize,
    pub(super) key: usize,
    pub(super) parent: usize,
}

/// Why rows are in the sample.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Way {
    Chosen,
    /// They refer to rows of it.
    Down(Link),
    /// Rows of it refer to them.
    Up(Link),
}

/// The rows of a table that any of the ways lead to, from the latest rows of the other tables.
pub(super) struct Step {
    pub(super) table: usize,
    pub(super) ways: BTreeSet<Way>,
}

pub(super) struct Plan {
    pub(super) steps: Vec<Step>,
    /// The steps that are still due. If they would add no row, the sample is whole.
    pub(super) due: Vec<Step>,
}

/// Makes no table more than `rounds` times.
pub(super) fn plan(schema: &Schema, rounds: usize) -> Result<Plan> {
    let place = |name: &String| match schema.tables.iter().position(|it| it.name == *name) {
        Some(t) => Ok(t),
        None => misfit(format!("the schema has no table {name}")),
    };
    let [entity] = &schema.entities[..] else {
        return misfit("the schema names no entity table");
    };
    let (entity, mut links) = (place(entity)?, Vec::new());
    for (child, table) in schema.tables.iter().enumerate() {
        for (key, reference) in table.references.iter().enumerate() {
            let parent = place(&reference.table)?;
            links.push((Link { child, key, parent }, reference.hub));
        }
    }
    let len = schema.tables.len();
    let (mut ways, mut new) = (vec![BTreeSet::new(); len], vec![BTreeSet::new(); len]);
    let (mut made, mut steps) = (vec![0; len], Vec::new());
    // The tables with new ways, the longest waiting first.
    let mut waiting = vec![entity];
    new[entity].insert(Way::Chosen);
    while let Some(at) = waiting.iter().position(|&t| made[t] < rounds.max(1)) {
        let table = waiting.remove(at);
        let arrived = std::mem::take(&mut new[table]);
        ways[table].extend(&arrived);
        made[table] += 1;
        steps.push(Step {
            table,
            ways: ways[table].clone(),
        });
        for &(link, is_hub) in &links {
            // Rows that came from their parents call for no more of those.
            let goes_up = link.child == table && !arrived.iter().eq([&Way::Down(link)]);
            let up = goes_up.then_some((link.parent, Way::Up(link)));
            let down = (link.parent == table && !is_hub).then_some((link.child, Way::Down(link)));
            for (next, way) in up.into_iter().chain(down) {
                new[next].insert(way);
                if !waiting.contains(&next) {
                    waiting.push(next);
                }
            }
        }
    }
    let due = |table: usize| Step {
        table,
        ways: &ways[table] | &new[table],
    };
    let due = waiting.into_iter().map(due).collect();
    Ok(Plan { steps, due })
}
