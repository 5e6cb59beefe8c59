//! Having a database cut out the neighbourhoods of a sample.
//!
//! A feature must have the same value on the cut as on the whole database. So the cut has the
//! parents of each of its rows, and either all children along a foreign key, or else that key is
//! marked as one that no feature may follow downwards. Those are the hubs: keys whose parents, such
//! as products or districts, lead to most of the database.

use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use super::rank::rank;
use super::reach::{Graph, Keys, Link, Reach, filters, spell};
use crate::error::Result;
use crate::finding::Reason;
use crate::key::JOINT;
use crate::names;
use crate::raw::RawTable;
use crate::schema_file::SchemaFile;
use crate::source::engine::{Engine, Filling};
use crate::tables::{self, ForeignKey, Layout};

/// A database of at most this many rows is read whole, and a cut may always have as many.
const SMALL: usize = 200_000;

/// A cut may have this many times the sample's share of all rows.
const SLACK: usize = 4;

/// Fills the tables of the catalogue with the neighbourhoods of `size` labelled entities, and gives
/// their keys. Gives nothing, and leaves the tables empty, if they are better read whole.
///
/// The tables have `all` rows in the database.
pub(crate) fn cut(
    engine: &mut dyn Engine,
    tables: &mut [RawTable],
    all: usize,
    file: &SchemaFile,
    (size, seed): (usize, u64),
    warnings: &mut Vec<String>,
) -> Result<Option<Vec<Layout>>> {
    let mut notes = Vec::new();
    let mut layouts = tables::declared(tables, file, None, &mut notes)?;
    let Some((entity, target)) =
        (layouts.iter().enumerate()).find_map(|(t, l)| Some((t, l.target?)))
    else {
        return Ok(None);
    };
    if all <= SMALL {
        return Ok(None);
    }
    join_by_name(tables, &mut layouts);
    let graph = Graph {
        tables,
        layouts: &layouts,
    };
    let mut read_whole = |cause: String| {
        warnings.push(format!(
            "the sample cannot be cut out, so all {all} rows are read: {cause}"
        ));
        Ok(None)
    };
    let lacks_key = |&link: &Link| {
        graph.join(link).columns.len() != layouts[graph.join(link).parent].key().len()
    };
    let keyless = graph
        .links()
        .find(lacks_key)
        .map(|link| graph.join(link).parent);
    if let Some(t) = keyless.or(layouts[entity].key().is_empty().then_some(entity)) {
        return read_whole(format!(
            "{} has no key; declare one in a schema file",
            tables[t].name
        ));
    }
    let (sample, labelled) = choose(
        engine,
        &tables[entity],
        layouts[entity].key(),
        target,
        (size, seed),
    )?;
    if size.saturating_mul(SLACK) >= labelled {
        return Ok(None);
    }

    // Without the entities' own children there would be little to learn from.
    let mut reach = Reach::new(graph, entity, sample);
    let own: Vec<Link> = graph
        .links()
        .filter(|&link| graph.join(link).parent == entity && !graph.join(link).is_hub)
        .collect();
    own.iter().for_each(|&link| reach.open(graph, link));
    if !reach.close(engine, graph, all / 2)? {
        let own = crate::error::listed(own.iter().map(|&link| label(graph, link)));
        return read_whole(format!(
            "the entities lead to each other, or to most rows, through {own} and the keys of those \
             tables; to prevent that, leave a reference out in a schema file"
        ));
    }
    let share = (all as u128 * (SLACK * size) as u128 / labelled as u128) as usize;
    let limit = SMALL.max(share).max(2 * reach.rows);
    let hubs = widen(engine, graph, &mut reach, limit)?;
    for &link in &hubs {
        let (child, parent) = (&tables[link.0].name, &tables[graph.join(link).parent].name);
        notes.push(format!(
            "{} is a hub: all {child} rows of each {parent} would take the sample past {limit} \
             rows, so no feature goes from {parent} to {child} by that key",
            label(graph, link)
        ));
    }
    let fillings = (0..tables.len()).map(|t| fetch(engine, graph, &reach, t));
    for (filling, table) in fillings
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .zip(tables)
    {
        filling.finish(table);
    }
    hubs.into_iter()
        .for_each(|(t, j)| layouts[t].joins[j].is_hub = true);
    warnings.extend(notes);
    Ok(Some(layouts))
}

fn label(graph: Graph<'_>, link: Link) -> String {
    graph.tables[link.0].label(&graph.join(link).columns)
}

/// Before any row is read, only names can tell the keys that nobody declared.
fn join_by_name(tables: &[RawTable], layouts: &mut [Layout]) {
    let key_of = |(table, layout): (&RawTable, &Layout)| match &layout.key {
        Some((key, _)) => (key.len() == 1).then(|| key[0]),
        None => (table.headers.iter())
            .position(|name| names::folded(name) == "id" || names::is_key_of(name, &table.name)),
    };
    let keys: Vec<Option<usize>> = tables.iter().zip(&*layouts).map(key_of).collect();
    for (t, table) in tables.iter().enumerate() {
        for (c, name) in table.headers.iter().enumerate() {
            let is_named = |p: usize, tail: &String| {
                keys[p].is_some() && names::is_key_of(tail, &tables[p].name)
            };
            let parent = names::tails(name)
                .iter()
                .find_map(|tail| (0..tables.len()).find(|&p| is_named(p, tail)))
                .filter(|&p| p != t);
            let layout = &mut layouts[t];
            if let Some(p) =
                parent.filter(|_| layout.is_open && !layout.is_barred(c) && !layout.refers_with(c))
            {
                let reason = Reason::Inferred(format!("named for the table {}", tables[p].name));
                layout.joins.push(ForeignKey::new(vec![c], p, reason));
            }
        }
        layouts[t].is_open = false;
    }
    for (t, key) in keys.into_iter().enumerate() {
        if let Some(key) = key.filter(|_| layouts[t].is_entity || tables::is_parent(layouts, t)) {
            layouts[t]
                .key
                .get_or_insert((vec![key], Reason::inferred("named for its table")));
        }
    }
}

/// The keys of the sample, and the number of labelled entities.
fn choose(
    engine: &mut dyn Engine,
    table: &RawTable,
    key: &[usize],
    target: usize,
    (size, seed): (usize, u64),
) -> Result<(Keys, usize)> {
    let (mut least, mut labelled) = (BinaryHeap::<(u64, Box<str>)>::new(), 0);
    let mut spelled = String::new();
    engine.scan(table, &[key, &[target]].concat(), &[], &mut |row| {
        let has_label = spell(row, [key.len()], &mut spelled).is_some();
        if let Some(key) = spell(row, 0..key.len(), &mut spelled).filter(|_| has_label) {
            labelled += 1;
            let rank = rank(&key.replace(JOINT, "|"), seed);
            if least.len() < size || least.peek().is_some_and(|(most, _)| rank < *most) {
                least.push((rank, key.into()));
            }
            if least.len() > size {
                least.pop();
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok((least.into_iter().map(|(_, key)| key).collect(), labelled))
}

/// Opens each further link that fits within `limit`, the nearest first, and gives the others.
fn widen(
    engine: &mut dyn Engine,
    graph: Graph<'_>,
    reach: &mut Reach,
    limit: usize,
) -> Result<Vec<Link>> {
    let mut distance: Vec<usize> = graph
        .layouts
        .iter()
        .map(|l| if l.is_entity { 0 } else { usize::MAX })
        .collect();
    let ends = || {
        graph.links().flat_map(|link| {
            [
                (link.0, graph.join(link).parent),
                (graph.join(link).parent, link.0),
            ]
        })
    };
    while let Some((a, b)) = ends().find(|&(a, b)| distance[a].saturating_add(1) < distance[b]) {
        distance[b] = distance[a] + 1;
    }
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
        match wider.close(engine, graph, limit)? {
            true => *reach = wider,
            false => hubs.push(link),
        }
        tracing::debug!(
            rows = reach.rows,
            "tried {} for the sample",
            label(graph, link)
        );
    }
}

/// The whole rows of table `t` that are in `reach`.
fn fetch(engine: &mut dyn Engine, graph: Graph<'_>, reach: &Reach, t: usize) -> Result<Filling> {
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
        filling.add(engine, table, &filters(columns, keys), |row| {
            let leads = |(columns, keys): &(&[usize], &Keys)| {
                spell(row, columns.iter().copied(), &mut key).is_some_and(|key| keys.contains(key))
            };
            ways.iter().position(leads) == Some(way)
        })?;
    }
    Ok(filling)
}
