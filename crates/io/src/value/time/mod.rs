//! Dates and times as people and programs write them. A time without a zone is in UTC.

mod coded;
mod column;
mod instant;
mod text;

pub(crate) use coded::{coding_of, decode};
pub(crate) use column::{describe, last_year, period_of, unset};
pub(crate) use instant::year;
pub(crate) use relsep_core::{DAY, spell_time as spelled};
pub(crate) use text::{LAST_YEAR, may_be_ambiguous, parse, read, resembles};
