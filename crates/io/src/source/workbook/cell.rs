//! The value of one cell of a sheet.

use calamine::{Data, ExcelDateTime};
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use relsep_core::Time;

use crate::raw::CellsBuilder;
use crate::value::time::DAY;

/// The cell as a text file would have it.
pub(super) fn spelled(value: &Data) -> String {
    let mut cell = CellsBuilder::default();
    push(&mut cell, value);
    cell.finish().spelled(0).unwrap_or_default().into()
}

pub(super) fn push(cells: &mut CellsBuilder, value: &Data) {
    match value {
        Data::Int(whole) => cells.push_whole(*whole),
        Data::Float(real) => cells.push_real(*real),
        Data::String(text) | Data::DateTimeIso(text) => cells.push_text(text),
        Data::DateTime(time) if time.is_duration() || (0.0..1.0).contains(&time.as_f64()) => {
            cells.push_text(&clock((time.as_f64() * DAY as f64).round() as i64));
        }
        Data::DateTime(time) => match instant(time) {
            Some(time) => cells.push_time(time),
            None => cells.push_text(&value.to_string()),
        },
        Data::DurationIso(text) => match text.parse::<SignedDuration>() {
            Ok(duration) => cells.push_text(&clock(duration.as_millis() as i64)),
            Err(_) => cells.push_text(text),
        },
        Data::Error(calamine::CellErrorType::NA) => cells.push_null(),
        other => cells.push_text(&other.to_string()),
    }
}

/// A time of day or a duration, as a text file has it.
fn clock(milliseconds: i64) -> String {
    let sign = if milliseconds < 0 { "-" } else { "" };
    let seconds = milliseconds.unsigned_abs() / 1000;
    let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
    let clock = format!("{sign}{hours:02}:{minutes:02}:{:02}", seconds % 60);
    match milliseconds.unsigned_abs() % 1000 {
        0 => clock,
        fraction => format!("{clock}.{fraction:03}"),
    }
}

fn instant(time: &ExcelDateTime) -> Option<Time> {
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(|n| n as i8);
    let civil = DateTime::new(year as i16, month, day, hour, minute, second, 0).ok()?;
    let since = civil.duration_since(Date::constant(1970, 1, 1).into());
    let since = since.as_millis() as Time;
    if time.as_f64() >= 0.0 {
        return Some(since + Time::from(milli));
    }
    // The library gives the epoch for any day before it. From 1900, those count from a day earlier.
    let epoch = since - since.rem_euclid(DAY) - DAY * Time::from(year < 1900);
    epoch.checked_add((time.as_f64() * DAY as f64).round() as Time)
}
