//! Instants, the periods that they stand for, and their place in the calendar. All is in UTC.

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

/// An instant, in milliseconds since 1970 began in UTC.
pub type Time = i64;

/// The null [`Time`]. It is before no cutoff, so a row with no time is never visible.
pub const NEVER: Time = Time::MAX;

/// The milliseconds in a day.
pub const DAY: Time = 86_400_000;

/// The milliseconds in a year of age: 365 days and a quarter.
pub const YEAR: Time = 365 * DAY + DAY / 4;

/// A length of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Period {
    /// A day. As what a time stands for, it applies to midnight alone: any other time is exact.
    Day,
    /// This many milliseconds.
    Milliseconds(Time),
    /// This many months of the calendar.
    Months(u16),
}

/// What the calendar says of a cutoff, as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Calendar {
    /// From 0 to 23.
    Hour,
    /// From 1 for Monday to 7.
    Weekday,
    /// From 1 to 12.
    Month,
}

impl Period {
    /// The instant that is this long after `time`, or [`NEVER`] past the end of the calendar.
    pub fn after(self, time: Time) -> Time {
        match self {
            Self::Day => time.saturating_add(DAY),
            Self::Milliseconds(length) => time.saturating_add(length),
            Self::Months(months) => {
                let later =
                    date(time).and_then(|day| day.checked_add(i32::from(months).months()).ok());
                later.map_or(NEVER, |day| midnight(day) + time.rem_euclid(DAY))
            }
        }
    }

    /// The last instant of the period that `time` stands for. Months count from their first day.
    pub fn last(self, time: Time) -> Time {
        let start = match self {
            Self::Day if time % DAY != 0 => return time,
            Self::Months(_) => date(time).map_or(time, |day| midnight(day.first_of_month())),
            _ => time,
        };
        match self.after(start) {
            NEVER => NEVER,
            end => end - 1,
        }
    }
}

impl Calendar {
    /// This part of an instant.
    pub fn of(self, time: Time) -> Option<u8> {
        Some(match self {
            Self::Hour => (time.rem_euclid(DAY) / (DAY / 24)) as u8,
            // 1970 began on a Thursday.
            Self::Weekday => (time.div_euclid(DAY) + 3).rem_euclid(7) as u8 + 1,
            Self::Month => date(time)?.month() as u8,
        })
    }

    /// `hour`, `weekday` or `month`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hour => "hour",
            Self::Weekday => "weekday",
            Self::Month => "month",
        }
    }
}

/// The instant in ISO 8601; the date alone at midnight.
pub fn spell_time(time: Time) -> String {
    match Timestamp::from_millisecond(time) {
        Ok(stamp) if time % DAY == 0 => stamp.strftime("%Y-%m-%d").to_string(),
        Ok(stamp) => stamp.strftime("%Y-%m-%d %H:%M:%S%.f").to_string(),
        Err(_) => time.to_string(),
    }
}

fn date(time: Time) -> Option<Date> {
    let stamp = Timestamp::from_millisecond(time).ok()?;
    Some(Offset::UTC.to_datetime(stamp).date())
}

fn midnight(date: Date) -> Time {
    date.duration_since(Date::constant(1970, 1, 1)).as_secs() * 1000
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Time {
        text.parse::<Timestamp>().unwrap().as_millisecond()
    }

    #[test]
    fn periods_end_with_the_calendar() {
        let last = |period: Period, text| spell_time(period.last(at(text)));
        assert_eq!(
            last(Period::Months(1), "2024-02-01T00:00Z"),
            "2024-02-29 23:59:59.999"
        );
        assert_eq!(
            last(Period::Months(3), "1969-10-01T00:00Z"),
            "1969-12-31 23:59:59.999"
        );
        assert_eq!(
            last(Period::Day, "2024-02-01T00:00Z"),
            "2024-02-01 23:59:59.999"
        );
        assert_eq!(
            last(Period::Day, "2024-02-01T09:00Z"),
            "2024-02-01 09:00:00"
        );
        let later = Period::Months(1).after(at("2024-01-31T09:00Z"));
        assert_eq!(spell_time(later), "2024-02-29 09:00:00");
        for period in [Period::Months(1), Period::Milliseconds(DAY), Period::Day] {
            assert_eq!(period.last(NEVER), NEVER);
        }
    }

    #[test]
    fn the_calendar_agrees_with_jiff() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let time = rng.i64(-3_000_000_000_000..3_000_000_000_000);
            let civil = Offset::UTC.to_datetime(Timestamp::from_millisecond(time).unwrap());
            let parts = [Calendar::Hour, Calendar::Weekday, Calendar::Month];
            assert_eq!(
                parts.map(|part| part.of(time).unwrap() as i8),
                [
                    civil.hour(),
                    civil.weekday().to_monday_one_offset(),
                    civil.month()
                ]
            );
        }
    }
}
