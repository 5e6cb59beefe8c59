//! Instants and periods as literals, with a gloss for the reader.

use relsep_core::Time;

/// Longer than any span of dates, and short enough to add to one without overflow.
const LONGEST: Time = 4_000_000_000_000_000;
const DAY: Time = 86_400_000;

/// `time` plus some milliseconds.
pub(crate) fn later(time: &str, by: Time) -> String {
    let by = by.clamp(-LONGEST, LONGEST);
    let (whole, less) = if by % 1000 == 999 {
        (by + 1, " - 1")
    } else {
        (by, "")
    };
    let units = [(DAY, "day"), (3_600_000, "hour"), (60_000, "minute")];
    let unit = units
        .iter()
        .find(|(unit, _)| whole > 0 && whole % unit == 0);
    let gloss = unit.map_or(String::new(), |(unit, name)| match whole / unit {
        1 => format!(" /* 1 {name} */"),
        count => format!(" /* {count} {name}s */"),
    });
    format!("{time} + {whole}{gloss}{less}")
}

/// An instant as a literal.
pub(crate) fn instant(time: Time) -> String {
    let time = time.clamp(-LONGEST, LONGEST);
    match jiff::Timestamp::from_millisecond(time) {
        Ok(stamp) => format!("{time} /* {stamp} */").replace("T00:00:00Z", ""),
        Err(_) => time.to_string(),
    }
}
