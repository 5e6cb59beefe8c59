//! Every kind of classifier that relsep saves, with the schema that it was trained on.
//!
//! A [`Model`] is a serde document with a format version, and opens in every later release.
//!
//! ```
//! use relsep_core::{Atom, Budget, Classifier, Facts, Feature, LinearClassifier, Query, Tuples};
//! use relsep_model::{Model, Predictor};
//!
//! let mut facts = Facts::default();
//! facts.add("edge", &["a", "b"]);
//! let db = facts.build();
//!
//! let has_edge = Query::unary(vec![Atom::Relation("edge".into(), vec![0, 1])]);
//! let card = LinearClassifier::new(vec![Feature::new(has_edge, 1.into())], 1.into());
//! let classifier = Classifier::new(vec!["neg".into(), "pos".into()], vec![card], None)?;
//! let saved = serde_json::to_string(&Model::new(db.schema(), Predictor::Scorecard(classifier)))?;
//!
//! let model: Model = serde_json::from_str(&saved)?;
//! assert_eq!(model.stopped(), None);
//! let predictions = model.predict(&db, &Tuples::new(1, vec![0, 1]), &Budget::default())?;
//! assert_eq!(model.classes()[predictions[0].class], "pos");
//! assert_eq!(model.classes()[predictions[1].class], "neg");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod header;
mod inputs;
mod model;
mod record;
mod surprises;

pub use error::Error;
pub use model::{Model, Predictor};
pub use record::{Figures, Task, Training};
