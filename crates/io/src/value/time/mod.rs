//! Dates and times as people and programs write them. A time without a zone is in UTC.

mod coded;
mod column;
mod text;

pub(crate) use coded::{coding_of, decode};
pub(crate) use column::{describe, last_year, period_of, unset};
pub(crate) use relsep_core::{DAY, spell_time as spelled};
pub(crate) use text::{LAST_YEAR, may_be_ambiguous, parse, read, resembles};

use jiff::civil::DateTime;
use relsep_core::Time;

/// The instant of a clock in UTC. Unlike a `Timestamp`, this reaches the last day of 9999.
fn instant(clock: DateTime) -> Time {
    let since = clock.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0));
    since.as_secs() * 1000 + Time::from(since.subsec_nanos().div_euclid(1_000_000))
}

/// The year of an instant, to within a day.
pub(crate) fn year(time: Time) -> i64 {
    1970 + time.div_euclid(relsep_core::YEAR)
}
