//! What one undeclared column holds, and whether a feature may use it.

use relsep_core::{Coding, Column, Kind, Spelling, Values};

use super::prose::is_prose;
use super::time_column;
use super::time_names::{Naming, naming};
use crate::error::Result;
use crate::names;
use crate::raw::{Cells, Text};
use crate::tables::Attribute;
use crate::value::{ColumnReader, categories, is_missing, number, truth_names, unit};

/// Columns that name or reach a person.
const PERSONAL: &[&str] = &[
    "firstname",
    "lastname",
    "middlename",
    "fullname",
    "givenname",
    "familyname",
    "forename",
    "surname",
    "username",
    "email",
    "emailaddress",
    "phone",
    "phonenumber",
    "telephone",
    "fax",
    "ssn",
    "iban",
    "password",
];
/// Last words of the names of columns that hold names or prose.
const NAMING: &[&str] = &[
    "name",
    "title",
    "address",
    "comment",
    "comments",
    "note",
    "notes",
    "description",
    "url",
];
/// Last words of the names of columns whose numbers are no quantities.
const CODES: &[&str] = &["code", "zip", "zipcode", "postcode", "postalcode"];

pub(super) const UNITS: &str = "numbers in more than one unit or currency";

#[expect(clippy::large_enum_variant, reason = "there is one for each column")]
pub(super) enum Use {
    Attribute(Attribute, String),
    LeftOut(&'static str),
}

impl Use {
    fn categories(cells: &Cells, name: &str, coding: Coding, why: impl Into<String>) -> Self {
        let mut column = Column::new(name, Kind::Category);
        column.coding = coding;
        let values = categories(cells, &column);
        Self::Attribute((column, values), why.into())
    }
}

pub(super) fn decide(
    cells: Cells,
    reader: &ColumnReader<'_>,
    is_entity: bool,
    is_timed: bool,
) -> Result<Use> {
    let name = reader.name;
    let filled = match &cells {
        Cells::Text(text) if text.words.iter().all(is_missing) => 0,
        _ => cells.filled(),
    };
    if filled == 0 {
        return Ok(Use::LeftOut("empty"));
    } else if let Some(names) = truth_names(&cells) {
        let why = format!("{} or {}", names[1], names[0]);
        return Ok(Use::categories(&cells, name, Coding::Truth(names), why));
    } else if names::is_id(name) {
        return Ok(match dated_key(&cells, reader)? {
            Some(dates) => Use::Attribute(dates, "dates".into()),
            None => Use::LeftOut("an id that refers to no table"),
        });
    }
    let mut column = Column::new(name, Kind::Number);
    let numbers = match cells {
        Cells::Whole(wholes) => number::from_wholes(wholes),
        Cells::Real(reals) => reals,
        Cells::Text(ref text) => match reader
            .quantities(text, &mut column)?
            .filter(|_| !is_codes(text))
        {
            Some(numbers) => numbers,
            None => return words(&cells, filled, reader, is_entity),
        },
        Cells::Time(_) => return words(&cells, filled, reader, is_entity),
    };
    let why = match (&column.unit, &column.coding) {
        (Some(unit), _) => Some(format!("numbers in {unit}")),
        (_, Coding::TimeOfDay) => Some("times of day, as hours".into()),
        _ => None,
    };
    if let Some(why) = why {
        return Ok(Use::Attribute((column, Values::Number(numbers)), why));
    }
    let spelling = column.spelling;
    Ok(
        match time_column::of_numbers(&numbers, name, spelling, is_timed && !is_personal(name)) {
            Some(times) => Use::Attribute(times, "dates written as numbers".into()),
            None => use_of_numbers(numbers, name, spelling),
        },
    )
}

/// A key as times, if it holds dates: `date_id` may be 20240131.
pub(super) fn dated_key(cells: &Cells, reader: &ColumnReader<'_>) -> Result<Option<Attribute>> {
    let is_named = naming(reader.name) >= Naming::AsUnit;
    let numbers = is_named.then(|| reader.as_numbers(cells)).flatten();
    match numbers {
        Some(numbers) => {
            let times = time_column::of_numbers(&numbers, reader.name, Spelling::default(), false);
            // Serial numbers of rows fall in the range of serial days.
            Ok(times.filter(|(column, _)| {
                column.coding != Coding::SerialDays || !names::suits_key(reader.name)
            }))
        }
        None if names::is_id(reader.name) && !is_named => Ok(None),
        None => time_column::of_dates(cells, reader),
    }
}

/// Whether digits are padded with zeros as postal codes are, and not just to two places as hours are.
pub(super) fn is_codes(text: &Text) -> bool {
    text.words
        .iter()
        .any(|word| word.len() > 2 && number::is_padded(word))
}

fn use_of_numbers(numbers: Vec<f64>, name: &str, spelling: Spelling) -> Use {
    let all = || numbers.iter().copied().filter(|number| !number.is_nan());
    if super::serial::is_serial(name, &numbers) {
        return Use::LeftOut("an id that refers to no table");
    }
    let is_named =
        names::suits_key(name) || names::is_generic(name) || name.starts_with("Unnamed: ");
    let is_code = names::ends_with(name, CODES) && !names::mentions(name, &["of"]);
    // A number that repeats is no unnamed id, and most columns show one at once.
    let repeats = || numbers.windows(2).any(|pair| pair[0] == pair[1]);
    let is_suspect = is_named || is_code || is_personal(name) || !repeats();
    if is_suspect && all().all(|number| number.fract() == 0.0) {
        let (count, least, most) = all().fold((0, f64::MAX, f64::MIN), |(n, a, b), x| {
            (n + 1, a.min(x), b.max(x))
        });
        let span = most - least + 1.0;
        let is_counter = count >= 20 && span <= 1.25 * count as f64;
        let is_long = count >= 20 && least >= 1e8 && most < 10.0 * least;
        if is_personal(name) && least >= 1e4 {
            return Use::LeftOut("personal details, which would single rows out");
        }
        if span >= 0.9 * count as f64 && (is_named || is_counter || is_long) {
            let mut wholes: Vec<i64> = all().map(|number| number as i64).collect();
            wholes.sort_unstable();
            wholes.dedup();
            if wholes.len() == count || (is_named && wholes.len() * 10 >= count * 9) {
                return Use::LeftOut(
                    "a different whole number in each row, as an id or row number has",
                );
            }
        }
        if is_code {
            let why = "numbers that are named as codes";
            return Use::categories(&Cells::Real(numbers), name, Coding::Numbers, why);
        }
    }
    let mut column = Column::new(name, Kind::Number);
    column.spelling = spelling;
    Use::Attribute((column, Values::Number(numbers)), "numbers".into())
}

pub(super) fn is_personal(name: &str) -> bool {
    names::tails(name)
        .iter()
        .any(|tail| PERSONAL.contains(&&**tail))
}

fn words(cells: &Cells, filled: usize, reader: &ColumnReader<'_>, is_entity: bool) -> Result<Use> {
    if let Some(times) = time_column::of_dates(cells, reader)? {
        return Ok(Use::Attribute(times, "dates".into()));
    }
    let text = cells.to_text();
    let distinct = text.distinct();
    if !is_codes(&text) && !names::suits_key(reader.name) {
        match &unit::of(&text)[..] {
            [only] if unit::is_throughout(&text, only) => {
                reader.check_strays(&unit::stripped(&text))?
            }
            units @ [_, _, ..] if distinct > 10 * units.len() => return Ok(Use::LeftOut(UNITS)),
            _ => reader.check_strays(&text)?,
        }
    }
    let is_varied = 2 * distinct > filled;
    let spaces = text.words.text.bytes().filter(|&byte| byte == b' ').count();
    let is_own_name = is_entity && names::folded(reader.name) == "name";
    let left_out = if is_own_name || (is_varied && names::ends_with(reader.name, NAMING)) {
        Some("names or short notes")
    } else if (is_varied && distinct > 20) || (distinct == filled && filled >= 8) {
        Some("different in most rows, as ids and names are")
    } else {
        (distinct > 50 && spaces > 5 * text.words.len()).then_some("long names or addresses")
    };
    Ok(match left_out {
        _ if is_personal(reader.name) && (distinct > 10 || is_varied) => {
            Use::LeftOut("personal details, which would single rows out")
        }
        Some(_) if is_prose(reader.name, &text) => {
            let why = "free text, of which the words and the length count";
            Use::categories(cells, reader.name, Coding::Text, why)
        }
        Some(why) => Use::LeftOut(why),
        None => {
            let plural = if distinct == 1 { "" } else { "s" };
            let why = format!("{distinct} different value{plural}");
            Use::categories(cells, reader.name, Coding::Plain, why)
        }
    })
}
