//! Telling values from names among the whole numbers of a fact file, which declares no types.
//!
//! In `piece(3, a)` and `size(a, 3)` the two threes are one constant, but a join on them is an accident.

use hashbrown::HashSet;
use relsep_core::{Database, Element};

/// The most distinct values, and how often each must be used on average.
const MOST_VALUES: usize = 32;
const LEAST_USES: usize = 3;

/// The whole numbers at one argument position.
#[derive(Clone, Copy)]
pub(super) struct Numbering {
    distinct: usize,
    /// Whether they are a short run that is used over and over.
    values: bool,
}

impl Numbering {
    /// There is none for tables, or if any element is not a whole number.
    pub(super) fn of(
        db: &Database,
        elements: impl ExactSizeIterator<Item = Element>,
    ) -> Option<Self> {
        let constants = db.sorts().first().filter(|_| db.schema().is_facts())?;
        let uses = elements.len();
        let numbers = elements.map(|element| constants.id(element).parse::<i32>().ok());
        let numbers: HashSet<i32> = numbers.collect::<Option<_>>()?;
        let (distinct, span) = (
            numbers.len(),
            numbers.iter().max()?.abs_diff(*numbers.iter().min()?),
        );
        let run = distinct <= MOST_VALUES && (span as usize) < 2 * distinct;
        Some(Self {
            distinct,
            values: run && uses >= LEAST_USES * distinct,
        })
    }

    /// Whether one position has values, and the other far more numbers.
    pub(super) fn clash(a: Option<Self>, b: Option<Self>) -> bool {
        let dwarfed = |a: Self, b: Self| a.values && !b.values && 3 * a.distinct < b.distinct;
        a.zip(b)
            .is_some_and(|(a, b)| dwarfed(a, b) || dwarfed(b, a))
    }
}
