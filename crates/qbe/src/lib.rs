//! Query by example: is there one query that selects every positive example and no negative one?
//!
//! [`explain`] tries small queries first, and decides that there is none by the product of the
//! positives. [`closure_test`] asks Theorem 8.4's question about the sets that one query can
//! select.
//!
//! ```
//! use relsep_core::{Budget, Examples, Facts, Language, Tuples, Verdict};
//! use relsep_qbe::{Options, explain};
//!
//! let mut facts = Facts::default();
//! facts.add("edge", &["a", "b"]);
//! facts.add("edge", &["b", "c"]);
//! facts.add("red", &["c"]);
//! let db = facts.build();
//! let examples = Examples::binary(Tuples::new(1, vec![0, 1, 2]), |index| index == 2);
//!
//! let verdict = explain(&db, &examples, Language::Cq, &Options::default(), &Budget::default())?;
//! let Verdict::Yes(explanation) = verdict else { panic!("c is the only red element") };
//! assert!(explanation.is_minimal());
//! assert_eq!(explanation.query().unwrap().size(), 1);
//! # Ok::<(), relsep_core::Error>(())
//! ```

mod answer;
mod by_size;
mod closure_test;
mod conjunctive;
mod explain;
mod first_order;
mod multiplication;
mod product;
mod selectable;

pub use answer::{Explanation, Options, Refutation};
pub use closure_test::{Gap, closure_test};
pub use explain::{explain, smallest};
pub use selectable::Selectable;
