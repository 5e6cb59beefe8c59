//! The rows of a stream that pass some filters, as a database would send them.

use std::ops::ControlFlow;

use hashbrown::HashSet;

use super::engine::{Among, Value};
use super::stream::Sink;
use crate::raw::{Cells, Origin, RawTable};
use crate::value::number;

/// The header of a column that no file has, and that counts the rows of the table from 1.
pub(crate) const ROW_NUMBER: &str = "\0row";

/// Gets the values of a row, with its file and its place in that.
pub(super) type Visitor<'a> = dyn FnMut(&[Value<'_>], &Origin, usize) -> ControlFlow<()> + 'a;

pub(super) struct Sieve<'a, 'v> {
    columns: Vec<&'a str>,
    filters: Vec<Filter<'a>>,
    visit: &'a mut Visitor<'v>,
    /// The rows so far.
    seen: i64,
}

struct Filter<'a> {
    column: &'a str,
    wholes: HashSet<i64>,
    words: HashSet<&'a str>,
}

impl<'a, 'v> Sieve<'a, 'v> {
    pub(super) fn new(
        table: &'a RawTable,
        columns: &[usize],
        filters: &[Among<'a>],
        visit: &'a mut Visitor<'v>,
    ) -> Self {
        let filter = |Among { column, values }: &Among<'a>| Filter {
            column: &table.headers[*column],
            wholes: values.iter().copied().filter_map(number::integer).collect(),
            words: values.iter().copied().collect(),
        };
        Self {
            columns: columns.iter().map(|&c| &*table.headers[c]).collect(),
            filters: filters.iter().map(filter).collect(),
            visit,
            seen: 0,
        }
    }

    /// The headers of the columns that it needs.
    pub(super) fn headers(&self) -> Vec<String> {
        let filtered = self.filters.iter().map(|filter| filter.column);
        let all = self.columns.iter().copied().chain(filtered);
        all.map(String::from).collect()
    }
}

impl Filter<'_> {
    fn retain(&self, cells: Option<&Cells>, rows: &mut Vec<usize>) {
        let has = |word: &str| match number::whole(word) {
            Some(whole) => self.wholes.contains(&whole),
            None => self.words.contains(word),
        };
        match cells {
            None => rows.clear(),
            Some(Cells::Whole(all)) => rows.retain(|&row| self.wholes.contains(&all[row])),
            Some(Cells::Text(text)) => {
                let passes = text.spread(&Vec::from_iter(text.words.iter().map(has)), false);
                rows.retain(|&row| passes[row]);
            }
            Some(cells) => rows.retain(|&row| cells.spelled(row).is_some_and(|word| has(&word))),
        }
    }
}

impl Sink for Sieve<'_, '_> {
    fn take(&mut self, rows: &RawTable) -> ControlFlow<()> {
        let numbers = Cells::Whole((self.seen + 1..).take(rows.len).collect());
        self.seen += rows.len as i64;
        let cells = |name: &str| match rows.headers.iter().position(|header| header == name) {
            Some(c) => Some(&rows.columns[c]),
            None => (name == ROW_NUMBER).then_some(&numbers),
        };
        let mut passing = Vec::from_iter(0..rows.len);
        for filter in &self.filters {
            filter.retain(cells(filter.column), &mut passing);
        }
        let columns = Vec::from_iter(self.columns.iter().map(|name| cells(name)));
        let mut values = Vec::new();
        passing.into_iter().try_for_each(|row| {
            values.clear();
            values.extend(
                columns
                    .iter()
                    .map(|it| it.map_or(Value::Null, |it| Value::of(it, row))),
            );
            (self.visit)(&values, &rows.origin, row)
        })
    }
}
