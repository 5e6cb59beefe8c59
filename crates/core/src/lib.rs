//! The types that every part of relsep shares: one [`Database`], one [`Query`], one [`Classifier`].
//!
//! This crate knows nothing of files, terminals or search. A database comes from facts or from
//! tables and a query is a yes/no question about a tuple of its elements.

mod bitset;
mod budget;
mod classifier;
mod database;
mod error;
mod examples;
mod query;
mod schema;
mod weight;

pub use bitset::BitSet;
pub use budget::{Budget, Stop, Verdict};
pub use classifier::{Calibration, Classifier, Feature, LinearClassifier, Prediction};
pub use database::{
    Database, Element, Facts, NEVER, NULL, Names, Relation, Rows, Sort, Time, Values,
};
pub use error::Error;
pub use examples::{Examples, Tuples};
pub use query::{Aggregate, Atom, Bound, Condition, Edge, Measure, Query, Step, Test, Var};
pub use schema::{Column, ColumnName, Join, Kind, Reference, Schema, Table};
pub use weight::Weight;
