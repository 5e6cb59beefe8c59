//! What a measure needs to know of a set of matches.

use crate::{Measure, Time};

/// The number of values, with their total or the greatest of them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    pub(super) count: f64,
    pub(super) value: f64,
}

/// How the values of two summaries combine. A minimum is the greatest of the negated values.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fold {
    Total,
    Greatest,
}

impl Summary {
    /// The summary of one value, or of none if it is null.
    #[inline]
    pub(super) fn of(value: f64) -> Self {
        if value.is_nan() {
            Self::default()
        } else {
            Self { count: 1.0, value }
        }
    }

    pub(super) fn of_count(count: usize) -> Self {
        Self {
            count: count as f64,
            value: 0.0,
        }
    }

    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.count == 0.0
    }

    /// NaN if it has no value.
    #[inline]
    pub(super) fn measured(self, measure: &Measure, cutoff: Option<Time>) -> f64 {
        match measure {
            Measure::Count => self.count,
            Measure::Sum(_) => self.value,
            Measure::Calendar(part) => {
                match cutoff.filter(|&c| c != Time::MIN).and_then(|c| part.of(c)) {
                    Some(number) => number.into(),
                    None => f64::NAN,
                }
            }
            _ if self.is_empty() => f64::NAN,
            Measure::Share(_) | Measure::Mean(_) => self.value / self.count,
            Measure::Min(_) => -self.value,
            Measure::Max(_) | Measure::Length(_) => self.value,
            Measure::Recency(_) | Measure::Tenure(_) => match cutoff {
                Some(cutoff) if cutoff != Time::MIN => cutoff as f64 - sign(measure) * self.value,
                _ => f64::NAN,
            },
            _ => f64::NAN,
        }
    }
}

/// What each value is multiplied by, so that the one that is wanted is the greatest.
#[inline]
pub(super) fn sign(measure: &Measure) -> f64 {
    match measure {
        Measure::Min(_) | Measure::Tenure(_) => -1.0,
        _ => 1.0,
    }
}

impl Fold {
    pub(super) fn of(measure: &Measure) -> Self {
        match measure {
            Measure::Min(_)
            | Measure::Max(_)
            | Measure::Recency(_)
            | Measure::Tenure(_)
            | Measure::Length(_) => Self::Greatest,
            _ => Self::Total,
        }
    }

    #[inline]
    pub(super) fn merge(self, a: Summary, b: Summary) -> Summary {
        let value = match self {
            Self::Total => a.value + b.value,
            Self::Greatest if a.is_empty() => b.value,
            Self::Greatest if b.is_empty() => a.value,
            Self::Greatest => a.value.max(b.value),
        };
        let count = a.count + b.count;
        Summary { count, value }
    }
}
