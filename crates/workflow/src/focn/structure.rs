//! The one structure that a formula is about, and the names of its elements.

use relsep_core::{Database, Element, Examples};
use relsep_io::Dataset;
use relsep_logic::{Formula, Range};

use crate::Control;
use crate::error::{Error, Result};

/// The steps that a search gets with no time limit: a few minutes' worth.
pub(super) const WORK: Option<u64> = Some(1 << 34);

/// The database, unless what an entity may see depends on a cutoff.
pub(super) fn timeless(data: &Dataset) -> Result<&Database> {
    match data.database().schema().is_timed() {
        true => Err(Error::Timed),
        false => Ok(data.database()),
    }
}

pub(super) fn check_two_classes(examples: &Examples) -> Result<()> {
    match examples.classes().len() {
        2 => Ok(()),
        classes => Err(Error::Classes(classes)),
    }
}

/// A constant as it is, and a row as `table:id`.
pub fn qualified(table: &str, id: &str) -> String {
    match table {
        "" => id.into(),
        _ => format!("{table}:{id}"),
    }
}

/// The table and the id of an element.
pub(super) fn name(db: &Database, element: Element) -> (&str, String) {
    (db.sorts()[db.sort_of(element)].name(), db.id(&[element]))
}

pub(super) fn spelled(db: &Database, range: Range, value: u32) -> String {
    match range {
        Range::Numbers => value.to_string(),
        Range::Elements => {
            let (table, id) = name(db, value);
            qualified(table, &id)
        }
    }
}

/// A relation that the data lacks is empty, which is more often a slip than meant.
pub(super) fn warn_of_unknown_relations(formula: &Formula, db: &Database, control: &Control) {
    for (name, arity) in formula.relations() {
        if db.relation(name, arity).is_none() && (arity > 1 || db.sort(name).is_none()) {
            let tables = db.sorts().iter().filter(|sort| !sort.name().is_empty());
            let tables = tables.map(|sort| format!("{}/1", sort.name()));
            let relations = db.relations().iter();
            let relations = relations.map(|it| format!("{}/{}", it.name(), it.arity()));
            let known = Vec::from_iter(tables.chain(relations).take(30)).join(", ");
            control.warn(format_args!(
                "the data has no relation {name}/{arity}, so it is empty; the relations are {known}"
            ));
        }
    }
}
