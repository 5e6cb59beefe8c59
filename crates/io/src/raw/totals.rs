//! The row of totals that ends many a spreadsheet.

use super::{Cells, CellsBuilder, RawTable};
use crate::names;
use crate::value::number;

/// What such a row is called, folded.
const LABELS: &[&str] = &[
    "total",
    "totals",
    "grandtotal",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "totale",
    "totaal",
    "totalgénéral",
    "totalgeneral",
    "suma",
];
/// A sum of fewer numbers may equal the last by chance, and counts only beside a label.
const ADDENDS: usize = 5;

/// The last cell of a column.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    /// Empty, though no other cell is.
    Gap,
    /// Empty or zero, as others are.
    Nothing,
    /// The sum of this many numbers above it.
    Sum(usize),
    Number,
    /// One of [`LABELS`], and whether the cells above are numbers.
    Label(bool),
    /// Other text that no cell above has.
    NewWord,
    Word,
}

impl RawTable {
    /// Leaves out the last row, with a warning, if it sums up the others.
    pub(crate) fn drop_totals(&mut self) {
        let Some(row) = self.len.checked_sub(1).filter(|&row| row > 0) else {
            return;
        };
        let is_labelled = |cells: &Cells| cells.spelled(row).is_some_and(|word| is_label(&word));
        let is_plain = |cells| matches!(last(cells, row), Last::Number | Last::Word);
        if !self.columns.iter().any(is_labelled) && self.columns.iter().any(is_plain) {
            return;
        }
        let cells: Vec<_> = self.columns.iter().map(|c| last(c, row)).collect();
        let count = |test: fn(&Last) -> bool| cells.iter().filter(|cell| test(cell)).count();
        let has_label = count(|cell| matches!(cell, Last::Label(_))) > 0;
        let (gaps, new) = (count(|c| *c == Last::Gap), count(|c| *c == Last::NewWord));
        let words = new + count(|cell| *cell == Last::Word);
        let is_totals = if has_label {
            // A firm may be called Total, but its row is then as full as the others.
            count(|cell| matches!(cell, Last::Sum(2..))) > 0
                || (words == 0 && (gaps > 0 || cells.contains(&Last::Label(true))))
        } else {
            let sums = count(|cell| matches!(cell, Last::Sum(ADDENDS..)));
            let others = count(|cell| matches!(cell, Last::Number | Last::Word));
            others == 0 && new <= 1 && sums > 0 && sums + gaps + new > 1
        };
        let place = format!("{}, {}", self.origin.place, self.origin.row(row));
        if is_totals {
            // A label may be all that made a column text.
            for cells in &mut self.columns {
                let mut above = CellsBuilder::default();
                above.extend(cells, row);
                *cells = above.finish();
            }
            self.len = row;
            (self.warnings).push(format!("{place} is a row of totals, and is left out"));
        } else if matches!(cells.first(), Some(Last::Label(_))) {
            let warning = format!("{place} looks like a row of totals, but is read as data");
            self.warnings.push(warning);
        }
    }
}

fn last(cells: &Cells, row: usize) -> Last {
    if cells.is_null(row) {
        return match (0..row).any(|row| cells.is_null(row)) {
            true => Last::Nothing,
            false => Last::Gap,
        };
    }
    let marks = [false, true].into_iter();
    let mut numbers = marks.filter(|&comma| value(cells, row, comma).is_some());
    if numbers.clone().next().is_some() {
        return (numbers.find_map(|comma| sum(cells, row, comma))).unwrap_or(Last::Number);
    }
    let Cells::Text(text) = cells else {
        return Last::Word;
    };
    let word = text.get(row).unwrap_or_default();
    if text.first_row(text.codes[row] as usize) < row {
        Last::Word
    } else if is_label(word) {
        Last::Label((0..row).all(|row| value(cells, row, false).is_some()))
    } else {
        Last::NewWord
    }
}

fn is_label(word: &str) -> bool {
    LABELS.contains(&&*names::folded(word.trim_end_matches(':')))
}

fn value(cells: &Cells, row: usize, comma: bool) -> Option<f64> {
    match cells {
        _ if cells.is_null(row) => None,
        Cells::Whole(all) => Some(all[row] as f64),
        Cells::Real(all) => Some(all[row]),
        Cells::Time(_) => None,
        Cells::Text(text) => number::parse(text.get(row)?, comma),
    }
}

/// What the last cell is, if it is the sum of those above.
fn sum(cells: &Cells, row: usize, comma: bool) -> Option<Last> {
    let total = value(cells, row, comma)?;
    let (mut sum, mut addends, mut are_whole) = (0.0, 0, true);
    for number in (0..row).rev().filter_map(|row| value(cells, row, comma)) {
        sum += number;
        // Most columns are told at once: by a number as large as the last, or a sum far past it.
        if number != 0.0 && number.abs().max(sum.abs() / 8.0) >= total.abs() {
            return None;
        }
        addends += usize::from(number != 0.0);
        are_whole &= number.fract() == 0.0;
    }
    // Cells may have been rounded after they were added up.
    let slack = if are_whole { 0.0 } else { 1e-4 * total.abs() };
    ((sum - total).abs() <= slack).then_some(match addends {
        0 => Last::Nothing,
        _ => Last::Sum(addends),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The table without its totals. Rows end in `/`.
    fn without_totals(text: &str) -> RawTable {
        let mut table = RawTable::default();
        let mut builders: Vec<CellsBuilder> = Vec::new();
        for row in text.split('/') {
            builders.resize_with(row.split('|').count(), Default::default);
            (builders.iter_mut().zip(row.split('|'))).for_each(|(b, cell)| b.push_text(cell));
            table.len += 1;
        }
        table.columns = builders.into_iter().map(CellsBuilder::finish).collect();
        table.drop_totals();
        table
    }

    #[test]
    fn totals_are_no_row() {
        let rows = "1|a|10|1,5/2|b|20|2,5/3|a|30|1/4|b|-5|1/5|a|5|1";
        for totals in [
            "Total||60|7",
            "|Grand Total:|60|1,4",
            "TOTAL|all|60|",
            "Total||12|",
            "合計||60|7,0",
            "||60|",
            "15||60|7",
        ] {
            let table = without_totals(&format!("{rows}/{totals}"));
            assert_eq!(table.lines(), without_totals(rows).lines(), "{totals}");
            assert!(matches!(table.columns[0], Cells::Whole(_)));
        }
    }

    #[test]
    fn rows_that_resemble_totals_stay() {
        for text in [
            "Shell|UK|10/Eni|IT|20/Total|FR|25",
            "Shell|10/Eni|20/Total|25",
            "1|a|1/2|b|2/3||3",
            "1|1/2|1/3|1/4|1/5|1/6|5",
            "a|1/b|1/a|1/b|1/a|1/b|5",
            "1/1/1/1/1/5",
            "a|0/b|0/c|0/d|0/e|0/f|0",
        ] {
            assert_eq!(without_totals(text).len, text.split('/').count(), "{text}");
        }
    }
}
