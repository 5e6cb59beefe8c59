//! The types that every part of relsep shares: one [`Database`], one [`Query`], one [`Classifier`].
//!
//! This crate knows nothing of files, terminals or search. A database comes from facts or from
//! tables and a query is a yes/no question about a tuple of its elements.
//!
//! ```
//! use relsep_core::{Atom, Facts, Query, Tuples};
//!
//! let mut facts = Facts::default();
//! facts.add("edge", &["a", "b"]);
//! facts.add("edge", &["b", "c"]);
//! facts.add("red", &["c"]);
//! let db = facts.build();
//!
//! let query = Query::unary(vec![
//!     Atom::Relation("edge".into(), vec![0, 1]),
//!     Atom::Relation("red".into(), vec![1]),
//! ]);
//! assert_eq!(query.rule(), "q(X) :- entity(X), edge(X,Y), red(Y).");
//! let everything = Tuples::new(1, vec![0, 1, 2]);
//! let selected = query.evaluate(&db, &everything)?;
//! assert_eq!(selected.iter().map(|i| db.id(everything.get(i))).collect::<Vec<_>>(), ["b"]);
//! # Ok::<(), relsep_core::Error>(())
//! ```

mod attempt;
mod bitset;
mod budget;
mod classifier;
mod database;
mod error;
mod evaluate;
mod examples;
mod homomorphism;
mod language;
mod local;
mod progress;
mod query;
mod schema;
mod time;
mod weight;

pub use bitset::BitSet;
pub use budget::{Budget, Stop, Verdict};
pub use classifier::{Calibration, Classifier, Feature, LinearClassifier, Prediction};
pub use database::{Database, Element, Facts, NULL, Names, Relation, Rows, Sort, Values};
pub use error::Error;
pub use evaluate::{Measurement, Witness};
pub use examples::{Examples, Tuples};
pub use homomorphism::{CanonicalForm, Clash, Strategy, Structure, Symbol};
pub use language::Language;
pub use local::{InMemory, LocalAccess};
pub use progress::Progress;
pub use query::{Aggregate, Atom, Bound, Condition, Edge, Measure, Query, Step, Test, Var};
pub use schema::{
    Arrival, Clock, Coding, Column, ColumnName, Dating, Guard, Join, Kind, Reference, Schema,
    Spelling, Table,
};
pub use time::{Calendar, DAY, NEVER, Period, Time, YEAR, spell_time};
pub use weight::Weight;
