//! Lines and their bands, each chosen given the rest.

mod bands;
mod candidates;
mod choice;
mod cover;
mod distil;
mod forecast;
mod grow;
mod line;
mod outcome;
mod prices;
mod profile;
mod selection;

pub(crate) use candidates::best_bands;
pub(crate) use choice::{Covering, choose, cost, uncovered};
pub(crate) use cover::cover;
pub(crate) use grow::Search;
pub(crate) use line::{Line, Term};
pub(crate) use outcome::Outcome;
pub(crate) use selection::Selection;
