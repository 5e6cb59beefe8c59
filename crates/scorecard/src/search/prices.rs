//! What a line must save to stand on the card: enough to be real, and enough to be worth reading.

use super::line::Line;
use crate::tuning::{BAND_CHARGE, BAND_WORDS, TOGETHER};

/// All in nats of loss.
#[derive(Clone, Copy)]
pub(crate) struct Prices {
    /// For a nat of description.
    pub(crate) nat: f64,
    /// For a nat of the charge for turns, which smoothing does not lower.
    pub(crate) turn: f64,
    /// For a word.
    pub(crate) word: f64,
}

impl Prices {
    /// For a line with these weights.
    pub(super) fn line(self, line: &Line, weights: &[f64]) -> f64 {
        self.nat * line.charge + self.turn * line.turns(weights) + self.word * line.length()
    }

    /// For one more band.
    pub(super) fn band(self) -> f64 {
        self.nat * BAND_CHARGE + self.word * BAND_WORDS
    }

    /// For what a rule must gain over its tests as lines of their own.
    pub(super) fn conjunction(self) -> f64 {
        self.turn * TOGETHER
    }
}
