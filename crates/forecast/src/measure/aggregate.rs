//! The rows that an aggregate is of, and the path to them.

use relsep_core::{Schema, Table};

use super::columns;
use super::names::spelt;
use super::parser::{Expression, Name};
use super::paths::{self, Hop};
use crate::error::Mistake;

/// The table from which every name in `value` has one value, and the path to it from `own`.
pub(super) fn rows<'a>(
    schema: &'a Schema,
    own: &Table,
    value: &Expression,
) -> Result<(&'a Table, Vec<Hop<'a>>), Mistake> {
    let fail = |cause: String| Err(Mistake::new(&value.at, cause));
    let (mut named, mut mistake) = (Vec::<(&Table, &[Name])>::new(), None);
    for (name, vias) in value.names() {
        // A name that is unclear by itself may be clear from the table of another.
        match columns::anywhere(schema, name) {
            Ok((table, _)) => named.push((table, vias)),
            Err(found) => mistake = mistake.or(Some(found)),
        }
    }
    let is_below_all = |table: &&Table| {
        named
            .iter()
            .all(|it| !paths::upward(schema, &table.name, &it.0.name).is_empty())
    };
    let Some(table) = named.iter().map(|it| it.0).find(is_below_all) else {
        return match mistake {
            Some(mistake) => Err(mistake),
            None if named.is_empty() => fail("expected a table or one of its columns".into()),
            None => fail("these columns are not of one row and its parents".into()),
        };
    };
    let vias = named
        .iter()
        .filter(|it| it.0.name == table.name)
        .flat_map(|it| it.1);
    let vias = columns::vias(schema, &Vec::from_iter(vias.cloned()))?;
    let arrives = |walk: &[Hop]| match table.link {
        true => paths::enters(walk, table),
        false => paths::ends_at(walk, &table.name),
    };
    let mut found = paths::shortest(schema, &own.name, &vias, false, arrives);
    if found.iter().any(|path| !path.iter().all(Hop::is_up)) {
        found.retain(|path| !path.iter().all(Hop::is_up));
    }
    match &found[..] {
        // A row of a link table is counted as the row that it leads to.
        [only] => Ok((only[only.len() - 1].end, only.clone())),
        [] => fail(format!(
            "no path{} leads from {} to {}; `relsep inspect` shows the foreign keys",
            if vias.is_empty() { "" } else { " by that way" },
            own.name,
            table.name
        )),
        several => fail(format!(
            "several paths lead to {}; write {}",
            table.name,
            paths::choices(&spelt(&table.name), several)
        )),
    }
}

/// The step whose time is that of a match: the last that leads to many dated rows.
pub(super) fn dated(schema: &Schema, path: &[Hop]) -> Option<usize> {
    let first = path.iter().position(|hop| !hop.is_up())?;
    let dated = || {
        (first..path.len())
            .rev()
            .filter(|&at| path[at].is_dated(schema))
    };
    dated()
        .find(|&at| !path[at].is_up())
        .or_else(|| dated().next())
}
