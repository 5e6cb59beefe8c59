//! The values of terms: exact while they are whole.

use std::cmp::Ordering;

use crate::{Comparison, Error};

#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Whole(i64),
    Real(f64),
}

/// Up to here a double holds every whole number.
const EXACT: f64 = (1u64 << 53) as f64;

impl Number {
    /// The value of an attribute, where NaN is null.
    pub(super) fn read(value: f64) -> Option<Self> {
        let whole = value.fract() == 0.0 && value.abs() <= EXACT;
        let number = if whole {
            Self::Whole(value as i64)
        } else {
            Self::Real(value)
        };
        (!value.is_nan()).then_some(number)
    }

    pub(super) fn whole(self) -> Option<i64> {
        match self {
            Self::Whole(value) => Some(value),
            Self::Real(value) => {
                (value.fract() == 0.0 && value.abs() <= EXACT).then_some(value as i64)
            }
        }
    }

    pub(super) fn real(self) -> f64 {
        match self {
            Self::Whole(value) => value as f64,
            Self::Real(value) => value,
        }
    }

    pub(super) fn plus(self, other: Self) -> Result<Self, Error> {
        self.combine(other, i64::checked_add, self.real() + other.real())
    }

    pub(super) fn times(self, other: Self) -> Result<Self, Error> {
        self.combine(other, i64::checked_mul, self.real() * other.real())
    }

    fn combine(
        self,
        other: Self,
        exact: fn(i64, i64) -> Option<i64>,
        real: f64,
    ) -> Result<Self, Error> {
        let result = match (self, other) {
            (Self::Whole(a), Self::Whole(b)) => exact(a, b).map(Self::Whole),
            _ => real.is_finite().then_some(Self::Real(real)),
        };
        result.ok_or(Error::Overflow)
    }

    pub(super) fn is(self, comparison: Comparison, other: Self) -> bool {
        // Whole numbers that round to the same double are told apart as integers.
        let exact = |number: Self| match number {
            Self::Whole(value) => i128::from(value),
            Self::Real(value) => value as i128,
        };
        let rounded = self.real().partial_cmp(&other.real());
        let order = (rounded.unwrap_or(Ordering::Equal)).then(exact(self).cmp(&exact(other)));
        match comparison {
            Comparison::Equal => order.is_eq(),
            Comparison::Unequal => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::AtLeast => order.is_ge(),
        }
    }
}
