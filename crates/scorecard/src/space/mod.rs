//! Everything that the search needs of the database, prepared once and without the labels.
//!
//! The schema is unfolded into a tree of nodes. The root's rows are the examples, and another node's
//! are the rows at the end of one path. Each node has columns, and routes to the nodes below it.

mod aggregate;
mod attributes;
mod calendar;
mod census;
mod colours;
mod constants;
mod cycles;
mod delays;
mod draft;
mod expand;
mod history;
mod hop;
mod lists;
mod merge;
mod node;
mod route;
mod seeds;
mod text;

use std::sync::Arc;

use hashbrown::HashSet;
use rayon::prelude::*;
use relsep_core::{Budget, Database, Time, Tuples};

use crate::column::Column;
use crate::cuts::Unit;
use crate::{Kinds, Options};
use calendar::Drift;
use draft::{Draft, Lookup};
use node::Node;

pub(crate) use aggregate::LANES;
pub(crate) use census::{Census, Colouring};
pub(crate) use route::Route;
pub(crate) use text::Vocabulary;

pub(crate) struct Space<'a> {
    /// The root first.
    pub(crate) nodes: Vec<Node<'a>>,
    pub(crate) max_atoms: usize,
    kinds: Kinds,
    /// One for each example, or none.
    cutoffs: Vec<Time>,
    drift: Drift,
}

impl<'a> Space<'a> {
    /// Once the budget has run out, no more aggregates are added.
    pub(crate) fn new(
        db: &'a Database,
        tuples: &Tuples,
        options: &Options,
        budget: &Budget,
    ) -> Self {
        let cutoffs: Vec<Time> = db.cutoffs(tuples);
        let drafts = expand::unfold(
            db,
            tuples,
            &cutoffs,
            options.atoms(),
            &options.barred_joins,
            budget,
        );
        let _step = tracing::debug_span!("prepare", nodes = drafts.len()).entered();
        let mut space = Self {
            nodes: drafts.iter().map(|_| Node::default()).collect(),
            max_atoms: options.atoms(),
            kinds: options.kinds,
            drift: Drift::new(&cutoffs),
            cutoffs,
        };
        let mut waiting: Vec<_> = drafts.into_iter().enumerate().collect();
        while let Some(deepest) = waiting.iter().map(|entry| entry.1.steps).max() {
            let level: Vec<_> =
                (waiting.extract_if(.., |entry| entry.1.steps == deepest)).collect();
            let node = |(at, draft)| (at, space.node(db, draft, at == 0, budget));
            let nodes: Vec<_> = level.into_par_iter().with_max_len(1).map(node).collect();
            for (at, node) in nodes {
                space.nodes[at] = node;
            }
        }
        space.nodes.iter_mut().for_each(|node| node.numbers.clear());
        space
    }

    /// Whether a new column of the examples is short enough, and does not merely follow the cutoff.
    pub(crate) fn admits(&self, column: &Column) -> bool {
        column.atoms <= self.max_atoms && !self.drift.is_in(column)
    }

    fn node(&self, db: &'a Database, draft: Draft, is_root: bool, budget: &Budget) -> Node<'a> {
        let cutoffs = if is_root { &self.cutoffs[..] } else { &[] };
        let aggregates = self.kinds == Kinds::Aggregate;
        // A dated list of an inner node only serves to extend the examples' lists.
        let usable = draft
            .lists
            .into_par_iter()
            .filter(|l| is_root || l.path.dated.is_none());
        let route = |lists| {
            let mut route = Route::new(lists, cutoffs, aggregates.then(|| Unit::of_age(db)));
            let own = route.path.steps.len() == 1 && route.path.dated.is_none();
            if is_root && own && self.kinds >= Kinds::Count {
                route.censuses = Census::all(&self.nodes, &route);
            }
            route
        };
        let routes: Vec<Route> = usable.map(route).collect();

        // An inner row stands for one state of its own values, and not of its parents'.
        let moments = |lookup: &Lookup| match (is_root, lookup.path.steps.is_empty()) {
            (true, _) => cutoffs,
            (false, true) => &draft.moments[..],
            (false, false) => &[],
        };
        let lookups = draft.lookups.par_iter();
        let mut columns: Vec<Column> = lookups
            .flat_map_iter(|l| l.columns(db, cutoffs, moments(l), self.kinds, is_root))
            .collect();
        if is_root && aggregates {
            columns.extend(calendar::columns(db, cutoffs));
            let history = |route: &Route| history::columns(route, &self.nodes[route.end], cutoffs);
            columns.par_extend(routes.par_iter().flat_map_iter(history));
        }
        columns.extend(self.seeds(&routes, is_root, budget));
        columns.retain(|column| !(is_root && self.drift.is_in(column)));
        columns.sort_by_key(|column| column.atoms);
        let mut seen = HashSet::new();
        columns.retain(|column| column.atoms <= self.max_atoms && seen.insert(column.fingerprint));

        let summed = draft.lookups.par_iter().filter(|_| aggregates && !is_root);
        Node {
            len: draft.len,
            columns: columns.into_iter().map(Arc::new).collect(),
            texts: (draft
                .lookups
                .iter()
                .flat_map(|it| it.texts(db, moments(it))))
            .collect(),
            routes,
            numbers: summed
                .flat_map_iter(|lookup| lookup.numbers(db, moments(lookup)))
                .collect(),
            dates: draft
                .lookups
                .first()
                .filter(|_| !is_root)
                .and_then(|own| own.dates(db)),
        }
    }
}
