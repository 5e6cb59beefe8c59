#![doc = include_str!("../README.md")]

mod arguments;
mod attempt;
mod bitset;
mod budget;
mod classifier;
mod database;
pub mod datalog;
mod error;
mod evaluate;
mod examples;
mod homomorphism;
mod language;
mod limit;
mod line;
mod local;
mod named;
mod progress;
mod query;
mod reads;
mod schema;
mod time;
mod tuples;
mod weight;
mod words;

pub use bitset::BitSet;
pub use budget::{Budget, Stop, Verdict};
pub use classifier::{Calibration, Classifier, Feature, LinearClassifier, Prediction};
pub use database::{Database, Facts, NULL, Names, Relation, Rows, Sort, Values};
pub use error::Error;
pub use evaluate::{Measurement, Witness};
pub use examples::{Examples, Loss};
pub use homomorphism::{CanonicalForm, Clash, Strategy, Structure, Symbol};
pub use language::Language;
pub use line::{Attribute, Band, Line, Position, Range, Subject};
pub use local::{InMemory, LocalAccess};
pub use progress::Progress;
pub use query::{
    Aggregate, Atom, Bound, Comparison, Condition, Edge, Measure, Quantity, Query, Step, Test, Var,
};
pub use schema::{Argument, Background, Mode, Role};
pub use schema::{
    Arrival, Clock, Coding, Column, ColumnName, Dating, Guard, Join, Kind, Reference, Schema,
    Spelling, Table,
};
pub use time::{Calendar, DAY, NEVER, Period, Time, YEAR, spell_time};
pub use tuples::{Element, Tuples};
pub use weight::Weight;
pub use words::wording;
