//! A classifier, its features or a single query as one SQL statement.
//!
//! The statement gives each entity the score that [`Classifier::predict`] gives it. It reads the
//! user's tables as they are, typed or all text, and has no correlated subquery: it is joins, groups
//! and window functions, with a commented table for each feature.
//!
//! ```
//! use relsep_core::{Atom, Classifier, Feature, LinearClassifier, Query, Schema};
//! use relsep_sql::{Dialect, Options};
//!
//! let has_edge = Query::unary(vec![Atom::Relation("edge".into(), vec![0, 1])]);
//! let card = LinearClassifier::new(vec![Feature::new(has_edge, 2.into())], 1.into());
//! let model = Classifier::new(vec!["neg".into(), "pos".into()], vec![card], None)?;
//!
//! let mut options = Options::default();
//! options.dialect = Dialect::Postgres;
//! let sql = relsep_sql::classifier(&model, &Schema::default(), &options)?;
//! assert!(sql.contains("SELECT id, 2 FROM feature_1"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Classifier::predict`]: relsep_core::Classifier::predict

mod cells;
mod compile;
mod dialect;
mod error;
mod output;
mod select;
mod statement;
mod times;

pub use dialect::Dialect;
pub use error::Error;
pub use output::{Options, classifier, features, query};
