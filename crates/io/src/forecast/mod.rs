//! Settles, once, what an example may see and a feature may use, and writes that into the schema.
//!
//! It goes by names and by what the data shows, and never by the labels. Where a value may have
//! come after a cutoff, it is delayed or left out.

mod below;
mod clock;
mod copies;
mod dating;
mod draft;
mod drift;
mod evidence;
mod groups;
mod hints;
mod later;
mod missing;
mod parents;
mod question;
mod reach;
mod row_time;
mod settle;
mod totals;
mod words;

pub use clock::{as_of, read_date};
pub(crate) use clock::{read_cutoff, steps, unit};
pub(crate) use copies::hide_copies;
pub(crate) use hints::{Hints, Suspect};
pub(crate) use missing::check_cutoffs;
pub(crate) use settle::{label, settle};
pub(crate) use totals::RUNNING_TOTAL;
