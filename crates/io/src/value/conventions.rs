//! The two things that a lone value may not tell: its decimal mark, and whether its day comes first.

use relsep_core::NEVER;

use super::missing::is_missing;
use super::{number, time, unit};
use crate::infer::time_names::{Sense, sense};
use crate::raw::{Cells, RawTable, Text};
use crate::{DateOrder, DecimalMark};

/// What to assume for a column that reads well both ways.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Conventions {
    pub(crate) day_first: Option<bool>,
    pub(crate) comma: Option<bool>,
    pub(crate) semicolons: bool,
    /// Whether training has settled the types, so that no new doubts are raised about them.
    pub(crate) is_settled: bool,
    /// The last year of the dates that are written in full, if a column of births needs it.
    pub(crate) latest_year: Option<i16>,
}

impl Conventions {
    /// What the user said.
    pub(crate) fn declared(dates: Option<DateOrder>, decimal: Option<DecimalMark>) -> Self {
        Self {
            day_first: dates.map(|order| order == DateOrder::DayFirst),
            comma: decimal.map(|mark| mark == DecimalMark::Comma),
            ..Self::default()
        }
    }

    /// For each table: what the user said, or else what its columns agree on, or else all tables'.
    pub(crate) fn of(
        tables: &[RawTable],
        dates: Option<DateOrder>,
        decimal: Option<DecimalMark>,
    ) -> Vec<Self> {
        // Most data has no column that could read two ways, and is spared the search.
        let orders = tables.iter().map(|table| {
            let unsure = texts(table).filter(|text| time::may_be_ambiguous(text));
            evidence(unsure, |word, day_first| {
                time::parse(word, day_first).is_some()
            })
        });
        let marks = tables.iter().map(|table| {
            let is_unsure = texts(table).any(|text| {
                text.words.text.contains(',') || number::may_be_grouped(text.words.iter(), '.')
            });
            evidence(texts(table).filter(|_| is_unsure), |word, comma| {
                number::quantity(word, comma).is_some()
                    || (!unit::is_bare(word)
                        && number::parse(&unit::without(word), comma).is_some())
            })
        });
        let (orders, marks): (Vec<_>, Vec<_>) = orders.zip(marks).unzip();
        let agreed = |shown: &[[bool; 2]]| {
            let [no, yes] = [0, 1].map(|way| shown.iter().any(|table| table[way]));
            (no != yes).then_some(yes)
        };
        let (declared, latest_year) = (Self::declared(dates, decimal), latest_year(tables));
        let common_order = agreed(&orders);
        let conventions = |(t, table): (usize, &RawTable)| Self {
            day_first: declared
                .day_first
                .or(agreed(&orders[t..=t]))
                .or(common_order),
            // One table's commas are no reason to read another's 1.234 as a thousand and more.
            comma: declared.comma.or(agreed(&marks[t..=t])),
            semicolons: table.origin.semicolons,
            is_settled: false,
            latest_year,
        };
        tables.iter().enumerate().map(conventions).collect()
    }
}

fn latest_year(tables: &[RawTable]) -> Option<i16> {
    let columns = || {
        tables.iter().flat_map(|table| {
            table
                .headers
                .iter()
                .map(|name| sense("", name))
                .zip(&table.columns)
        })
    };
    let is_short = |word| {
        [false, true]
            .iter()
            .any(|&way| time::read(word, way, time::LAST_YEAR).is_some_and(|w| w.has_short_year))
    };
    columns().find(|(sense, cells)| {
        *sense == Sense::Birth
            && matches!(cells, Cells::Text(text) if text.words.iter().any(is_short))
    })?;
    let latest = |cells: &Cells| match cells {
        Cells::Time(times) => times.iter().copied().filter(|&time| time != NEVER).max(),
        Cells::Text(text) => text
            .words
            .iter()
            .filter_map(|word| time::parse(word, true).or_else(|| time::parse(word, false)))
            .max(),
        _ => None,
    };
    // Other times may lie in the future, or be as old as the births.
    let events = columns()
        .filter(|(sense, _)| matches!(sense, Sense::Made | Sense::Unknown | Sense::Updated));
    events
        .filter_map(|(_, cells)| i16::try_from(time::year(latest(cells)?)).ok())
        .filter(|&year| year < time::LAST_YEAR)
        .max()
}

fn texts(table: &RawTable) -> impl Iterator<Item = &Text> {
    table.columns.iter().filter_map(|cells| match cells {
        Cells::Text(text) => Some(text),
        _ => None,
    })
}

/// For each of two ways, whether some column reads that way only.
fn evidence<'a>(
    columns: impl Iterator<Item = &'a Text>,
    reads: fn(&str, bool) -> bool,
) -> [bool; 2] {
    let mut shown = [false; 2];
    for text in columns {
        let words = text.words.iter().filter(|word| !is_missing(word));
        let [no, yes] = [false, true].map(|way| words.clone().all(|word| reads(word, way)));
        shown[usize::from(yes)] |= no != yes;
    }
    shown
}
