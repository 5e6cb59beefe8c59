//! The aggregates that are worked out before any label is seen, the shortest first.

use rayon::prelude::*;
use relsep_core::{BitSet, Budget};

use super::Space;
use super::aggregate::{LANES, Wanted};
use super::attributes::Numbers;
use super::node::Node;
use super::route::Route;
use crate::Kinds;
use crate::column::{Cells, Column, Literal, Rule, Split};

/// The most common values of a category that get a count of their own.
const SEED_CATEGORIES: usize = 8;

/// The conditions on a cycle that are also counted in pairs.
const PAIRED: usize = 24;

/// The work, in cells and list entries, allowed for the examples' seeds and for another node's.
const ROOT_WORK: usize = 40_000_000;

const INNER_WORK: usize = 4_000_000;

const ROOT_COLUMNS: usize = 1500;

const INNER_COLUMNS: usize = 40;

/// Conditions on cycles are many, long and cheap, so they have their own room.
const CYCLE_COLUMNS: usize = 3000;

enum Seed<'a> {
    Filter(Rule),
    Numbers(&'a Numbers<'a>),
}

struct Plan<'a> {
    route: usize,
    seed: Seed<'a>,
    atoms: usize,
}

impl Space<'_> {
    /// The seeds of a node with these routes, whose ends are already in the space.
    pub(super) fn seeds(&self, routes: &[Route], is_root: bool, budget: &Budget) -> Vec<Column> {
        let mut plans = Vec::new();
        for (at, route) in routes.iter().enumerate() {
            let mut plan = |seed, atoms: usize| {
                let atoms = atoms + route.path.atoms();
                plans.push(Plan {
                    route: at,
                    seed,
                    atoms,
                });
            };
            let end = &self.nodes[route.end];
            for rule in common_filters(route, end) {
                let atoms = rule.atoms();
                plan(Seed::Filter(rule), atoms);
            }
            let wanted = |numbers: &&Numbers| {
                route.path.cycle.is_none() && (is_root || numbers.path.steps.is_empty())
            };
            for numbers in end.numbers.iter().filter(wanted) {
                plan(Seed::Numbers(numbers), 1 + numbers.path.steps.len());
            }
        }
        plans.retain(|plan| plan.atoms <= self.max_atoms);
        plans.sort_by_key(|plan| plan.atoms);

        let (mut work, mut room) = match is_root {
            true => (ROOT_WORK, ROOT_COLUMNS),
            false => (INNER_WORK, INNER_COLUMNS),
        };
        let mut cycle_room = CYCLE_COLUMNS;
        let mut filters: Vec<Vec<Rule>> = vec![Vec::new(); routes.len()];
        let mut numbers = Vec::new();
        for plan in plans {
            let route = &routes[plan.route];
            let (columns, passes) = match &plan.seed {
                Seed::Filter(_) if route.path.cycle.is_some() => (1, route.targets.len() / 4),
                Seed::Filter(_) => (2 * route.windows.len(), route.targets.len() / 4),
                Seed::Numbers(_) => (4 * route.windows.len(), route.targets.len()),
            };
            let cost = columns * (route.len() + route.marks.len() / 8) + passes;
            let essential = matches!(&plan.seed, Seed::Filter(rule) if rule.0.is_empty());
            let room = if route.path.cycle.is_some() {
                &mut cycle_room
            } else {
                &mut room
            };
            if essential || (cost <= work && columns <= *room) {
                (work, *room) = (work.saturating_sub(cost), room.saturating_sub(columns));
                match plan.seed {
                    Seed::Filter(rule) => filters[plan.route].push(rule),
                    Seed::Numbers(values) => numbers.push((route, values)),
                }
            }
        }

        let batches = routes.par_iter().zip(&filters);
        let batches =
            batches.flat_map(|(route, rules)| rules.par_chunks(LANES).map(move |r| (route, r)));
        let counted = batches
            .filter(|_| budget.check().is_ok())
            .flat_map_iter(|(route, rules)| {
                let len = self.nodes[route.end].len;
                let rows = |rule: &Rule| (rule.clone(), rule.rows(len));
                self.filter_columns(
                    route,
                    &rules.iter().map(rows).collect::<Vec<_>>(),
                    is_root,
                    None,
                )
            });
        let summed = numbers.into_par_iter().filter(|_| budget.check().is_ok());
        let summed = summed.flat_map_iter(|(route, values)| route.number_columns(values, is_root));
        counted.chain(summed).collect()
    }

    /// The columns that up to [`LANES`] filters give over a route, in one window or all.
    pub(crate) fn filter_columns(
        &self,
        route: &Route,
        filters: &[(Rule, BitSet)],
        is_root: bool,
        window: Option<usize>,
    ) -> Vec<Column> {
        let ends_dated = route.path.dated.map(|at| at + 1) == Some(route.path.steps.len());
        let ages = ends_dated && self.kinds == Kinds::Aggregate;
        let dates = self.nodes[route.end].dates.as_ref().filter(|_| ages);
        let wanted = Wanted {
            recency: dates.map(|dates| (dates, &self.cutoffs[..])),
            // A query can only say of a cycle that it has a match.
            kinds: if route.path.cycle.is_some() {
                Kinds::Exists
            } else {
                self.kinds
            },
            shares: is_root,
            window,
        };
        let mut columns = route.count_columns(filters, wanted);
        columns.retain(|column| {
            column.atoms <= self.max_atoms && !(is_root && self.drift.is_in(column))
        });
        columns
    }
}

/// No filter, each yes/no column of the end, and the most common values of each category there.
fn common_filters(route: &Route, end: &Node) -> Vec<Rule> {
    let mut rules = vec![Rule::default()];
    for column in &end.columns {
        let mut add = |split| rules.push(Rule(vec![Literal::new(column, split)]));
        match &column.cells {
            Cells::Ordered { cuts, .. } if cuts.len() == 1 => add(Split::AtLeast(0)),
            Cells::Ordered { .. } => {}
            Cells::Category { codes, names } => {
                let mut counts = vec![0usize; names.len() + 1];
                let sample = route.targets.iter().step_by(1 + route.targets.len() / 4096);
                sample.for_each(|&row| counts[codes[row as usize] as usize] += 1);
                let total: usize = counts.iter().sum();
                let mut common: Vec<usize> = (1..counts.len()).collect();
                common.retain(|&code| counts[code] * 100 >= total);
                common.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
                for code in common.into_iter().take(SEED_CATEGORIES) {
                    add(Split::In(vec![code as u32]));
                }
            }
        }
    }
    // Conditions on a cycle often say nothing until there is one on each side.
    if route.path.cycle.is_some() {
        let singles: Vec<Literal> = rules
            .iter()
            .flat_map(|rule| rule.0.clone())
            .take(PAIRED)
            .collect();
        for (a, b) in singles
            .iter()
            .flat_map(|a| singles.iter().map(move |b| (a, b)))
        {
            rules.extend(
                (a.column.path.var < b.column.path.var).then(|| Rule(vec![a.clone(), b.clone()])),
            );
        }
    }
    rules
}
