#![doc = include_str!("../README.md")]

mod cutoffs;
mod end;
mod error;
mod events;
mod examples;
mod existence;
mod forecast;
mod heading;
mod measure;
mod question;
mod scope;
mod span;

pub use cutoffs::Limits;
pub use end::End;
pub use error::Error;
pub use events::Events;
pub use examples::{Account, Candidates, Labelled};
pub use forecast::Forecast;
pub use heading::Heading;
pub use measure::{Aggregate, Comparison, Function, Moment, Operator, Term, Type, Window, subject};
pub use question::Question;
pub use scope::{Cutoff, Scope};
pub use span::{span, unit};
