//! Which of a table's time columns dates its rows.

use relsep_core::Kind;

use crate::finding::Reason;
use crate::names;
use crate::tables::Attribute;

/// Times that describe a row and say nothing of when it became known.
const TRAITS: &[&str] = &[
    "birth",
    "birthdate",
    "birthday",
    "dob",
    "born",
    "death",
    "dod",
    "died",
    "due",
    "expiry",
    "expires",
    "expiration",
    "deadline",
];
/// Times at which a row is made.
const STARTS: &[&str] = &[
    "created",
    "creation",
    "inserted",
    "recorded",
    "timestamp",
    "ts",
    "start",
    "started",
    "opened",
    "issued",
    "placed",
    "signup",
    "joined",
    "registered",
    "purchase",
    "order",
];
/// Times that are filled in later, and so are empty or changing for a row that is already there.
const ENDS: &[&str] = &[
    "updated",
    "update",
    "modified",
    "last",
    "end",
    "ended",
    "closed",
    "deleted",
    "cancelled",
    "canceled",
    "resolved",
    "returned",
    "shipped",
    "delivered",
    "paid",
    "until",
    "to",
];

pub(super) fn choose(attributes: &[Attribute]) -> Option<(String, Reason)> {
    let times = || {
        attributes
            .iter()
            .filter(|(column, _)| column.kind == Kind::Time)
    };
    let rank = |(column, values): &&Attribute| {
        let name = &column.name;
        let is_bare = ["date", "time", "datetime", "day"].contains(&&*names::folded(name));
        let is_start = is_bare || names::mentions(name, STARTS);
        let nulls = match values {
            relsep_core::Values::Time(times) => {
                (0..times.len()).filter(|&row| values.is_null(row)).count()
            }
            _ => 0,
        };
        (names::mentions(name, ENDS), !is_start, nulls)
    };
    let (column, _) = times()
        .filter(|(column, _)| !names::mentions(&column.name, TRAITS))
        .min_by_key(rank)?;
    let why = match times().count() {
        1 => "the only time column",
        _ => "of the time columns, the likeliest to say when a row was made",
    };
    Some((column.name.clone(), Reason::inferred(why)))
}
