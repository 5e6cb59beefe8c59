//! Whether `Order Number` names something, or counts something as `Lap Number` does.

use crate::names;

/// Things that are known by a number.
const NUMBERED: &[&str] = &[
    "account",
    "acct",
    "application",
    "batch",
    "bill",
    "booking",
    "card",
    "case",
    "claim",
    "client",
    "confirmation",
    "contract",
    "cust",
    "customer",
    "document",
    "employee",
    "invoice",
    "licence",
    "license",
    "loan",
    "member",
    "order",
    "part",
    "patient",
    "permit",
    "policy",
    "product",
    "receipt",
    "record",
    "reference",
    "registration",
    "reservation",
    "serial",
    "shipment",
    "student",
    "supplier",
    "ticket",
    "tracking",
    "transaction",
    "vendor",
];

/// Whether a column holds ids, though they may repeat. NaN is null.
pub(super) fn is_serial(name: &str, numbers: &[f64]) -> bool {
    let folded = names::folded(name);
    let endings = ["number", "num", "nbr", "no", "nr", "#"];
    let thing = endings
        .iter()
        .find_map(|it| folded.trim_end_matches('.').strip_suffix(it));
    let Some(thing) = thing else {
        return false;
    };
    let mut all = Vec::from_iter(numbers.iter().copied().filter(|number| !number.is_nan()));
    if all.is_empty() || all.iter().any(|number| number.fract() != 0.0) {
        return false;
    }
    all.sort_unstable_by(f64::total_cmp);
    let (least, median, most) = (all[0], all[all.len() / 2], all[all.len() - 1]);
    all.dedup();
    // A count, or a place in a sequence, starts low and has few values or mostly small ones.
    let counts = least < 10.0 && (all.len() < 30 || 3.0 * median < most);
    // Ids that are handed out in turn have about the same number of digits.
    let is_issued = least >= 1000.0 && most < 10.0 * least && all.len() >= 100;
    match NUMBERED.iter().any(|known| thing.ends_with(known)) {
        true => !counts,
        false => is_issued && (folded.ends_with(['r', '#']) || names::suits_key(name)),
    }
}
