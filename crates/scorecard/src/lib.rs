//! Learns a scorecard from a relational database: a few queries, whole-number points, a threshold.
//!
//! The search follows the gradient of a logistic loss down the joins of the schema, scores each
//! candidate given the features already chosen, and charges it for its length. The number of
//! features is chosen by repeating the search without some of the examples. Its figure comes from
//! whole fits that are tested on later examples, or on other groups.
//!
//! ```
//! use relsep_core::{Budget, Examples, Facts, Tuples};
//! use relsep_scorecard::{Options, fit};
//!
//! // Every third train has a car that is both long and closed.
//! let mut facts = Facts::default();
//! for train in 0..30 {
//!     let (front, back) = (format!("front{train}"), format!("back{train}"));
//!     facts.add("has_car", &[&format!("train{train}"), &front]);
//!     facts.add("has_car", &[&format!("train{train}"), &back]);
//!     facts.add("long", &[&front]);
//!     facts.add("closed", &[if train % 3 == 0 { &front } else { &back }]);
//! }
//! let db = facts.build();
//! let trains = (0..30).filter_map(|train| db.constant(&format!("train{train}")));
//! let examples = Examples::binary(Tuples::new(1, trains.collect()), |train| train % 3 == 0);
//!
//! let fitted = fit(&db, &examples, &Options::default(), &Budget::default())?;
//! assert_eq!(fitted.train_accuracy, 1.0);
//! assert_eq!(fitted.classifier.features().count(), 1);
//! # Ok::<(), relsep_core::Error>(())
//! ```

mod card;
mod column;
mod cuts;
mod fit;
mod groups;
mod kernels;
mod learn;
mod logistic;
mod matrix;
mod metrics;
mod options;
mod points;
mod progress;
mod rule;
mod search;
mod size;
mod space;
#[cfg(test)]
mod tests;
mod validate;

pub use fit::{Fit, SizeScore, fit};
pub use options::{Folds, Kinds, Options};
#[cfg(feature = "timing")]
#[doc(hidden)]
pub use search::timing::time_kernels;
pub use validate::{HeldOut, Newcomers, Scheme, Validation, cross_validate};
