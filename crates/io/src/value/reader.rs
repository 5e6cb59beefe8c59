//! Reading a whole column as numbers or as times.

use hashbrown::HashSet;
use relsep_core::{Coding, Column, Kind, NEVER, Spelling, Time, Values};

use super::missing::is_missing;
use super::{Conventions, categories, number, time, unit};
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
    /// With the one convention that fits, unless that makes no difference.
    Clear(Vec<T>, Option<bool>),
    /// Both fit, and differ at this word.
    Either([Vec<T>; 2], usize),
    /// Only the other than training's fits, and training's would read this word otherwise.
    Changed(usize),
    Neither,
}

/// The values of all words, read in the way that `parse` takes as false and in the other.
/// `may_differ` spares the second pass over a column that is plainly of the first way.
fn read<T: Copy + PartialOrd>(
    text: &Text,
    null: T,
    parse: impl Fn(&str, bool) -> Option<T>,
    (may_differ, trained): (bool, Option<bool>),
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
    let differ = |a: &T, b: &T| a.partial_cmp(b).is_some_and(|order| order.is_ne());
    if let Some(way) = trained {
        return match all(way).ok_or_else(|| all(!way)) {
            Ok(values) => Reading::Clear(values, trained),
            Err(None) => Reading::Neither,
            Err(Some(values)) => {
                let changes =
                    |(word, value)| parse(word, way).is_some_and(|old| differ(&old, value));
                let changed = text.words.iter().zip(&values).position(changes);
                changed.map_or(Reading::Clear(values, Some(!way)), Reading::Changed)
            }
        };
    }
    let first = all(false);
    let second = (may_differ || first.is_none()).then(|| all(true)).flatten();
    match (first, second) {
        (Some(a), Some(b)) => match a.iter().zip(&b).position(|(a, b)| differ(a, b)) {
            Some(word) => Reading::Either([a, b], word),
            None => Reading::Clear(a, None),
        },
        (Some(values), None) => Reading::Clear(values, may_differ.then_some(false)),
        (None, Some(values)) => Reading::Clear(values, Some(true)),
        (None, None) => Reading::Neither,
    }
}

impl ColumnReader<'_> {
    /// The cells as values of a `column` whose type is settled. What its text shows of its spelling
    /// is added to it.
    pub(crate) fn values(&self, cells: Cells, column: &mut Column) -> Result<Values> {
        match column.kind {
            Kind::Number => self.must_be_quantities(cells, column).map(Values::Number),
            Kind::Time => self.must_be_times(cells, column).map(Values::Time),
            _ => Ok(categories(&cells, column)),
        }
    }

    /// The cells as numbers, if they plainly all are.
    pub(crate) fn as_numbers(&self, cells: &Cells) -> Option<Vec<f64>> {
        match cells {
            Cells::Whole(wholes) => Some(number::from_wholes(wholes.clone())),
            Cells::Real(reals) => Some(reals.clone()),
            Cells::Text(text) => self.numbers(text, &mut Spelling::default()).ok()?,
            Cells::Time(_) => None,
        }
    }

    /// The text as numbers, if it all is.
    pub(crate) fn numbers(&self, text: &Text, spelling: &mut Spelling) -> Result<Option<Vec<f64>>> {
        let Conventions {
            comma,
            semicolons,
            is_settled,
            ..
        } = self.conventions;
        let may_be_grouped = |mark| number::may_be_grouped(text.words.iter(), mark);
        let may_differ = text.words.text.contains(',')
            || comma == Some(true)
            || ((spelling.whole || !is_settled) && may_be_grouped('.'));
        let advice = "say which with --decimal point or --decimal comma";
        let (by_word, way) = match read(
            text,
            f64::NAN,
            number::quantity,
            (may_differ, spelling.comma),
        ) {
            Reading::Clear(numbers, way) => (numbers, way),
            Reading::Either([point, with_comma], word) => {
                // Semicolons suggest a decimal comma, which `2,301` beside `987` speaks against.
                let is_comma = semicolons && (is_settled || !may_be_grouped(','));
                match comma.or(is_comma.then_some(true)) {
                    Some(true) => (with_comma, Some(true)),
                    Some(false) => (point, Some(false)),
                    None => {
                        let cause = format_args!(
                            "could be {} or {}; {advice}",
                            point[word], with_comma[word]
                        );
                        return Err(self.fault(text, word, cause));
                    }
                }
            }
            Reading::Changed(word) => {
                let cause = format_args!(
                    "may have the decimal mark of training, or that of the rest of its column; {advice}"
                );
                return Err(self.fault(text, word, cause));
            }
            Reading::Neither => return Ok(None),
        };
        spelling.comma = way;
        Ok(Some(text.spread(&by_word, f64::NAN)))
    }

    /// The text as numbers in one unit or as times of day, if it all is. `column` gets to know which.
    pub(crate) fn quantities(&self, text: &Text, column: &mut Column) -> Result<Option<Vec<f64>>> {
        let units = unit::of(text);
        let is_settled = self.conventions.is_settled;
        let own = units.first().filter(|own| unit::is_throughout(text, own));
        let (Some(unit), false) = (column.unit.as_ref().or(own).cloned(), units.is_empty()) else {
            let numbers = self.numbers(text, &mut column.spelling)?;
            if numbers.is_some() || (is_settled && column.coding != Coding::TimeOfDay) {
                return Ok(numbers);
            }
            let hours = |word| number::hours(word).or(is_missing(word).then_some(f64::NAN));
            let hours: Option<Vec<f64>> = text.words.iter().map(hours).collect();
            return Ok(hours.map(|hours| {
                column.coding = Coding::TimeOfDay;
                text.spread(&hours, f64::NAN)
            }));
        };
        if units != [&*unit] {
            // A model that knows of no unit passes over currency signs.
            return match is_settled && column.unit.is_none() {
                true => self.numbers(text, &mut column.spelling),
                false => Ok(None),
            };
        }
        let numbers = self.numbers(&unit::stripped(text), &mut column.spelling)?;
        Ok(numbers.inspect(|_| column.unit = Some(unit)))
    }

    fn must_be_quantities(&self, cells: Cells, column: &mut Column) -> Result<Vec<f64>> {
        let Cells::Text(text) = &cells else {
            return self.must_be_numbers(cells, &mut column.spelling);
        };
        if let Some(numbers) = self.quantities(text, column)? {
            return Ok(numbers);
        }
        let unit = column.unit.clone().or(unit::of(text).into_iter().next());
        let Some(unit) = unit.filter(|unit| unit::is_throughout(text, unit)) else {
            let is_odd = |word| !is_missing(word) && number::hours(word).is_none();
            return Err(match text.words.iter().position(is_odd) {
                Some(word) if column.coding == Coding::TimeOfDay => {
                    self.fault(text, word, format_args!("is no time of day such as 14:30"))
                }
                _ => self.misfit(text, Kind::Number, ""),
            });
        };
        Err(match unit::other_than(text, &unit) {
            Some(word) => {
                let cause = format_args!("is not in the column's unit, {unit}; convert it");
                self.fault(text, word, cause)
            }
            None => self.misfit(&unit::stripped(text), Kind::Number, ""),
        })
    }

    /// The text as times, if it all is.
    pub(crate) fn times(&self, text: &Text, spelling: &mut Spelling) -> Result<Option<Vec<Time>>> {
        let last_year = spelling.last_year.unwrap_or(time::LAST_YEAR);
        let parse = |word: &str, day_first| match word.starts_with("0000-00-00") {
            // As MySQL writes a missing date.
            true => Some(NEVER),
            false => Some(time::read(word, day_first, last_year)?.time),
        };
        let advice = "say whether the day or the month comes first with --dates day-first or --dates month-first";
        let (by_word, way) = match read(
            text,
            NEVER,
            parse,
            (time::may_be_ambiguous(text), spelling.day_first),
        ) {
            Reading::Clear(times, way) => (times, way),
            Reading::Either([month_first, day_first], word) => match self.conventions.day_first {
                Some(true) => (day_first, Some(true)),
                Some(false) => (month_first, Some(false)),
                None => {
                    let [a, b] = [day_first[word], month_first[word]].map(time::spelled);
                    return Err(self.fault(
                        text,
                        word,
                        format_args!("is ambiguous: it could be {a} or {b}; {advice}"),
                    ));
                }
            },
            Reading::Changed(word) => {
                let cause = format_args!(
                    "may be in the order of training, or in that of the rest of its column; {advice}"
                );
                return Err(self.fault(text, word, cause));
            }
            Reading::Neither => return Ok(None),
        };
        spelling.day_first = way;
        Ok(Some(text.spread(&by_word, NEVER)))
    }

    /// Refuses a column of numbers or dates with a few strays, which as categories would be misread.
    pub(crate) fn check_strays(&self, text: &Text) -> Result<()> {
        for kind in [Kind::Number, Kind::Time] {
            // Seasons such as 2011-12 are no months with misprints.
            let is_whole = |word: &str| kind == Kind::Number || word.len() != 7;
            let fits =
                |word: &str| is_whole(word) && (fits(kind, word, false) || fits(kind, word, true));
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

    fn must_be_numbers(&self, cells: Cells, spelling: &mut Spelling) -> Result<Vec<f64>> {
        match cells {
            Cells::Whole(wholes) => Ok(number::from_wholes(wholes)),
            Cells::Real(reals) => Ok(reals),
            other => {
                let text = other.to_text();
                let numbers = self.numbers(&text, spelling)?;
                numbers.ok_or_else(|| self.misfit(&text, Kind::Number, ""))
            }
        }
    }

    pub(crate) fn must_be_times(&self, cells: Cells, column: &mut Column) -> Result<Vec<Time>> {
        let (coding, spelling) = (&column.coding, &mut column.spelling);
        let dates = match cells {
            _ if coding.is_steps() => Err(cells),
            Cells::Time(times) => Ok(times),
            _ if matches!(cells, Cells::Text(_)) || *coding == Coding::Plain => {
                let text = cells.to_text();
                match self.times(&text, spelling)? {
                    Some(times) => Ok(times),
                    None if *coding == Coding::Plain || time::resembles(&text) => {
                        return Err(self.misfit(&text, Kind::Time, ""));
                    }
                    None => Err(cells),
                }
            }
            _ => Err(cells),
        };
        let decode = |(row, number): (usize, f64)| {
            let what = if coding.is_steps() {
                "is too many steps"
            } else {
                "is not a date"
            };
            time::decode(number, coding).ok_or_else(|| {
                self.origin
                    .cell(row, self.name, format_args!("{number} {what}"))
            })
        };
        let mut times: Vec<Time> = match dates {
            Ok(times) => times,
            Err(cells) => self
                .must_be_numbers(cells, spelling)?
                .into_iter()
                .enumerate()
                .map(decode)
                .collect::<Result<_>>()?,
        };
        time::unset(&mut times, &column.missing);
        Ok(times)
    }

    /// Names the first cell that keeps a column from being read as times.
    pub(crate) fn no_time(&self, cells: &Cells) -> Error {
        match cells {
            Cells::Text(text) => self.misfit(text, Kind::Time, ""),
            _ => {
                let row = (0..cells.len())
                    .find(|&row| !cells.is_null(row))
                    .unwrap_or(0);
                let cell = cells.spelled(row).unwrap_or_default();
                self.origin
                    .cell(row, self.name, format_args!("{cell} is not read as a date"))
            }
        }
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
        _ => number::quantity(word, way).is_some(),
    }
}
