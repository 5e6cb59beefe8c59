//! Can a linear classifier over the queries of a language separate these labels? With how few
//! errors, and with how few features?
//!
//! [`separate`] answers for every [`Language`](relsep_core::Language). A yes comes with a classifier
//! and a no with a [`Reason`]. No verdict rests on floating point.
//!
//! ```
//! use relsep_approx_sep::{Goal, Question, separate};
//! use relsep_core::{Budget, Examples, Facts, Language, Tuples};
//!
//! // Example 6.2 of the paper.
//! let mut facts = Facts::default();
//! facts.add("r", &["a"]);
//! facts.add("s", &["a"]);
//! facts.add("s", &["c"]);
//! facts.add_constant("b");
//! let examples = Examples::binary(Tuples::new(1, vec![0, 1, 2]), |index| index < 2);
//!
//! let mut question = Question::new(Language::Cq);
//! question.goal = Goal::FewestFeatures;
//! let answer = separate(&facts.build(), &examples, &question, &Budget::default())?;
//! assert_eq!(answer.dimension.exact(), Some(2));
//! # Ok::<(), relsep_core::Error>(())
//! ```

mod answer;
mod bounded;
mod dimension;
mod error_rate;
mod evidence;
mod family;
mod games;
mod linear;
mod progress;
mod question;
mod sample;
mod single;

pub use answer::{Answer, Bounds, Reason};
pub use error_rate::ErrorRate;
pub use question::{Goal, Question, separate};
