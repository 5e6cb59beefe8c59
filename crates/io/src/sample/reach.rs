//! The rows that joins lead to from a sample, found by their keys alone.

use std::fmt::Write;
use std::ops::ControlFlow;

use hashbrown::HashSet;

use crate::error::Result;
use crate::key::JOINT;
use crate::raw::RawTable;
use crate::source::engine::{Among, Scan, Value};
use crate::tables::{ForeignKey, Layout, is_parent};
use crate::value::{number, time};

/// A chain of rows that takes more scans than this to follow is as good as endless.
const SCANS: usize = 200;

pub(super) type Keys = HashSet<Box<str>>;

/// A foreign key, as its table and its place among that table's.
pub(super) type Link = (usize, usize);

#[derive(Clone, Copy)]
pub(super) struct Graph<'a> {
    pub(super) tables: &'a [RawTable],
    pub(super) layouts: &'a [Layout],
}

impl<'a> Graph<'a> {
    pub(super) fn links(self) -> impl Iterator<Item = Link> + 'a {
        let layouts = self.layouts.iter().enumerate();
        layouts.flat_map(|(t, layout)| (0..layout.joins.len()).map(move |j| (t, j)))
    }

    pub(super) fn join(self, (t, j): Link) -> &'a ForeignKey {
        &self.layouts[t].joins[j]
    }

    pub(super) fn label(self, link: Link) -> String {
        self.tables[link.0].label(&self.join(link).columns)
    }

    /// A hub on the way from the entities to table `t`, if there is no way without one.
    pub(super) fn hub_before(self, t: usize) -> Option<Link> {
        let spread = |reached: &mut Vec<bool>| {
            let leads_on = |link: Link, reached: &[bool]| {
                let (child, join) = (link.0, self.join(link));
                reached[child] != reached[join.parent] && (reached[child] || !join.is_hub)
            };
            while let Some(link) = self.links().find(|&link| leads_on(link, reached)) {
                (reached[link.0], reached[self.join(link).parent]) = (true, true);
            }
        };
        let mut reached = Vec::from_iter(self.layouts.iter().map(|it| it.is_entity));
        let mut last = None;
        spread(&mut reached);
        while !reached[t] {
            let is_next = |&link: &Link| reached[self.join(link).parent] && !reached[link.0];
            let hub = self.links().find(is_next)?;
            (reached[hub.0], last) = (true, Some(hub));
            spread(&mut reached);
        }
        last
    }

    /// Whether the rows of the table are tracked by their key.
    pub(super) fn is_keyed(self, t: usize) -> bool {
        self.layouts[t].is_entity || is_parent(self.layouts, t)
    }

    /// Says so, if such a table has no key that fits.
    pub(super) fn lacking_key(self) -> Option<String> {
        let joins = self.links().map(|link| self.join(link));
        let mut misfits =
            joins.filter(|it| it.columns.len() != self.layouts[it.parent].key().len());
        let is_keyless = |it: &Layout| it.is_entity && it.key().is_empty();
        let t = (misfits.next().map(|join| join.parent))
            .or(self.layouts.iter().position(is_keyless))?;
        Some(format!(
            "{} has no key; declare one in a schema file",
            self.tables[t].name
        ))
    }

    /// For each table, the fewest joins from the entities.
    pub(super) fn distances(self) -> Vec<usize> {
        let mut distance: Vec<usize> = self
            .layouts
            .iter()
            .map(|l| if l.is_entity { 0 } else { usize::MAX })
            .collect();
        let ends = || {
            self.links().flat_map(|link| {
                [
                    (link.0, self.join(link).parent),
                    (self.join(link).parent, link.0),
                ]
            })
        };
        while let Some((a, b)) = ends().find(|&(a, b)| distance[a].saturating_add(1) < distance[b])
        {
            distance[b] = distance[a] + 1;
        }
        distance
    }
}

/// Has a scan send only rows whose `columns` may spell one of `keys`.
pub(super) fn filters<'k>(columns: &[usize], keys: &'k Keys) -> Vec<Among<'k>> {
    let filter = |(part, &column): (usize, &usize)| {
        let mut values = Vec::from_iter(keys.iter().filter_map(|key| key.split(JOINT).nth(part)));
        values.sort_unstable();
        values.dedup();
        Among { column, values }
    };
    columns.iter().enumerate().map(filter).collect()
}

/// Spells the key in those positions of a row, unless it is null.
pub(super) fn spell<'k>(
    row: &[Value<'_>],
    positions: impl IntoIterator<Item = usize>,
    key: &'k mut String,
) -> Option<&'k str> {
    key.clear();
    for position in positions {
        // Writing to a string does not fail.
        let _ = match row[position] {
            Value::Null => return None,
            Value::Whole(whole) => write!(key, "{whole}"),
            Value::Real(real) => write!(key, "{}", real + 0.0),
            Value::Time(instant) => key.write_str(&time::spelled(instant)),
            Value::Bytes(bytes) => bytes.iter().try_for_each(|byte| write!(key, "{byte:02X}")),
            Value::Text(text) => match number::whole(text.trim()) {
                Some(whole) => write!(key, "{whole}"),
                None => key.write_str(text.trim()),
            },
        };
        key.push(JOINT);
    }
    key.pop();
    (!key.is_empty()).then_some(key)
}

/// A set of rows. Once closed, it has the parents of each row, and the children along open links.
#[derive(Clone)]
pub(super) struct Reach {
    /// For each keyed table, the keys of the rows in the set.
    pub(super) kept: Vec<Keys>,
    /// For each keyed table, the keys of rows that are still to be fetched.
    wanted: Vec<Keys>,
    /// The open links, each with the parents whose children are still to be fetched.
    pub(super) open: Vec<(Link, Keys)>,
    /// A row of a table without a key counts once for each link that finds it.
    pub(super) rows: usize,
}

impl Reach {
    pub(super) fn new(wanted: Vec<Keys>) -> Self {
        Self {
            kept: vec![Keys::new(); wanted.len()],
            wanted,
            open: Vec::new(),
            rows: 0,
        }
    }

    pub(super) fn open(&mut self, graph: Graph<'_>, link: Link) {
        self.open
            .push((link, self.kept[graph.join(link).parent].clone()));
    }

    pub(super) fn is_open(&self, link: Link) -> bool {
        self.open.iter().any(|(open, _)| *open == link)
    }

    /// Follows joins until no row is new, and says whether that took at most `limit` rows.
    pub(super) fn close(
        &mut self,
        scan: &mut dyn Scan,
        graph: Graph<'_>,
        limit: usize,
    ) -> Result<bool> {
        for _ in 0..SCANS {
            // Parents go first, so that the children of all of them take one scan.
            let (t, columns, keys) =
                if let Some(t) = self.wanted.iter().position(|keys| !keys.is_empty()) {
                    (
                        t,
                        graph.layouts[t].key(),
                        std::mem::take(&mut self.wanted[t]),
                    )
                } else if let Some((link, keys)) =
                    self.open.iter_mut().find(|(_, keys)| !keys.is_empty())
                {
                    (link.0, &graph.join(*link).columns[..], std::mem::take(keys))
                } else {
                    return Ok(true);
                };
            self.fetch(scan, graph, (t, columns, &keys), limit)?;
            if self.rows > limit {
                break;
            }
        }
        Ok(false)
    }

    /// Adds the rows of table `t` whose `columns` spell one of `keys`.
    fn fetch(
        &mut self,
        scan: &mut dyn Scan,
        graph: Graph<'_>,
        (t, columns, keys): (usize, &[usize], &Keys),
        limit: usize,
    ) -> Result<()> {
        let (layout, is_keyed) = (&graph.layouts[t], graph.is_keyed(t));
        let own = if is_keyed { layout.key() } else { &[] };
        let foreign = layout.joins.iter().flat_map(|join| &join.columns);
        let mut read: Vec<usize> = own.iter().chain(foreign).copied().collect();
        read.sort_unstable();
        read.dedup();
        let place = |column: &usize| read.partition_point(|other| other < column);
        let mut key = String::new();
        let mut visit = |row: &[Value<'_>]| {
            let is_match = spell(row, columns.iter().map(place), &mut key)
                .is_some_and(|key| keys.contains(key));
            if !is_match {
                return ControlFlow::Continue(());
            }
            if is_keyed {
                let own = spell(row, own.iter().map(place), &mut key);
                let Some(own) = own.filter(|own| self.kept[t].insert((*own).into())) else {
                    return ControlFlow::Continue(());
                };
                self.wanted[t].remove(own);
                for (_, parents) in self
                    .open
                    .iter_mut()
                    .filter(|(link, _)| graph.join(*link).parent == t)
                {
                    parents.insert(own.into());
                }
            }
            for join in &layout.joins {
                let parent = spell(row, join.columns.iter().map(place), &mut key);
                if let Some(parent) =
                    parent.filter(|parent| !self.kept[join.parent].contains(*parent))
                {
                    self.wanted[join.parent].get_or_insert_with(parent, |parent| parent.into());
                }
            }
            self.rows += 1;
            match self.rows > limit {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        if graph.tables[t].values_of.is_some() {
            // No source holds this table, and each value is a row.
            let _ = keys.iter().try_for_each(|key| visit(&[Value::Text(key)]));
            return Ok(());
        }
        scan.scan(&graph.tables[t], &read, &filters(columns, keys), &mut visit)
    }
}
