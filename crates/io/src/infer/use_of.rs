//! What one undeclared column holds, and whether a feature may use it.

use relsep_core::{Coding, Values};

use crate::error::Result;
use crate::names;
use crate::raw::{Cells, Text};
use crate::value::{ColumnReader, categories, is_missing, number, time, truth_names};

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

pub(super) enum Use {
    Attribute(Values, Coding, String),
    LeftOut(&'static str),
}

pub(super) fn decide(cells: Cells, reader: &ColumnReader<'_>, is_entity: bool) -> Result<Use> {
    let name = reader.name;
    let filled = match &cells {
        Cells::Text(text) if text.words.iter().all(is_missing) => 0,
        _ => cells.filled(),
    };
    if filled == 0 {
        return Ok(Use::LeftOut("empty"));
    } else if let Some(names) = truth_names(&cells) {
        let why = format!("{} or {}", names[1], names[0]);
        let coding = Coding::Truth(names);
        return Ok(Use::Attribute(categories(&cells, &coding), coding, why));
    } else if names::is_id(name) {
        return Ok(Use::LeftOut("an id that refers to no table"));
    }
    let numbers = match cells {
        Cells::Time(times) => {
            return Ok(Use::Attribute(
                Values::Time(times),
                Coding::Plain,
                "dates".into(),
            ));
        }
        Cells::Whole(wholes) => number::from_wholes(wholes),
        Cells::Real(reals) => reals,
        Cells::Text(text) => match reader.numbers(&text)?.filter(|_| !is_codes(&text)) {
            Some(numbers) => numbers,
            None => return words(text, filled, reader, is_entity),
        },
    };
    Ok(use_of_numbers(numbers, name))
}

/// Whether digits are padded with zeros as postal codes are, and not just to two places as hours are.
pub(super) fn is_codes(text: &Text) -> bool {
    text.words
        .iter()
        .any(|word| word.len() > 2 && number::is_padded(word))
}

/// How numbers in a column stand for times, if they all can.
pub(super) fn time_coding(numbers: &[f64]) -> Option<Coding> {
    let all = || numbers.iter().filter(|number| !number.is_nan());
    let codings = [
        (Coding::YearMonthDay, 0.0),
        (Coding::UnixSeconds, 1e8),
        (Coding::UnixMilliseconds, 1e11),
    ];
    let fits = |(coding, least): &(Coding, f64)| {
        all().all(|&n| n >= *least && time::decode(n, coding).is_some())
    };
    codings.into_iter().find(fits).map(|(coding, _)| coding)
}

fn use_of_numbers(numbers: Vec<f64>, name: &str) -> Use {
    let all = || numbers.iter().copied().filter(|number| !number.is_nan());
    let is_dated = names::mentions(name, &["date", "timestamp", "datetime", "ts", "dob"])
        || names::ends_with(name, &["at", "time"]);
    if let Some(coding) = is_dated.then(|| time_coding(&numbers)).flatten() {
        let times = numbers
            .iter()
            .map(|&n| time::decode(n, &coding).unwrap_or(relsep_core::NEVER));
        return Use::Attribute(
            Values::Time(times.collect()),
            coding,
            "dates written as numbers".into(),
        );
    }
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
            let values = categories(&Cells::Real(numbers), &Coding::Numbers);
            return Use::Attribute(
                values,
                Coding::Numbers,
                "numbers that are named as codes".into(),
            );
        }
    }
    Use::Attribute(Values::Number(numbers), Coding::Plain, "numbers".into())
}

pub(super) fn is_personal(name: &str) -> bool {
    names::tails(name)
        .iter()
        .any(|tail| PERSONAL.contains(&&**tail))
}

fn words(text: Text, filled: usize, reader: &ColumnReader<'_>, is_entity: bool) -> Result<Use> {
    if let Some(times) = reader.times(&text)? {
        return Ok(Use::Attribute(
            Values::Time(times),
            Coding::Plain,
            "dates".into(),
        ));
    }
    if !is_codes(&text) && !names::suits_key(reader.name) {
        reader.check_strays(&text)?;
    }
    let distinct = text.distinct();
    let is_varied = 2 * distinct > filled;
    let spaces = text.words.text.bytes().filter(|&byte| byte == b' ').count();
    let is_own_name = is_entity && names::folded(reader.name) == "name";
    Ok(
        if is_personal(reader.name) && (distinct > 10 || is_varied) {
            Use::LeftOut("personal details, which would single rows out")
        } else if is_own_name || (is_varied && names::ends_with(reader.name, NAMING)) {
            Use::LeftOut("names or free text")
        } else if (is_varied && distinct > 20) || (distinct == filled && filled >= 8) {
            Use::LeftOut("different in most rows, as ids, names and free text are")
        } else if distinct > 50 && spaces > 5 * text.words.len() {
            Use::LeftOut("free text")
        } else {
            let why = format!(
                "{distinct} different value{}",
                if distinct == 1 { "" } else { "s" }
            );
            Use::Attribute(
                categories(&Cells::Text(text), &Coding::Plain),
                Coding::Plain,
                why,
            )
        },
    )
}
