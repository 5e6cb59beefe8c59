//! Seeded samples of the labelled entities, which are the same from every source.

mod cut;
mod rank;
mod reach;

pub(crate) use cut::cut;
pub(crate) use rank::keep;
