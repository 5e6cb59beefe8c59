//! The tables and columns that names stand for.

use std::ops::Range;

use relsep_core::{Attribute, ColumnName, Schema, Table};

use super::names::{advice, find, nearest, spelt};
use super::parser::Name;
use super::paths::{self, Hop, Via};
use super::term::Term;
use crate::error::{Error, Mistake};

/// A table, and perhaps one of its columns.
pub(super) type Found<'a> = (&'a Table, Option<&'a str>);

pub(super) fn extent(name: &[(String, Range<usize>)]) -> Range<usize> {
    name[0].1.start..name[name.len() - 1].1.end
}

fn joined(parts: &[(String, Range<usize>)]) -> String {
    Vec::from_iter(parts.iter().map(|part| &*part.0)).join(".")
}

fn tables(schema: &Schema) -> Vec<&str> {
    schema.tables.iter().map(|table| &*table.name).collect()
}

fn table<'a>(schema: &'a Schema, name: &str) -> Option<&'a Table> {
    schema.table(find(tables(schema), name)?)
}

/// Its attributes and keys.
fn columns(table: &Table) -> Vec<&str> {
    let keys = table
        .key
        .iter()
        .chain(table.references.iter().flat_map(|key| &key.columns));
    let mut names = Vec::from_iter(
        table
            .columns
            .iter()
            .map(|it| &it.name)
            .chain(keys)
            .map(String::as_str),
    );
    names.sort_unstable();
    names.dedup();
    names
}

/// `TABLE.COLUMN`, where either may have dots of its own.
fn split<'a>(schema: &'a Schema, name: &Name) -> Result<Found<'a>, Mistake> {
    let mut mistake = None;
    for dot in 1..name.len() {
        let Some(table) = table(schema, &joined(&name[..dot])) else {
            continue;
        };
        let (wanted, all) = (joined(&name[dot..]), columns(table));
        if let Some(column) = find(all.iter().copied(), &wanted) {
            return Ok((table, Some(column)));
        }
        let cause = format!(
            "{} has no column {wanted}{}",
            table.name,
            advice(&all, &wanted, spelt)
        );
        mistake = Some(Mistake::new(&extent(&name[dot..]), cause));
    }
    Err(mistake.unwrap_or_else(|| no_table(schema, &name[0])))
}

fn no_table(schema: &Schema, (name, at): &(String, Range<usize>)) -> Mistake {
    Mistake::new(
        at,
        format_args!(
            "there is no table {name}{}",
            advice(&tables(schema), name, spelt)
        ),
    )
}

/// The column that an `option` names as `TABLE.COLUMN`.
pub(crate) fn qualified(schema: &Schema, option: &str, text: &str) -> Result<ColumnName, Error> {
    let mut start = 0;
    let name = Name::from_iter(text.split('.').map(|part| {
        start += part.len() + 1;
        (part.into(), start - part.len() - 1..start - 1)
    }));
    let (table, column) = split(schema, &name).map_err(|mistake| mistake.shown(option, text))?;
    Ok(ColumnName {
        table: table.name.clone(),
        column: column.unwrap_or_default().into(),
    })
}

/// What a name in an aggregate stands for, in whichever table.
pub(super) fn anywhere<'a>(schema: &'a Schema, name: &Name) -> Result<Found<'a>, Mistake> {
    let whole = joined(name);
    if let Some(table) = table(schema, &whole) {
        return Ok((table, None));
    }
    let holders = schema
        .tables
        .iter()
        .filter_map(|table| Some((table, find(columns(table), &whole)?)));
    match (&Vec::from_iter(holders)[..], &name[..]) {
        ([], [word]) => Err(unknown(schema, None, word)),
        ([(table, column)], _) => Ok((table, Some(column))),
        (several, [(_, at)]) => {
            let choice = |(table, column): &(&Table, &str)| {
                format!("{}.{}", spelt(&table.name), spelt(column))
            };
            let choices = Vec::from_iter(several.iter().map(choice)).join(" or ");
            Err(Mistake::new(
                at,
                format_args!("several tables have this column; write {choices}"),
            ))
        }
        _ => split(schema, name),
    }
}

/// What a name stands for, seen from a row of `own`: a bare column is its own, or its nearest parent's.
pub(super) fn near<'a>(
    schema: &'a Schema,
    own: &'a Table,
    name: &Name,
) -> Result<Found<'a>, Mistake> {
    let whole = joined(name);
    let holding = |table: &'a Table| Some((table, Some(find(columns(table), &whole)?)));
    let has_it = |walk: &[Hop]| find(columns(walk[walk.len() - 1].end), &whole).is_some();
    let above = || match &paths::shortest(schema, &own.name, &[], true, has_it)[..] {
        [first, rest @ ..]
            if rest
                .iter()
                .all(|it| paths::ends_at(it, &first[first.len() - 1].end.name)) =>
        {
            holding(first[first.len() - 1].end)
        }
        _ => None,
    };
    match (holding(own).or_else(above), &name[..]) {
        (Some(found), _) => Ok(found),
        (None, [word])
            if table(schema, &whole).is_none()
                && schema.tables.iter().all(|it| holding(it).is_none()) =>
        {
            Err(unknown(schema, Some(own), word))
        }
        _ => anywhere(schema, name),
    }
}

/// A word that is neither a table nor a column. Within a row of `own` it is more likely a column.
fn unknown(schema: &Schema, own: Option<&Table>, word: &(String, Range<usize>)) -> Mistake {
    let (name, at) = word;
    let elsewhere = nearest(schema.tables.iter().flat_map(columns), name);
    let is_table = nearest(tables(schema), name).is_some();
    let cause = match (own, elsewhere) {
        (Some(own), _) if !is_table || nearest(columns(own), name).is_some() => {
            format!(
                "{} has no column {name}{}",
                own.name,
                advice(&columns(own), name, spelt)
            )
        }
        (None, Some(column)) if !is_table => format!(
            "there is no table or column {name}; did you mean {}?",
            spelt(column)
        ),
        _ => return no_table(schema, word),
    };
    Mistake::new(at, cause)
}

pub(super) fn vias<'a>(schema: &'a Schema, names: &[Name]) -> Result<Vec<Via<'a>>, Mistake> {
    let via = |name: &Name| match anywhere(schema, name)? {
        (table, None) => Ok(Via::Table(&table.name)),
        (table, Some(column))
            if table
                .references
                .iter()
                .any(|key| key.columns.iter().any(|it| it == column)) =>
        {
            Ok(Via::Key(&table.name, column))
        }
        _ => Err(Mistake::new(
            &extent(name),
            "`via` takes a table or a foreign key",
        )),
    };
    names.iter().map(via).collect()
}

/// The value of what was `found`, for a row of `own`.
pub(super) fn value(
    schema: &Schema,
    own: &Table,
    (table, column): Found,
    vias: &[Via],
    at: &Range<usize>,
) -> Result<Term, Mistake> {
    let name = column.map_or(spelt(&table.name), |column| {
        format!("{}.{}", spelt(&table.name), spelt(column))
    });
    let found = match vias {
        [] => paths::upward(schema, &own.name, &table.name),
        _ => paths::shortest(schema, &own.name, vias, true, |walk| {
            paths::ends_at(walk, &table.name)
        }),
    };
    let mut path = match &found[..] {
        [only] => only.clone(),
        [] => {
            let advice = match column {
                Some(_) => format!("latest({name}), or another function of them"),
                None => format!("count({name})"),
            };
            let (own, table) = (&own.name, &table.name);
            return Err(Mistake::new(
                at,
                format_args!("a row of {own} has no single row of {table}; write {advice}"),
            ));
        }
        several => {
            let choices = paths::choices(&name, several);
            return Err(Mistake::new(
                at,
                format_args!("several paths lead to {}; write {choices}", table.name),
            ));
        }
    };
    let is_only = |key: &[String]| column.is_none_or(|column| key == [column]);
    if let Some(it) = column.and_then(|column| table.column(column)) {
        let (table, column) = (table.name.clone(), it.name.clone());
        return Ok(Term::Column(Attribute {
            path: paths::steps(&path),
            table,
            column,
            kind: it.kind,
        }));
    } else if is_only(&table.key) {
        return Ok(Term::Key(paths::steps(&path), table.name.clone()));
    }
    let mut parents = Hop::from(schema, &table.name)
        .into_iter()
        .filter(Hop::is_up)
        .zip(&table.references);
    let Some((hop, _)) = parents.find(|(_, key)| is_only(&key.columns)) else {
        return Err(Mistake::new(
            at,
            format_args!("{name} is only a part of a key; name the table that it stands for"),
        ));
    };
    path.push(hop);
    Ok(Term::Key(paths::steps(&path), hop.end.name.clone()))
}
