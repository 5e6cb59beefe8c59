//! FOCN(P): first-order logic with counting terms, number variables and numerical predicates, and
//! beyond it sums, means, minima and maxima of attributes.
//!
//! ```
//! use relsep_core::{Budget, Facts};
//! use relsep_logic::{Evaluator, Formula, Predicates};
//!
//! let mut facts = Facts::default();
//! for edge in [["a", "b"], ["a", "c"], ["b", "c"]] {
//!     facts.add("E", &edge);
//! }
//! let db = facts.build();
//!
//! let formula: Formula = "#(y).E(x,y) >= 2".parse()?;
//! assert_eq!(format!("{formula:#}"), "#(y).E(x,y) ≥ 2");
//! let (predicates, budget) = (Predicates::default(), Budget::default());
//! let mut evaluator = Evaluator::new(&formula, &["x"], &db, &predicates, &budget)?;
//! assert!(evaluator.holds(&[db.constant("a").unwrap()])?);
//! assert!(!evaluator.holds(&[db.constant("b").unwrap()])?);
//! # Ok::<(), relsep_logic::Error>(())
//! ```

mod definition;
mod diagram;
mod error;
mod evaluate;
mod measure;
mod parse;
mod predicates;
mod print;
mod sorts;
mod syntax;
mod translate;

pub use definition::{Definition, Parameter};
pub use error::Error;
pub use evaluate::Evaluator;
pub use predicates::Predicates;
pub use sorts::Range;
pub use syntax::{Aggregator, Comparison, Formula, Term};
