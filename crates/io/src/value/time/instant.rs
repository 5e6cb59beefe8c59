//! From calendar dates to instants, and back.

use jiff::civil::DateTime;
use relsep_core::Time;

/// The instant of a clock in UTC. Unlike a `Timestamp`, this reaches the last day of 9999.
pub(super) fn instant(clock: DateTime) -> Time {
    let since = clock.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0));
    since.as_secs() * 1000 + Time::from(since.subsec_nanos().div_euclid(1_000_000))
}

/// The year of an instant, to within a day.
pub(crate) fn year(time: Time) -> i64 {
    1970 + time.div_euclid(relsep_core::YEAR)
}
