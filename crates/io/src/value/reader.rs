//! Reading a whole column as numbers or as times.

use hashbrown::HashSet;
use relsep_core::{Coding, Kind, NEVER, Time, Values};

use super::{Conventions, categories, is_missing, number, time};
use crate::error::{Error, Result, quoted};
use crate::raw::{Cells, Origin, Text};

/// Reads the cells of one column, and says where they fail.
pub(crate) struct ColumnReader<'a> {
    pub(crate) origin: &'a Origin,
    pub(crate) name: &'a str,
    pub(crate) conventions: Conventions,
}

/// How the words of a column read under two conventions.
enum Reading<T> {
    Clear(Vec<T>),
    /// Both fit, and differ at this word.
    Either([Vec<T>; 2], usize),
    Neither,
}

/// The values of all words, read in the way that `parse` takes as false and in the other.
/// `may_differ` spares the second pass over a column that is plainly of the first way.
fn read<T: Copy + PartialOrd>(
    text: &Text,
    null: T,
    parse: fn(&str, bool) -> Option<T>,
    may_differ: bool,
) -> Reading<T> {
    let all = |way| -> Option<Vec<T>> {
        let value = |word| {
            if is_missing(word) {
                Some(null)
            } else {
                parse(word, way)
            }
        };
        text.words.iter().map(value).collect()
    };
    let first = all(false);
    let second = (may_differ || first.is_none()).then(|| all(true)).flatten();
    match (first, second) {
        (Some(a), Some(b)) => {
            let differ = |(a, b): (&T, &T)| a.partial_cmp(b).is_some_and(|order| order.is_ne());
            match a.iter().zip(&b).position(differ) {
                Some(word) => Reading::Either([a, b], word),
                None => Reading::Clear(a),
            }
        }
        (Some(values), None) | (None, Some(values)) => Reading::Clear(values),
        (None, None) => Reading::Neither,
    }
}

impl ColumnReader<'_> {
    /// The cells as values of a type that is settled.
    pub(crate) fn values(&self, cells: Cells, kind: Kind, coding: &Coding) -> Result<Values> {
        match (kind, cells) {
            (Kind::Number, cells) => self.must_be_numbers(cells).map(Values::Number),
            (Kind::Time, cells) => self.must_be_times(cells, coding).map(Values::Time),
            (_, cells) => Ok(categories(&cells, coding)),
        }
    }

    /// The text as numbers, if it all is.
    pub(crate) fn numbers(&self, text: &Text) -> Result<Option<Vec<f64>>> {
        let Conventions {
            comma, semicolons, ..
        } = self.conventions;
        let has_commas = text.words.text.contains(',');
        let by_word = match read(
            text,
            f64::NAN,
            number::parse,
            has_commas || comma == Some(true),
        ) {
            Reading::Clear(numbers) => numbers,
            Reading::Either([point, with_comma], word) => {
                match comma.or(semicolons.then_some(true)) {
                    Some(true) => with_comma,
                    Some(false) => point,
                    None => {
                        let cause = format_args!(
                            "could be {} or {}; say which with --decimal point or --decimal comma",
                            point[word], with_comma[word]
                        );
                        return Err(self.fault(text, word, cause));
                    }
                }
            }
            Reading::Neither => return Ok(None),
        };
        Ok(Some(text.spread(&by_word, f64::NAN)))
    }

    /// The text as times, if it all is.
    pub(crate) fn times(&self, text: &Text) -> Result<Option<Vec<Time>>> {
        let by_word = match read(text, NEVER, time::parse, time::may_be_ambiguous(text)) {
            Reading::Clear(times) => times,
            Reading::Either([month_first, day_first], word) => match self.conventions.day_first {
                Some(true) => day_first,
                Some(false) => month_first,
                None => {
                    let cause = format_args!(
                        "is ambiguous: it could be {} or {}; say whether the day or the month \
                         comes first with --dates day-first or --dates month-first",
                        time::spelled(day_first[word]),
                        time::spelled(month_first[word])
                    );
                    return Err(self.fault(text, word, cause));
                }
            },
            Reading::Neither => return Ok(None),
        };
        Ok(Some(text.spread(&by_word, NEVER)))
    }

    /// Refuses a column of numbers or dates with a few strays, which as categories would be misread.
    pub(crate) fn check_strays(&self, text: &Text) -> Result<()> {
        for kind in [Kind::Number, Kind::Time] {
            let fits = |word: &str| fits(kind, word, false) || fits(kind, word, true);
            let (mut strays, mut good) = (HashSet::new(), 0);
            for word in text.words.iter().filter(|word| !is_missing(word)) {
                if fits(word) {
                    good += 1;
                } else if strays.insert(word) && strays.len() > 3 {
                    break;
                }
            }
            if strays.len() > 3 || good < 8 * strays.len().max(1) {
                continue;
            }
            let is_stray: Vec<bool> = text.words.iter().map(|w| strays.contains(w)).collect();
            let rows = text
                .spread(&is_stray, false)
                .into_iter()
                .filter(|&stray| stray);
            if rows.count() * 2 <= text.codes.len() {
                let advice = "; correct or empty the cell, or list the column under `categorical` \
                              or `ignore` in a schema file";
                return Err(self.misfit(text, kind, advice));
            }
        }
        Ok(())
    }

    fn must_be_numbers(&self, cells: Cells) -> Result<Vec<f64>> {
        match cells {
            Cells::Whole(wholes) => Ok(number::from_wholes(wholes)),
            Cells::Real(reals) => Ok(reals),
            other => {
                let text = other.to_text();
                let numbers = self.numbers(&text)?;
                numbers.ok_or_else(|| self.misfit(&text, Kind::Number, ""))
            }
        }
    }

    fn must_be_times(&self, cells: Cells, coding: &Coding) -> Result<Vec<Time>> {
        if let Cells::Time(times) = cells {
            return Ok(times);
        }
        if matches!(cells, Cells::Text(_)) || *coding == Coding::Plain {
            let text = cells.to_text();
            match self.times(&text)? {
                Some(times) => return Ok(times),
                None if *coding == Coding::Plain => return Err(self.misfit(&text, Kind::Time, "")),
                None => {}
            }
        }
        let decode = |(row, number): (usize, f64)| match time::decode(number, coding) {
            _ if number.is_nan() => Ok(NEVER),
            Some(time) => Ok(time),
            None => Err((self.origin).cell(row, self.name, format_args!("{number} is not a date"))),
        };
        self.must_be_numbers(cells)?
            .into_iter()
            .enumerate()
            .map(decode)
            .collect()
    }

    /// Names the first word that fails in the convention which most words follow.
    fn misfit(&self, text: &Text, kind: Kind, advice: &str) -> Error {
        let failing = |way| {
            let words = text.words.iter().enumerate();
            words.filter(move |(_, word)| !is_missing(word) && !fits(kind, word, way))
        };
        let way = failing(true).count() < failing(false).count();
        let (code, word) = failing(way).next().unwrap_or((0, ""));
        let cause = match (kind, fits(kind, word, !way)) {
            (Kind::Time, true) => "has day and month in another order than the rest of the column",
            (Kind::Time, false) => "is not a date such as 2024-01-31 or 2024-01-31 14:30:00",
            (_, true) => "has another decimal mark than the rest of the column",
            (_, false) => "is not a number",
        };
        self.fault(text, code, format_args!("{cause}{advice}"))
    }

    fn fault(&self, text: &Text, code: usize, cause: std::fmt::Arguments<'_>) -> Error {
        let cause = format_args!("{} {cause}", quoted(text.words.get(code)));
        self.origin.cell(text.first_row(code), self.name, cause)
    }
}

fn fits(kind: Kind, word: &str, way: bool) -> bool {
    match kind {
        Kind::Time => time::parse(word, way).is_some(),
        _ => number::parse(word, way).is_some(),
    }
}
