//! The regular cutoffs of a question.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use relsep_core::{DAY, Database, Period, Schema, Time};

use crate::Forecast;
use crate::error::{Error, Result};
use crate::measure::Window;
use crate::span::{self, shifted};

/// The most regular cutoffs.
const MAX_CUTOFFS: usize = 100_000;

/// The times between which cutoffs lie, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The first cutoff. By default, they start once the data is as long as any window that looks back.
    pub from: Option<Time>,
    /// By default, they end with the last whose span the data covers.
    pub until: Option<Time>,
    /// Earlier cutoffs are passed over, and the others stay where they are.
    pub since: Option<Time>,
}

impl Forecast {
    /// The cutoffs within the `limits`, in order. Only if those say so do their spans pass the `end`.
    pub(crate) fn cutoffs(&self, db: &Database, limits: Limits, end: Time) -> Result<Vec<Time>> {
        let from = |start: Time, sign: i64| {
            (0..=MAX_CUTOFFS as i64).map(move |count| shifted(start, self.every, sign * count))
        };
        let is_covered = |cutoff: &Time| self.span(*cutoff).end <= end;
        let all = match (limits.from, limits.until) {
            (Some(first), Some(last)) => {
                Vec::from_iter(from(first, 1).take_while(|&it| it <= last))
            }
            (Some(first), None) => Vec::from_iter(from(first, 1).take_while(is_covered)),
            (None, last) => {
                let latest = shifted(
                    self.gap.map_or(end, |gap| shifted(end, gap, -1)),
                    self.within,
                    -1,
                );
                let (last, start) = (
                    last.unwrap_or(self.rounded(latest, db.schema())),
                    self.end.first(db).unwrap_or(end),
                );
                let mut all = Vec::from_iter(from(last, -1).take_while(|&it| it > start));
                // A card needs a past too, but better a short one than no later cutoff to test it on.
                let settled = all.iter().filter(|&&it| {
                    self.windows()
                        .all(|window| shifted(it, window, -1) >= start - start.rem_euclid(DAY))
                });
                let count = settled.count().max(3);
                all.truncate(count);
                all.into_iter().rev().collect()
            }
        };
        match all.len() <= MAX_CUTOFFS {
            true => Ok(all),
            false => Err(Error::new(format_args!(
                "there would be over {MAX_CUTOFFS} cutoffs; give a longer --every, or a later --from"
            ))),
        }
    }

    /// How far the question looks back, and ahead.
    fn windows(&self) -> impl Iterator<Item = Period> {
        let aggregates = self
            .among
            .iter()
            .chain([&self.label])
            .flat_map(|term| term.aggregates());
        let lengths = aggregates.filter_map(|it| match it.window {
            Window::Last(length) => Some(length),
            _ => None,
        });
        lengths.chain([self.within])
    }

    /// The start of the month, day, step or shorter interval that `time` is in.
    fn rounded(&self, time: Time, schema: &Schema) -> Time {
        let (grain, days) = match (span::step(schema), self.every) {
            (Some(step), _) => ((step as Time).max(1), 0),
            (_, Period::Months(_)) => (
                DAY,
                Timestamp::from_millisecond(time)
                    .map_or(0, |it| it.to_zoned(TimeZone::UTC).day() - 1),
            ),
            (_, every) => (span::length(every).min(DAY), 0),
        };
        time.saturating_sub(time.rem_euclid(grain) + Time::from(days) * DAY)
    }
}
