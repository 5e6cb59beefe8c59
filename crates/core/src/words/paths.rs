//! The rows at the end of a path. The path is named only where there are two.

use super::nouns::{self, plural, role, singular};
use crate::{Edge, Join, Schema, Step};

/// The tables that an edge leaves and reaches.
pub(super) fn ends<'a>(schema: &'a Schema, edge: &Edge) -> Option<(&'a str, &'a str)> {
    let tables = schema.join(&edge.relation)?.tables();
    Some((*tables.get(edge.from)?, *tables.get(edge.to)?))
}

pub(super) fn end<'a>(schema: &'a Schema, path: &[Step]) -> Option<&'a str> {
    Some(ends(schema, path.last()?.edges.first()?)?.1)
}

pub(super) fn is_to_one(schema: &Schema, path: &[Step]) -> bool {
    let is_up = |edge: &Edge| {
        edge.from == 0 && matches!(schema.join(&edge.relation), Some(Join::ForeignKey(..)))
    };
    path.iter()
        .all(|step| matches!(&step.edges[..], [edge] if is_up(edge)))
}

/// Whether no other path as short leads from the start of this one to its end.
pub(super) fn is_only(schema: &Schema, path: &[Step]) -> bool {
    let (Some((start, _)), Some(end)) = (
        path.first().and_then(|step| ends(schema, &step.edges[0])),
        end(schema, path),
    ) else {
        return path.is_empty();
    };
    let joins = Vec::from_iter(schema.joins().map(|join| join.tables()));
    let (mut seen, mut walks) = (Vec::new(), vec![start]);
    for _ in path {
        seen.append(&mut walks.clone());
        let onward = |from: &str| {
            let pairs = joins
                .iter()
                .flat_map(|tables| (0..tables.len()).map(move |at| (tables, at)));
            let leaving = pairs.filter(|&(tables, at)| tables[at] == from);
            Vec::from_iter(
                leaving.flat_map(|(tables, at)| [&tables[..at], &tables[at + 1..]].concat()),
            )
        };
        walks = walks
            .iter()
            .flat_map(|from| onward(from))
            .filter(|to| !seen.contains(to))
            .collect();
        // Two walks are as telling as more.
        walks.sort_unstable();
        walks = walks
            .chunk_by(|a, b| a == b)
            .flat_map(|same| same.iter().take(2).copied())
            .collect();
    }
    walks.iter().filter(|&&table| table == end).count() == 1
}

/// What the rows at the end are called, and what follows that to say which they are.
pub(super) fn rows(schema: &Schema, path: &[Step], many: bool) -> (String, String) {
    let number = |noun: String| if many { plural(&noun) } else { noun };
    let (Some((last, before)), Some(table)) = (path.split_last(), end(schema, path)) else {
        let names = path
            .iter()
            .flat_map(|step| &step.edges)
            .map(|edge| nouns::spaced(&edge.relation));
        return (nouns::either(names), String::new());
    };
    let noun = singular(schema, table);
    if let Some((up, further)) = before.split_last()
        && let ([up], [down]) = (&up.edges[..], &last.edges[..])
        && let Some(Join::ForeignKey(_, key)) = schema.join(&up.relation)
        && (&up.relation, up.from, down.from) == (&down.relation, 0, 1)
    {
        let shared = role(&key.columns);
        return match further {
            [] => (number(noun), format!(" of the same {shared}")),
            _ if is_to_one(schema, further) => (
                number(noun),
                format!(" of the {}'s {shared}", owner(schema, further)),
            ),
            _ => (number(noun), format!(" of {}", owners(schema, before))),
        };
    }
    let told = (0..path.len()).find(|&start| is_only(schema, &path[start..]));
    let (noun, way) = match told {
        Some(_) => (number(noun), String::new()),
        None => way(schema, last, noun, &number),
    };
    match &path[..told.unwrap_or(before.len())] {
        [] => (noun, way),
        start => (noun, format!("{way} of {}", owners(schema, start))),
    }
}

/// The one row that a path leads to: "origin", "driver of the team".
pub(super) fn owner(schema: &Schema, path: &[Step]) -> String {
    let (noun, which) = rows(schema, path, false);
    noun + &which
}

fn owners(schema: &Schema, path: &[Step]) -> String {
    match is_to_one(schema, path) {
        true => format!("the {}", owner(schema, path)),
        false => {
            let (noun, which) = rows(schema, path, true);
            format!(
                "{}{noun}{which}",
                if which.contains("its ") { "" } else { "its " }
            )
        }
    }
}

/// The noun for a step that is one of several between its tables, and what tells it from the others.
fn way(
    schema: &Schema,
    step: &Step,
    noun: String,
    number: &dyn Fn(String) -> String,
) -> (String, String) {
    let (edge, is_either) = (&step.edges[0], step.edges.len() > 1);
    let is_loop = |join: &Join| matches!(join.tables()[..], [a, b] if a == b && Some((a, b)) == ends(schema, edge));
    let as_role = |role: String| match role.to_lowercase().contains(&noun.to_lowercase()) {
        true => (number(role), String::new()),
        false => (number(noun.clone()), format!(" as {role}")),
    };
    match schema.join(&edge.relation) {
        Some(Join::ForeignKey(..)) if is_either => (number(noun), String::new()),
        Some(Join::ForeignKey(_, key)) if edge.from == 0 => {
            let name = role(&key.columns);
            // `atom1` and `parent` name the row, but `shipped_by` does not.
            match name.contains(' ') {
                true => as_role(name),
                false => (number(name), String::new()),
            }
        }
        Some(Join::ForeignKey(_, key)) => (number(noun), format!(" as {}", role(&key.columns))),
        Some(join @ Join::Link(table)) if is_loop(&join) => {
            let name = role(&table.references[edge.to].columns);
            let by = match schema.joins().filter(is_loop).count() {
                1 => String::new(),
                _ => format!(" by {}", nouns::spaced(&table.name)),
            };
            // `atom1` and `atom2` say no more than which end it is.
            let is_numbered = name.ends_with(|last: char| last.is_ascii_digit());
            let (noun, way) = match (is_either, is_numbered) {
                (false, false) => as_role(name),
                (false, true) if edge.to < edge.from => {
                    (number("in-neighbour".into()), String::new())
                }
                _ => (number("neighbour".into()), String::new()),
            };
            (noun, way + &by)
        }
        Some(Join::Link(table)) => (number(noun), format!(" by {}", nouns::spaced(&table.name))),
        None => (number(noun), String::new()),
    }
}
