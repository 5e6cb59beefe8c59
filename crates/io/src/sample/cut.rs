//! Cutting the neighbourhoods of a sample out of files or a database.
//!
//! A feature must have the same value on the cut as on the whole database. So the cut has the
//! parents of each of its rows, and either all children along a foreign key, or else that key is
//! marked as one that no feature may follow downwards. Those are the hubs: keys whose parents, such
//! as products or districts, lead to most of the database.

use super::outline::Outline;
use super::reach::{Graph, Keys, Link, Reach, filters, spell};
use super::seeds::Seeds;
use crate::error::{Result, listed};
use crate::examples_file::ExamplesFile;
use crate::raw::{self, RawTable};
use crate::source::engine::{Filling, Scan, Value};
use crate::tables::{self, Layout};

/// Data of at most this many rows is read whole, and a cut may always have as many. Tests have small tables.
pub(super) const SMALL: usize = if cfg!(test) { 500 } else { 200_000 };

/// A cut may have this many times the sample's share of all rows.
pub(super) const SLACK: usize = 4;

/// The neighbourhoods of some entities.
pub(super) struct Cut {
    pub(super) tables: Vec<RawTable>,
    /// With the hubs marked.
    pub(super) layouts: Vec<Layout>,
    /// Those of a file of examples that are about these entities.
    pub(super) examples: Option<ExamplesFile>,
    /// It has every example of at most this rank.
    pub(super) bound: u64,
    /// The hubs that it found, each with a warning.
    pub(super) hubs: Vec<(Link, String)>,
}

/// The cut for the entities of least rank, given their number and the seed. If the tables are to
/// be read whole, gives the cause, or none if that is little more than the cut.
pub(super) fn cut(
    scan: &mut dyn Scan,
    outline: &Outline,
    examples: Option<&ExamplesFile>,
    sample: (usize, u64),
) -> Result<Result<Cut, Option<String>>> {
    let _step = tracing::debug_span!("cut").entered();
    let (mut tables, mut layouts) = (outline.tables.clone(), outline.layouts.clone());
    let graph = Graph {
        tables: &outline.tables,
        layouts: &outline.layouts,
    };
    if let Some(cause) = graph.lacking_key() {
        return Ok(Err(Some(cause)));
    }
    let seeds = match (examples, layouts.iter().position(|it| it.is_entity)) {
        (Some(file), _) => Seeds::of_examples(file, graph, &outline.rows, sample)?,
        (None, Some(entity)) => Seeds::of_table(scan, graph, entity, sample)?,
        (None, None) => return Ok(Err(None)),
    };
    let (all, share) = (
        outline.rows.iter().sum::<usize>(),
        seeds.share * SLACK as f64,
    );
    if share >= 1.0 {
        return Ok(Err(None));
    }

    // Without the entities' own children there would be little to learn from.
    let mut reach = Reach::new(seeds.keys);
    let is_own =
        |&link: &Link| layouts[graph.join(link).parent].is_entity && !graph.join(link).is_hub;
    let own = Vec::from_iter(graph.links().filter(is_own));
    own.iter().for_each(|&link| reach.open(graph, link));
    if !reach.close(scan, graph, all / 2)? {
        let own = listed(own.iter().map(|&link| graph.label(link)));
        return Ok(Err(Some(format!(
            "the entities lead to each other, or to most rows, through {own} and the keys of those \
             tables; to prevent that, leave a reference out in a schema file"
        ))));
    }
    let limit = SMALL.max((all as f64 * share) as usize).max(2 * reach.rows);
    let mut hubs = Vec::new();
    for link in widen(scan, graph, &mut reach, limit)? {
        let (child, parent) = (&tables[link.0].name, &tables[graph.join(link).parent].name);
        hubs.push((
            link,
            format!(
                "{} is a hub: all {child} rows of each {parent} would take the sample past {limit} \
                 rows, so no feature goes from {parent} to {child} by that key",
                graph.label(link)
            ),
        ));
        layouts[link.0].joins[link.1].is_hub = true;
    }
    for (t, table) in tables
        .iter_mut()
        .enumerate()
        .filter(|it| it.1.values_of.is_none())
    {
        fetch(scan, graph, &reach, t)?.finish(table)?;
    }
    for t in 0..tables.len() {
        if let Some(name) = &tables[t].values_of {
            let source = &tables[raw::table(&tables, &name.table)?];
            tables[t] = tables::values_of(&tables[t].name, source, source.column(&name.column)?);
        }
    }
    let Seeds {
        examples, bound, ..
    } = seeds;
    Ok(Ok(Cut {
        tables,
        layouts,
        examples,
        bound,
        hubs,
    }))
}

/// Opens each further link that fits within `limit`, the nearest first, and gives the others.
fn widen(
    scan: &mut dyn Scan,
    graph: Graph<'_>,
    reach: &mut Reach,
    limit: usize,
) -> Result<Vec<Link>> {
    let distance = graph.distances();
    let mut hubs = Vec::new();
    loop {
        let is_untried = |link: &Link| {
            !reach.is_open(*link)
                && !hubs.contains(link)
                && !graph.join(*link).is_hub
                && !reach.kept[graph.join(*link).parent].is_empty()
        };
        // A link that leads away from the entities brings new tables, and one that leads back, peers.
        let nearness = |&link: &Link| {
            (
                distance[link.0] <= distance[graph.join(link).parent],
                distance[graph.join(link).parent],
            )
        };
        let Some(link) = graph.links().filter(is_untried).min_by_key(nearness) else {
            return Ok(hubs);
        };
        let mut wider = reach.clone();
        wider.open(graph, link);
        match wider.close(scan, graph, limit)? {
            true => *reach = wider,
            false => hubs.push(link),
        }
        tracing::debug!(
            rows = reach.rows,
            "tried {} for the sample",
            graph.label(link)
        );
    }
}

/// The whole rows of table `t` that are in `reach`.
fn fetch(scan: &mut dyn Scan, graph: Graph<'_>, reach: &Reach, t: usize) -> Result<Filling> {
    let joins = reach
        .open
        .iter()
        .filter(|(link, _)| link.0 == t)
        .map(|(link, _)| graph.join(*link));
    let ways: Vec<(&[usize], &Keys)> = match graph.is_keyed(t) {
        true => vec![(graph.layouts[t].key(), &reach.kept[t])],
        false => joins
            .map(|join| (&join.columns[..], &reach.kept[join.parent]))
            .collect(),
    };
    let (table, mut key) = (&graph.tables[t], String::new());
    let mut filling = Filling::new(table);
    for (way, (columns, keys)) in ways
        .iter()
        .enumerate()
        .filter(|(_, (_, keys))| !keys.is_empty())
    {
        // A row that several ways lead to is taken on the first.
        let mut is_first = |row: &[Value<'_>]| {
            let leads = |(columns, keys): &(&[usize], &Keys)| {
                spell(row, columns.iter().copied(), &mut key).is_some_and(|key| keys.contains(key))
            };
            ways.iter().position(leads) == Some(way)
        };
        scan.gather(table, &filters(columns, keys), &mut is_first, &mut filling)?;
    }
    Ok(filling)
}
