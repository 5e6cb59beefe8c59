//! Whether a column holds times, and how it writes them.

use relsep_core::{Coding, Column, DAY, Kind, Spelling, Time, Values};

use super::time_names::{Naming, Sense, is_month, is_year, naming, sense};
use crate::error::Result;
use crate::forecast::Suspect;
use crate::names;
use crate::raw::{Cells, Text};
use crate::tables::Attribute;
use crate::value::{ColumnReader, is_missing, time, truth_names};

/// The different values that make numbers times by their range alone.
const SEVERAL: usize = 10;

/// A column that is declared to hold times, in `steps` or else in whichever coding it has.
pub(super) fn declared(
    cells: Cells,
    reader: &ColumnReader<'_>,
    steps: Option<&Coding>,
) -> Result<Attribute> {
    let mut column = Column::new(reader.name, Kind::Time);
    let found = || time::coding_of(&reader.as_numbers(&cells)?);
    column.coding = steps.cloned().or_else(found).unwrap_or_default();
    let mut period = None;
    if let Cells::Text(text) = &cells {
        (column.spelling, period) = (century(text, reader), time::period_of(text));
    }
    let mut times = reader.must_be_times(cells, &mut column)?;
    time::describe(&mut column, &mut times, period);
    Ok((column, Values::Time(times)))
}

fn century(text: &Text, reader: &ColumnReader<'_>) -> Spelling {
    let mut spelling = Spelling::default();
    if sense("", reader.name) == Sense::Birth {
        spelling.last_year = time::last_year(text, reader.conventions.latest_year);
    }
    spelling
}

/// The cells as times, if they are dates or timestamps.
pub(super) fn of_dates(cells: &Cells, reader: &ColumnReader<'_>) -> Result<Option<Attribute>> {
    let mut column = Column::new(reader.name, Kind::Time);
    let (mut times, period) = match cells {
        Cells::Time(times) => (times.clone(), None),
        Cells::Text(text) if !text.words.iter().all(is_missing) => {
            column.spelling = century(text, reader);
            match reader.times(text, &mut column.spelling)? {
                Some(times) => (times, time::period_of(text)),
                None => return Ok(None),
            }
        }
        _ => return Ok(None),
    };
    time::describe(&mut column, &mut times, period);
    Ok(Some((column, Values::Time(times))))
}

/// The numbers as times, if their name and range say so. Where the task `is_timed` a time that is
/// missed would leak, so less of a name will do.
pub(super) fn of_numbers(
    numbers: &[f64],
    name: &str,
    spelling: Spelling,
    is_timed: bool,
) -> Option<Attribute> {
    let naming = naming(name);
    if naming == Naming::Not && !is_timed && !is_month(name) {
        return None;
    }
    let coding = time::coding_of(numbers)?;
    let times = numbers.iter().map(|&number| time::decode(number, &coding));
    let mut times: Vec<Time> = times.collect::<Option<_>>()?;
    let set = || {
        times
            .iter()
            .copied()
            .filter(|&time| time != relsep_core::NEVER)
    };
    let is_recent = || set().all(|time| (1990..2040).contains(&time::year(time)));
    let is_history = || {
        let mut days = hashbrown::HashSet::new();
        is_recent()
            && !names::suits_key(name)
            && set().any(|time| days.insert(time / DAY) && days.len() == SEVERAL)
    };
    let is_time = match &coding {
        // Without cutoffs a year does as well as a number.
        Coding::Year => is_timed && is_year(name),
        Coding::YearMonth => is_month(name),
        Coding::SerialDays | Coding::JulianDays => {
            let is_overwritten = matches!(sense("", name), Sense::Latest | Sense::Updated);
            naming == Naming::Plainly
                || names::folded(name) == "day"
                || (is_timed && naming == Naming::Faintly && is_overwritten && is_history())
        }
        _ if naming == Naming::Not => is_history(),
        _ if naming == Naming::Faintly => is_recent() || coding.scale().is_none(),
        _ => true,
    };
    let mut column = Column::new(name, Kind::Time);
    (column.coding, column.spelling) = (coding, spelling);
    is_time.then(|| {
        time::describe(&mut column, &mut times, None);
        (column, Values::Time(times))
    })
}

/// What is to be said if the column, which may hold times, is not read as such.
pub(super) fn suspect(cells: &Cells, reader: &ColumnReader<'_>) -> Option<Suspect> {
    let naming = naming(reader.name);
    let (resembles, has_digits) = match cells {
        Cells::Text(text) => {
            let words = || text.words.iter().filter(|word| !is_missing(word));
            let has_digits = || {
                2 * words()
                    .filter(|word| word.contains(|c: char| c.is_ascii_digit()))
                    .count()
                    > words().count()
            };
            (
                !names::suits_key(reader.name) && time::resembles(text),
                naming > Naming::Faintly && has_digits(),
            )
        }
        Cells::Time(_) => (true, true),
        _ => (false, naming > Naming::Faintly && cells.filled() > 0),
    };
    let is_period = is_month(reader.name) && reader.as_numbers(cells).is_none();
    let is_likely = resembles || (has_digits && (naming == Naming::Plainly || is_period));
    // A time of day or a length has a colon or a word, and a count of steps has none.
    let may_count = || has_digits && reader.as_numbers(cells).is_some();
    ((is_likely || may_count()) && truth_names(cells).is_none()).then(|| Suspect {
        column: reader.name.into(),
        is_likely,
        error: reader.no_time(cells),
    })
}
