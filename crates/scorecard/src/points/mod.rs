//! From chosen lines to a card: cuts on the raw values, whole numbers, calibration and the threshold.

mod bands;
mod card;
mod kept;
mod place;
mod round;
mod threshold;

pub(crate) use card::{Card, Points};
pub(crate) use kept::{as_kept, with_bands};
