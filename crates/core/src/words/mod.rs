//! Lines and queries in plain words, for the card, the report and the comments of the SQL.

mod calendar;
mod line;
mod nouns;
mod paths;
mod phrase;
mod range;
pub mod wording;
