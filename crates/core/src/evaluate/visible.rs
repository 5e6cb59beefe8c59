//! Which rows and values a cutoff lets a query see.

use crate::{Database, Sort, Time};

/// When each value of a column is known, unless all are known to whoever has `seen` their rows.
pub(super) fn delays<'a>(
    db: &'a Database,
    sort: &Sort,
    column: &str,
    seen: bool,
) -> Option<&'a [Time]> {
    let (delays, values) = (db.delays(sort, column)?, sort.values(column)?);
    let with_row = |(row, &time): (usize, &Time)| delays[row] <= time || values.is_null(row);
    let times = db.earliest(sort).filter(|_| seen);
    (!times.is_some_and(|times| times.iter().enumerate().all(with_row))).then_some(delays)
}

/// Whether a row of that time can be seen. Undated rows have the least time, and always can.
pub(super) fn is_visible(time: Time, cutoff: Option<Time>) -> bool {
    time == Time::MIN || cutoff.is_none_or(|cutoff| time < cutoff)
}
