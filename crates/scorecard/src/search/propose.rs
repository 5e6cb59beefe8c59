//! New columns, found by pushing the gradient down a route and searching its end for row filters.

use std::sync::Arc;

use hashbrown::HashSet;
use relsep_core::{BitSet, Budget};

use super::beam::{Beam, Width};
use super::pool::Pool;
use super::scan::Pulls;
use crate::column::Column;
use crate::rule::Rule;
use crate::space::{LANES, Route, Space};

const FILTER_WIDTH: Width = Width {
    cells: [FILTER_CELLS, FILTER_CELLS / 2],
    parents: [FILTER_PARENTS, FILTER_PARENTS - 1],
    results: [6, 6, 4],
};
const FILTER_CELLS: usize = 1_000_000;
const FILTER_PARENTS: usize = 3;
/// The proposed columns that a node other than the root keeps.
const INNER_ROOM: usize = 48;
/// The work of a round's proposals, per example and in all.
const WORK_PER_EXAMPLE: usize = 1000;
const LEAST_WORK: usize = 500_000;
/// The first round may do the work of this many.
const FIRST_ROUND: f32 = 6.0;

/// The pools of one search, and its account of which routes pay.
pub(super) struct Proposer<'a> {
    space: &'a Space<'a>,
    pub(super) pools: Vec<Pool>,
    /// For each node, how each of its routes has done.
    records: Vec<Vec<Record>>,
    /// The work that may still be spent.
    credit: f32,
    price: f32,
}

#[derive(Clone)]
struct Record {
    /// The best score of its last proposals, over the best of all at that time.
    success: f32,
    /// The rounds since it was last tried.
    idle: u32,
    tries: usize,
    /// The window in which its last proposals did best.
    window: usize,
}

impl<'a> Proposer<'a> {
    pub(super) fn new(space: &'a Space<'a>, price: f32) -> Self {
        let untried = Record {
            success: 1.0,
            idle: 0,
            tries: 0,
            window: 0,
        };
        let nodes = space.nodes.iter();
        let mut proposer = Self {
            space,
            pools: nodes.clone().map(|n| Pool::new(&n.columns)).collect(),
            records: nodes
                .map(|n| vec![untried.clone(); n.routes.len()])
                .collect(),
            credit: 0.0,
            price,
        };
        proposer.credit = (FIRST_ROUND - 1.0) * proposer.allowance();
        proposer
    }

    fn allowance(&self) -> f32 {
        (LEAST_WORK + WORK_PER_EXAMPLE * self.space.nodes[0].len.min(10_000)) as f32
    }

    /// Adds columns to the root's pool, for the routes that are most due. `benchmark` is a score
    /// that counts as full success.
    pub(super) fn propose(&mut self, pulls: &[[f32; 2]], benchmark: f32, budget: &Budget) {
        self.credit = self.credit.min(FIRST_ROUND * self.allowance()) + self.allowance();
        let packed = Pulls::new(pulls);
        for route in self.due(0) {
            if self.credit <= 0.0 || budget.check().is_err() {
                break;
            }
            self.follow(0, route, pulls, &packed, benchmark);
        }
    }

    /// The routes of a node, those first that promise most for their cost.
    fn due(&mut self, node: usize) -> Vec<usize> {
        self.records[node]
            .iter_mut()
            .for_each(|record| record.idle += 1);
        let priority = |at: usize| {
            let (record, route) = (&self.records[node][at], &self.space.nodes[node].routes[at]);
            let novelty = if record.tries == 0 { 4.0 } else { 1.0 };
            let cost = (self.cost(route) as f32).sqrt() * route.path.steps.len() as f32;
            novelty * record.success.powi(2) * record.idle as f32 / cost
        };
        let mut order: Vec<usize> = (0..self.records[node].len()).collect();
        order.sort_by(|&a, &b| priority(b).total_cmp(&priority(a)));
        order
    }

    /// About the cells and list entries that one try reads.
    fn cost(&self, route: &Route) -> usize {
        let end = self.space.nodes[route.end].len + 100;
        let scan = (end * self.pools[route.end].len()).min(FILTER_CELLS.max(24 * end));
        4 * route.targets.len() + 4 * scan + 20 * end + 200 * (route.len() + 500)
    }

    fn follow(
        &mut self,
        node: usize,
        at: usize,
        pulls: &[[f32; 2]],
        packed: &Pulls,
        benchmark: f32,
    ) {
        let space = self.space;
        let route = &space.nodes[node].routes[at];
        self.credit -= self.cost(route) as f32;
        let record = &self.records[node][at];
        let window = match record.tries % 2 {
            0 => record.tries / 2 % route.windows.len(),
            _ => record.window,
        };
        let pushed = route.push_down(window, pulls, space.nodes[route.end].len);
        let below = Pulls::new(&pushed);
        if let Some(&next) = self.due(route.end).first() {
            self.follow(route.end, next, &pushed, &below, benchmark);
        }
        let filters = self.filters(route, below);
        let columns = match &filters[..] {
            [] => Vec::new(),
            _ => space.filter_columns(route, &filters, node == 0, Some(window)),
        };
        let (best, columns) = self.best_of(columns, packed);
        let mut record = Record {
            success: (best / benchmark.max(best).max(1.0)).max(0.15),
            idle: 0,
            tries: self.records[node][at].tries + 1,
            ..self.records[node][at]
        };
        if record.success >= self.records[node][at].success {
            record.window = window;
        }
        self.records[node][at] = record;
        self.pools[node].extend(columns);
    }

    /// Distinct filters on the end of a route, with the rows that pass each.
    fn filters(&mut self, route: &Route, pulls: Pulls) -> Vec<(Rule, BitSet)> {
        let len = pulls.len();
        let beam = Beam {
            pool: &mut self.pools[route.end],
            pulls,
            width: FILTER_WIDTH,
            max_atoms: self.space.max_atoms.saturating_sub(route.path.steps.len()),
            price: self.price,
        };
        let mut rules: Vec<Rule> = beam.search(&[]).into_iter().map(|found| found.1).collect();
        self.pools[route.end].evict(INNER_ROOM);
        // The two sides of a test pull alike, but their counts are different features.
        let singles = rules.iter().filter(|rule| rule.0.len() == 1).take(3);
        let opposites: Vec<_> = singles.filter_map(|rule| rule.0[0].opposite()).collect();
        rules.extend(opposites.into_iter().map(|literal| Rule(vec![literal])));
        rules.sort_by_key(Rule::atoms);
        let mut seen = HashSet::new();
        let filters = rules.into_iter().map(|rule| (rule.rows(len), rule));
        let distinct = filters.filter(|(rows, _)| !rows.is_empty() && seen.insert(rows.clone()));
        distinct
            .map(|(rows, rule)| (rule, rows))
            .take(LANES)
            .collect()
    }

    /// The best score of any of the columns, and the better half of them.
    fn best_of(&self, columns: Vec<Column>, pulls: &Pulls) -> (f32, Vec<Arc<Column>>) {
        let columns: Vec<Arc<Column>> = columns.into_iter().map(Arc::new).collect();
        let scored = pulls.scan(&columns.iter().collect::<Vec<_>>(), self.price);
        let mut tests: Vec<_> = scored.into_iter().flatten().collect();
        tests.sort_by(|a, b| b.0.total_cmp(&a.0));
        let best = tests.first().map_or(0.0, |test| test.0);
        (
            best,
            tests
                .into_iter()
                .take(LANES * 3 / 4)
                .map(|t| t.1.column)
                .collect(),
        )
    }
}
