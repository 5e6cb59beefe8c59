//! New columns, found by pushing the gradient down a route and searching its end for row filters.

use std::sync::Arc;

use hashbrown::HashSet;
use relsep_core::{BitSet, Budget};

use super::beam::{Beam, Parent, Width};
use super::gradients::{Gradients, PARENTS, SCANNED};
use super::miner::Miner;
use super::motif::Matcher;
use super::pool::Pool;
use super::ratios::Ratios;
use super::scan::Scan;
use super::words;
use crate::column::{Column, Literal, Rule, Source, Split};
use crate::limits::Limits;
use crate::space::{LANES, Route, Space};
use crate::tuning::TESTS;

/// The searches among the examples' columns, for a line and for an exact rule, and among a filter's.
const LINE_WIDTH: Width = Width {
    cells: [3_000_000, 1_000_000],
    deepenings: 1,
    kept: [40, 2],
    tests: TESTS,
};
const RULE_WIDTH: Width = Width {
    cells: [2_000_000, 1_000_000],
    deepenings: 1,
    kept: [32, 4],
    tests: 4,
};
const FILTER_WIDTH: Width = Width {
    cells: [600_000; 2],
    deepenings: 1,
    kept: [8, 3],
    tests: 4,
};
/// The proposed columns that the root keeps.
const ROOT_ROOM: usize = 300;
/// The most promising numbers, of which ratios are made.
const LEADING: usize = 8;
/// The rows that a scan for filters reads: this many for each example, within these bounds.
const ROWS_PER_EXAMPLE: usize = 4;

const LEAST_ROWS: usize = 1_500;

const MOST_ROWS: usize = 12_000;

/// The share of the last round's best score that a colour needs to start a motif.
const MOTIF_BAR: f32 = 0.3;

/// The filters that one try counts.
const COUNTED: usize = 16;

/// The proposed columns that a node other than the root keeps.
const INNER_ROOM: usize = 48;

/// The work of a round's proposals, per example and in all.
const WORK_PER_EXAMPLE: usize = 1500;

const LEAST_WORK: usize = 200_000;

/// What is expected of a route that was never tried falls by this with each join.
const LENGTH_DOUBT: f32 = 0.85;

/// The first round may do the work of this many.
const FIRST_ROUND: f32 = 3.0;

/// The pools of one search, and its account of which routes pay.
pub(crate) struct Proposer<'a> {
    space: &'a Space<'a>,
    pools: Vec<Pool>,
    /// For each node, how each of its routes has done.
    records: Vec<Vec<Record>>,
    /// The work that may still be spent.
    credit: f32,
    price: f32,
    ratios: Ratios,
    matcher: Matcher,
}

struct Record {
    /// The best score of its last proposals, over the best of all at that time.
    success: f32,
    /// The rounds since it was last tried.
    idle: u32,
    tries: usize,
    /// The window in which its last proposals did best.
    window: usize,
    /// The filters that did best, which the next try extends.
    leads: Vec<Rule>,
}

/// The slopes on the rows of a node, as they are and rounded.
type NodeSlopes<'a> = (&'a [[f32; 2]], &'a Gradients);

impl<'a> Proposer<'a> {
    /// The lines of the card that a round tries to extend.
    pub(crate) const EXTENDED: usize = 4;

    pub(crate) fn new(space: &'a Space<'a>, price: f32) -> Self {
        let untried = |route: &Route| Record {
            success: LENGTH_DOUBT.powi(route.path.atoms() as i32 - 1) * route.reach().sqrt(),
            idle: 0,
            tries: 0,
            window: 0,
            leads: Vec::new(),
        };
        let nodes = space.nodes.iter();
        let mut proposer = Self {
            space,
            pools: nodes.clone().map(|n| Pool::new(&n.columns)).collect(),
            records: (nodes.map(|n| n.routes.iter().map(untried).collect())).collect(),
            credit: 0.0,
            price,
            ratios: Ratios::default(),
            matcher: Matcher::default(),
        };
        proposer.credit = (FIRST_ROUND - 1.0) * proposer.allowance();
        proposer
    }

    fn allowance(&self) -> f32 {
        (LEAST_WORK + WORK_PER_EXAMPLE * self.space.nodes[0].len.min(10_000)) as f32
    }

    /// Tests and conjunctions that follow the `slopes`, some of which extend the `known` ones.
    /// The filters in the `model` are refined too. `benchmark` is a score that counts as full success.
    pub(crate) fn rules(
        &mut self,
        slopes: &[[f32; 2]],
        model: &[&Rule],
        known: Vec<Parent>,
        (benchmark, limits): (f32, &Limits),
        budget: &Budget,
    ) -> Vec<Rule> {
        let (root, rounded) = (&self.space.nodes[0], Gradients::new(slopes, SCANNED));
        self.propose((slopes, &rounded), model, benchmark, budget);
        let own = model
            .iter()
            .flat_map(|rule| &rule.0)
            .map(|test| &test.column);
        let leading = Vec::from_iter(
            own.filter(|column| column.values.is_some())
                .chain(self.pools[0].leading(LEADING)),
        );
        let mut new = self.ratios.new_pairs(&leading, &root.columns);
        new.extend(
            root.texts
                .iter()
                .flat_map(|text| words::lists(text, slopes, self.price)),
        );
        new.retain(|column| self.space.admits(column));
        self.pools[0].extend(new.into_iter().map(Arc::new));
        let found = self.search(&rounded, LINE_WIDTH, known);
        let tested = found
            .iter()
            .flat_map(|rule| &rule.0)
            .map(|test| &test.column);
        let unfit = HashSet::<u64>::from_iter(
            tested
                .filter(|it| limits.words_of_column(it).is_none())
                .map(|it| it.fingerprint),
        );
        self.pools[0].ban(|column| !unfit.contains(&column.fingerprint));
        self.pools[0].evict(ROOT_ROOM);
        found
    }

    /// Tests that follow the `slopes`, for an exact rule. The filters of the `lead` are refined too.
    pub(crate) fn tests(
        &mut self,
        slopes: &[[f32; 2]],
        lead: &Rule,
        budget: &Budget,
    ) -> Vec<Literal> {
        let rounded = Gradients::new(slopes, SCANNED);
        self.propose((slopes, &rounded), &[lead], 0.0, budget);
        (self
            .search(&rounded, RULE_WIDTH, Vec::new())
            .into_iter()
            .flat_map(|rule| rule.0))
        .collect()
    }

    fn search(&mut self, slopes: &Gradients, width: Width, known: Vec<Parent>) -> Vec<Rule> {
        let (pool, max_atoms, price) = (&mut self.pools[0], self.space.max_atoms, self.price);
        let found = Beam {
            pool,
            slopes,
            width,
            max_atoms,
            price,
        }
        .search(known);
        found.into_iter().map(|found| found.1).collect()
    }

    /// Adds columns to the root's pool, for the routes that are most due.
    fn propose(&mut self, slopes: NodeSlopes, model: &[&Rule], benchmark: f32, budget: &Budget) {
        self.credit = self.credit.min((FIRST_ROUND - 1.0) * self.allowance()) + self.allowance();
        for route in self.space.nodes[0]
            .routes
            .iter()
            .filter(|r| !r.censuses.is_empty())
        {
            self.mine(route, slopes.0, benchmark);
        }
        for route in self.due(0) {
            if self.credit <= 0.0 || budget.check().is_err() {
                break;
            }
            self.follow(0, route, slopes, model, benchmark);
        }
    }

    /// Adds the counts of motifs to the root's pool, and the motifs to that of the route's end.
    fn mine(&mut self, route: &Route, slopes: &[[f32; 2]], benchmark: f32) {
        let room = self.space.max_atoms.saturating_sub(route.path.atoms());
        let bar = (MOTIF_BAR * benchmark).max(2.0);
        let motifs =
            Miner::new(slopes, self.price, &mut self.matcher).mine(&route.censuses, bar, room);
        let motifs: Vec<Arc<Column>> = motifs.into_iter().map(Arc::new).collect();
        let filter = |motif| {
            let test = Literal::new(motif, Split::AtLeast(0));
            (Rule(vec![test.clone()]), test.rows())
        };
        for filters in motifs.iter().map(filter).collect::<Vec<_>>().chunks(LANES) {
            let columns = self.space.filter_columns(route, filters, false, None);
            self.pools[0].extend(columns.into_iter().map(Arc::new));
        }
        self.pools[route.end].extend(motifs);
    }

    /// The routes of a node, those first that promise most for their cost.
    fn due(&mut self, node: usize) -> Vec<usize> {
        (self.records[node].iter_mut()).for_each(|record| record.idle += 1);
        let priority = |(record, route): (&Record, &Route)| {
            let cost = (self.cost(route) as f32 * route.path.atoms() as f32).sqrt();
            record.success.powi(2) * record.idle as f32 / cost
        };
        let routes = self.records[node]
            .iter()
            .zip(&self.space.nodes[node].routes);
        let priorities: Vec<f32> = routes.map(priority).collect();
        let routes = &self.space.nodes[node].routes;
        let mut order: Vec<usize> = (0..routes.len()).collect();
        let has_tests = |end: usize| self.pools[end].len() + self.space.nodes[end].texts.len() > 0;
        order.retain(|&at| has_tests(routes[at].end));
        order.sort_by(|&a, &b| priorities[b].total_cmp(&priorities[a]));
        order
    }

    fn scanned_rows(&self) -> usize {
        (ROWS_PER_EXAMPLE * self.space.nodes[0].len).clamp(LEAST_ROWS, MOST_ROWS)
    }

    /// About the cells and list entries that one try reads.
    fn cost(&self, route: &Route) -> usize {
        let end = self.space.nodes[route.end].len;
        let rows = end.min(self.scanned_rows()) + 300;
        let scan = (rows * self.pools[route.end].len()).min(FILTER_WIDTH.cells[0]);
        3 * route.targets.len() + 2 * scan + 12 * end + 100 * (route.len() + 400)
    }

    fn follow(
        &mut self,
        node: usize,
        at: usize,
        slopes: NodeSlopes,
        model: &[&Rule],
        benchmark: f32,
    ) {
        let space = self.space;
        let route = &space.nodes[node].routes[at];
        self.credit -= self.cost(route) as f32;
        let record = &mut self.records[node][at];
        let window = match record.tries % 2 {
            0 => record.tries / 2 % route.windows.len(),
            _ => record.window,
        };
        let mut used = filters_on(route, model);
        let turn = 4 * record.tries % used.len().max(1);
        used.rotate_left(turn);
        let leads = std::mem::take(&mut record.leads);

        let pushed = route.push_down(window, slopes.0, space.nodes[route.end].len);
        let below = Gradients::new(&pushed, self.scanned_rows());
        if let Some(&next) = self.due(route.end).first() {
            self.follow(route.end, next, (&pushed, &below), &used, benchmark);
        }
        let texts = space.nodes[route.end].texts.iter();
        let mentions = texts.flat_map(|text| words::lists(text, &pushed, self.price));
        self.pools[route.end].extend(mentions.map(Arc::new));
        let filters = self.filters(route, &below, &used, leads);
        let count = |filters| space.filter_columns(route, filters, node == 0, Some(window));
        let (best, columns) = self.best_of(filters.chunks(LANES).flat_map(count), slopes.1);

        let record = &mut self.records[node][at];
        let success = (best / benchmark.max(best).max(1.0)).max(0.15);
        if success >= record.success {
            record.window = window;
        }
        (record.success, record.idle, record.tries) = (success, 0, record.tries + 1);
        let leads = columns.iter().filter_map(|column| column.source.filter());
        record.leads = leads.take(3).cloned().collect();
        self.pools[node].extend(columns);
    }

    /// Distinct filters on the end of a route, with the rows that pass each.
    fn filters(
        &mut self,
        route: &Route,
        slopes: &Gradients,
        used: &[&Rule],
        leads: Vec<Rule>,
    ) -> Vec<(Rule, BitSet)> {
        let len = slopes.universe;
        let used = &used[..used.len().min(4)];
        let refined = used
            .iter()
            .map(|&rule| Parent::new(rule.clone(), len, true));
        let led = leads.into_iter().map(|rule| Parent::new(rule, len, false));
        let beam = Beam {
            pool: &mut self.pools[route.end],
            slopes,
            width: FILTER_WIDTH,
            max_atoms: self.space.max_atoms.saturating_sub(route.path.atoms()),
            price: self.price,
        };
        let found = beam.search(refined.chain(led).take(PARENTS - 1));
        self.pools[route.end].evict(INNER_ROOM);

        // The two sides of a test gain alike, but their counts are different features.
        let (singles, longer): (Vec<Rule>, Vec<Rule>) =
            (found.into_iter().map(|found| found.1)).partition(|rule| rule.0.len() == 1);
        let opposite = |rule: &Rule| Some(Rule(vec![rule.0[0].opposite()?]));
        let singles = singles.iter().take(COUNTED / 4);
        let both_sides = singles
            .flat_map(|rule| [Some(rule.clone()), opposite(rule)])
            .flatten();
        let mut seen = HashSet::new();
        let filters = both_sides.chain(longer).map(|rule| (rule.rows(len), rule));
        let distinct = filters.filter(|(rows, _)| !rows.is_empty() && seen.insert(rows.clone()));
        (distinct.map(|(rows, rule)| (rule, rows)).take(COUNTED)).collect()
    }

    /// The best score of any of the columns, and the better of them, the best first.
    fn best_of(
        &self,
        columns: impl Iterator<Item = Column>,
        slopes: &Gradients,
    ) -> (f32, Vec<Arc<Column>>) {
        let columns: Vec<Arc<Column>> = columns.map(Arc::new).collect();
        let mut bars = [f32::INFINITY; PARENTS];
        bars[0] = f32::MIN;
        let (panel, price) = (
            slopes.panel(&[(&BitSet::full(slopes.universe), false)]),
            self.price,
        );
        let mut tests = Scan { panel, bars, price }.run(&columns.iter().collect::<Vec<_>>());
        tests.sort_by(|a, b| b.score.total_cmp(&a.score));
        let better = tests.iter().take(COUNTED * 3 / 4);
        let best = tests.first().map_or(0.0, |test| test.score);
        (
            best,
            better.map(|test| columns[test.column].clone()).collect(),
        )
    }
}

/// The filters that the rules count along a route.
fn filters_on<'a>(route: &Route, rules: &[&'a Rule]) -> Vec<&'a Rule> {
    let columns = rules
        .iter()
        .flat_map(|rule| &rule.0)
        .map(|test| &test.column);
    let along = columns.filter(|column| Arc::ptr_eq(&column.path, &route.path));
    along
        .filter_map(|column| Source::filter(&column.source))
        .collect()
}
