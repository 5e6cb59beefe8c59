//! The ways in which a business writes its times.

use fastrand::Rng;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use relsep::{DAY, Time};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Spelling {
    /// A format that SQL reads too.
    Iso(&'static str),
    /// One that it does not, with the zone, and what a user would convert it to.
    Text(&'static str, &'static str, &'static str),
    /// The count at which 1970 began, and the milliseconds in one.
    Count(f64, f64),
}

const FULL: &str = "%Y-%m-%d %H:%M:%S";
const DATE: &str = "%Y-%m-%d";

impl Spelling {
    pub(crate) const ISO: Self = Self::Iso(FULL);

    /// To the minute.
    pub(crate) fn exact(rng: &mut Rng) -> Self {
        let all = [
            Self::ISO,
            Self::Iso("%Y-%m-%dT%H:%M:%S%z"),
            Self::Text("%a, %d %b %Y %H:%M:%S %z", "Asia/Kolkata", FULL),
            Self::Text("%Y-%m-%d %H:%M:%S %Z", "America/Chicago", FULL),
            Self::Text("%d-%^b-%Y %I.%M.%S.000000 %p", "UTC", FULL),
        ];
        all[rng.usize(..all.len())]
    }

    /// To the day at least.
    pub(crate) fn fine(rng: &mut Rng) -> Self {
        let day = DAY as f64;
        let all = [
            Self::exact(rng),
            Self::Iso(DATE),
            Self::Iso("%Y-%m-%d 00:00:00"),
            Self::Iso("%Y%m%d"),
            Self::Iso("%Y%m%d%H%M%S"),
            Self::Text("%A, %B %d, %Y", "UTC", DATE),
            Self::Text("%d/%m/%y", "UTC", DATE),
            Self::Count(0.0, 1e3),
            Self::Count(0.0, 1.0),
            Self::Count(0.0, 1e-6),
            Self::Count(25_569.0, day),
            Self::Count(2_440_587.5, day),
        ];
        all[rng.usize(..all.len())]
    }

    pub(crate) fn any(rng: &mut Rng) -> Self {
        [
            Self::fine(rng),
            Self::Iso("%Y-%m"),
            Self::Text("%Y-Q%q", "UTC", ""),
        ][rng.usize(..3)]
    }

    /// Whether such numbers are only times under a name that says so.
    pub(crate) fn needs_plain_name(self) -> bool {
        matches!(self, Self::Count(start, _) if start > 0.0)
    }

    pub(crate) fn spell(self, time: Time, converted: bool) -> String {
        let stamp = Timestamp::from_millisecond(time).unwrap();
        match self {
            Self::Text(_, _, "") if converted => {
                let day = stamp.to_zoned(TimeZone::UTC);
                format!("{}-{:02}-01", day.year(), (day.month() - 1) / 3 * 3 + 1)
            }
            Self::Iso(format) => stamp.strftime(format).to_string(),
            Self::Text(_, _, format) if converted => stamp.strftime(format).to_string(),
            Self::Text(format, zone, _) => stamp.in_tz(zone).unwrap().strftime(format).to_string(),
            Self::Count(start, unit) => (start + time as f64 / unit).to_string(),
        }
    }
}
