//! The ways from one table to another.

use relsep_core::{Edge, Join, Schema, Step, Table};

use super::names::spelt;

/// The most joins in a path, and the most paths of one length that are followed further.
const MAX_LENGTH: usize = 6;
const MAX_WALKS: usize = 50_000;

/// The most paths that one message lists.
const LISTED: usize = 6;

/// One join, in one direction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hop<'a> {
    join: Join<'a>,
    from: usize,
    to: usize,
    pub(crate) end: &'a Table,
}

/// What a path must pass.
#[derive(Clone, Copy)]
pub(super) enum Via<'a> {
    Table(&'a str),
    /// A table, and a column of one of its foreign keys.
    Key(&'a str, &'a str),
}

impl<'a> Hop<'a> {
    /// The joins that leave `table`.
    pub(crate) fn from(schema: &'a Schema, table: &str) -> Vec<Self> {
        let mut hops = Vec::new();
        for join in schema.joins() {
            let tables = join.tables();
            for from in (0..tables.len()).filter(|&from| tables[from] == table) {
                let hop = |to: usize| {
                    Some(Self {
                        join,
                        from,
                        to,
                        end: schema.table(tables[to])?,
                    })
                };
                hops.extend((0..tables.len()).filter(|&to| to != from).filter_map(hop));
            }
        }
        hops
    }

    /// Whether it leads to a parent.
    pub(crate) fn is_up(&self) -> bool {
        matches!(self.join, Join::ForeignKey(..)) && self.from == 0
    }

    /// Whether it leads to children.
    pub(crate) fn is_down(&self) -> bool {
        matches!(self.join, Join::ForeignKey(..)) && self.from == 1
    }

    fn edge(&self) -> Edge {
        Edge::new(
            self.join.relation(),
            self.join.tables().len(),
            self.from,
            self.to,
        )
    }

    /// Whether a cutoff hides some of the rows that it leads to.
    pub(crate) fn is_dated(&self, schema: &Schema) -> bool {
        !schema
            .guards(self.end, schema.arrival(&self.edge(), self.to))
            .is_empty()
    }

    /// The table that holds the join, and the columns by which it is entered.
    fn key(&self) -> (&'a Table, &'a [String]) {
        match self.join {
            Join::ForeignKey(table, key) => (table, &key.columns),
            Join::Link(table) => (table, &table.references[self.from].columns),
        }
    }

    fn passes(&self, via: Via) -> bool {
        let (holder, columns) = self.key();
        match via {
            Via::Table(table) => self.end.name == table || (holder.link && holder.name == table),
            Via::Key(table, column) => {
                holder.name == table && columns.iter().any(|own| own == column)
            }
        }
    }

    /// Whether it may follow `last`. Down and up again by one key would only come back.
    fn may_follow(&self, walk: &[Self]) -> bool {
        let is_same =
            |other: &Self| std::ptr::eq(other.key().0, self.key().0) && other.join == self.join;
        let returns = walk
            .last()
            .is_some_and(|last| is_same(last) && last.is_down() && self.is_up());
        !returns
            && !walk
                .iter()
                .any(|it| is_same(it) && (it.from, it.to) == (self.from, self.to))
    }
}

pub(crate) fn steps(path: &[Hop]) -> Vec<Step> {
    path.iter().map(|hop| Step::new(vec![hop.edge()])).collect()
}

/// The shortest paths from the table `from` that `arrive` and pass all `vias`. None is empty.
pub(super) fn shortest<'a>(
    schema: &'a Schema,
    from: &str,
    vias: &[Via],
    only_up: bool,
    arrive: impl Fn(&[Hop]) -> bool,
) -> Vec<Vec<Hop<'a>>> {
    let exits = Vec::from_iter(
        schema
            .tables
            .iter()
            .map(|it| (&it.name, Hop::from(schema, &it.name))),
    );
    let mut walks = vec![Vec::<Hop>::new()];
    for _ in 0..MAX_LENGTH {
        let onward = |walk: &Vec<Hop<'a>>| {
            let end = walk.last().map_or(from, |hop| &hop.end.name);
            let hops = exits.iter().filter(|it| it.0 == end).flat_map(|it| &it.1);
            let hops = hops.filter(|hop| (hop.is_up() || !only_up) && hop.may_follow(walk));
            Vec::from_iter(hops.map(|&hop| [walk, &[hop][..]].concat()))
        };
        walks = walks.iter().flat_map(onward).take(MAX_WALKS).collect();
        let passes = |walk: &[Hop]| {
            vias.iter()
                .all(|&via| walk.iter().any(|hop| hop.passes(via)))
        };
        let found = Vec::from_iter(
            walks
                .iter()
                .filter(|walk| arrive(walk) && passes(walk))
                .cloned(),
        );
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

/// The shortest paths to a parent, at any depth.
pub(crate) fn upward<'a>(schema: &'a Schema, from: &str, to: &str) -> Vec<Vec<Hop<'a>>> {
    match from == to {
        true => vec![Vec::new()],
        false => shortest(schema, from, &[], true, |walk| ends_at(walk, to)),
    }
}

pub(super) fn ends_at(walk: &[Hop], table: &str) -> bool {
    walk.last().is_some_and(|hop| hop.end.name == table)
}

/// How to ask for each of several paths to `name`.
pub(super) fn choices(name: &str, paths: &[Vec<Hop>]) -> String {
    let via = |hop: &Hop| {
        format!(
            " via {}.{}",
            spelt(&hop.key().0.name),
            spelt(&hop.key().1[0])
        )
    };
    let choice = |path: &Vec<Hop>| {
        let rivals = |hop: &&Hop| {
            paths
                .iter()
                .filter(|other| other.iter().any(|it| via(it) == via(hop)))
                .count()
        };
        let telling = path.iter().find(|hop| rivals(hop) == 1).map(via);
        let open = || {
            path.iter()
                .filter(|hop| rivals(hop) < paths.len())
                .map(via)
                .collect()
        };
        format!("`{name}{}`", telling.unwrap_or_else(open))
    };
    let listed = Vec::from_iter(paths.iter().take(LISTED).map(choice)).join(" or ");
    listed
        + if paths.len() > LISTED {
            ", among others"
        } else {
            ""
        }
}

/// Whether the last join is that link table. Of its other ends, the first stands for all.
pub(super) fn enters(walk: &[Hop], link: &Table) -> bool {
    walk.last()
        .is_some_and(|hop| hop.key().0.name == link.name && hop.to == usize::from(hop.from == 0))
}

/// The key by which `path` is told from the longer ways down to its table, if there are any.
/// The card's words tell it from ways that are as short.
pub(super) fn taken(schema: &Schema, path: &[Step]) -> Option<String> {
    let (first, last) = (&path.first()?.edges[0], &path.last()?.edges[0]);
    let (start, end) = (
        schema.join(&first.relation)?.tables()[first.from],
        schema.join(&last.relation)?.tables()[last.to],
    );
    let is_rival = |walk: &[Hop]| {
        walk.len() > path.len() && ends_at(walk, end) && walk.iter().all(Hop::is_down)
    };
    (!shortest(schema, start, &[], false, is_rival).is_empty()).then(|| first.relation.clone())
}
