//! From chosen lines to a card: cuts on the raw values, whole numbers, calibration and the threshold.

mod bands;
mod card;
mod place;
mod round;
mod threshold;

pub(crate) use card::{Card, Points};
