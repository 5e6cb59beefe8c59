//! Results by period.

use std::collections::BTreeSet;

use relsep_core::Time;

use super::figure::{Figure, Tested};
use super::validation::Period;

/// The most periods.
const PERIODS: usize = 12;

/// The first and the last of the `cutoffs` in each of a few periods; none if all are the same.
///
/// The periods are single cutoffs, or else months, quarters or years unless time is `in_steps`, or
/// else stretches with equally many cutoffs.
pub fn periods(cutoffs: impl IntoIterator<Item = Time>, in_steps: bool) -> Vec<[Time; 2]> {
    let all = Vec::from_iter(BTreeSet::from_iter(cutoffs));
    let ends = |run: &[Time]| [run[0], run[run.len() - 1]];
    let month = |&time: &Time| {
        let date = jiff::Timestamp::from_millisecond(time)
            .map(|time| jiff::tz::Offset::UTC.to_datetime(time));
        date.map_or(0, |date| {
            12 * i32::from(date.year()) + i32::from(date.month()) - 1
        })
    };
    let by_months = |months: i32| {
        Vec::from_iter(
            all.chunk_by(|a, b| month(a).div_euclid(months) == month(b).div_euclid(months))
                .map(ends),
        )
    };
    match all.len() {
        0 | 1 => Vec::new(),
        2..=PERIODS => all.chunks(1).map(ends).collect(),
        len => {
            let mut calendar = [1, 3, 12, 24, 60, 120]
                .into_iter()
                .filter(|_| !in_steps)
                .map(by_months);
            let found = calendar.find(|periods| (3..=PERIODS).contains(&periods.len()));
            found.unwrap_or_else(|| all.chunks(len.div_ceil(PERIODS / 2)).map(ends).collect())
        }
    }
}

pub(super) fn results(tested: &[Tested], classes: usize, in_steps: bool) -> Vec<Period> {
    let result = |cutoffs: [Time; 2]| {
        let is_own = |it: &&Tested| {
            it.cutoff
                .is_some_and(|own| (cutoffs[0]..=cutoffs[1]).contains(&own))
        };
        let own = Vec::from_iter(tested.iter().filter(is_own).copied());
        let all: f64 = own.iter().map(|it| it.weight).sum();
        let [predicted, observed] = [0, 1].map(|side| {
            own.iter()
                .map(|it| it.weight * it.outcome[side])
                .sum::<f64>()
                / all
        });
        let figure = match classes {
            0 => Figure::mae(&own),
            2 => Figure::auc(&own),
            _ => Figure::accuracy(&own),
        };
        Period {
            cutoffs,
            examples: own.len(),
            figure: figure.map(|it| (it.value, it.interval())),
            predicted: Some(predicted).filter(|it| !it.is_nan()),
            observed,
        }
    };
    periods(tested.iter().filter_map(|it| it.cutoff), in_steps)
        .into_iter()
        .map(result)
        .collect()
}

#[cfg(test)]
mod tests {
    use relsep_core::{DAY, spell_time};

    use super::*;

    #[test]
    fn periods_follow_the_calendar_where_it_gives_a_few() {
        let starts = |days: i64, step: usize| {
            let cutoffs = (0..days).step_by(step).map(|day| (19_723 + day) * DAY);
            Vec::from_iter(
                periods(cutoffs, false)
                    .iter()
                    .map(|period| spell_time(period[0])[2..].to_owned()),
            )
            .join(" ")
        };
        assert_eq!(starts(1, 1), "");
        assert_eq!(starts(100, 40), "24-01-01 24-02-10 24-03-21");
        assert_eq!(starts(100, 1), "24-01-01 24-02-01 24-03-01 24-04-01");
        assert_eq!(
            starts(400, 1),
            "24-01-01 24-04-01 24-07-01 24-10-01 25-01-01"
        );
        assert_eq!(
            starts(18, 1),
            "24-01-01 24-01-04 24-01-07 24-01-10 24-01-13 24-01-16"
        );
    }
}
