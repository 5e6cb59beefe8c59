//! The two things that a lone value may not tell: its decimal mark, and whether its day comes first.

use super::{is_missing, number, time};
use crate::raw::{Cells, RawTable};
use crate::{DateOrder, DecimalMark};

/// What to assume for a column that reads well both ways.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Conventions {
    pub(crate) day_first: Option<bool>,
    pub(crate) comma: Option<bool>,
    pub(crate) semicolons: bool,
}

impl Conventions {
    /// For each table: what the user said, or else what its columns agree on, or else all tables'.
    pub(crate) fn of(
        tables: &[RawTable],
        dates: Option<DateOrder>,
        decimal: Option<DecimalMark>,
    ) -> Vec<Self> {
        let shown = |reads: fn(&str, bool) -> bool| -> Vec<[bool; 2]> {
            tables.iter().map(|table| evidence(table, reads)).collect()
        };
        let orders = shown(|word, day_first| time::parse(word, day_first).is_some());
        let marks = shown(|word, comma| number::parse(word, comma).is_some());
        let agreed = |shown: &[[bool; 2]]| {
            let [no, yes] = [0, 1].map(|way| shown.iter().any(|table| table[way]));
            (no != yes).then_some(yes)
        };
        let conventions = |(t, table): (usize, &RawTable)| Self {
            day_first: (dates.map(|order| order == DateOrder::DayFirst))
                .or(agreed(&orders[t..=t]))
                .or(agreed(&orders)),
            // One table's commas are no reason to read another's 1.234 as a thousand and more.
            comma: (decimal.map(|mark| mark == DecimalMark::Comma)).or(agreed(&marks[t..=t])),
            semicolons: table.origin.semicolons,
        };
        tables.iter().enumerate().map(conventions).collect()
    }
}

/// For each of two ways, whether some column reads that way only.
fn evidence(table: &RawTable, reads: fn(&str, bool) -> bool) -> [bool; 2] {
    let mut shown = [false; 2];
    for cells in &table.columns {
        if let Cells::Text(text) = cells {
            let words = text.words.iter().filter(|word| !is_missing(word)).take(500);
            let [no, yes] = [false, true].map(|way| words.clone().all(|word| reads(word, way)));
            shown[usize::from(yes)] |= no != yes;
        }
    }
    shown
}
