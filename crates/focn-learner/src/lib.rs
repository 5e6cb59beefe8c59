//! Van Bergerem's learner for FOCN(P), whose cost does not depend on the size of the structure.
//!
//! A formula of FOCN(P) cannot tell two tuples apart if their spheres are isomorphic. So [`learn`]
//! looks for the fewest parameters under which no positive and negative example have the same
//! sphere, and it sees the structure only through [`LocalAccess`](relsep_core::LocalAccess).
//!
//! ```
//! use relsep_core::{Budget, Examples, Facts, InMemory, Symbol, Tuples, Verdict};
//! use relsep_focn_learner::{Options, learn};
//!
//! // On a cycle, only a parameter can tell the elements apart.
//! let mut facts = Facts::default();
//! for edge in [["a", "b"], ["b", "c"], ["c", "a"]] {
//!     facts.add("E", &edge);
//! }
//! let db = facts.build();
//! let examples = Examples::binary(Tuples::new(1, vec![0, 1, 2]), |index| index == 0);
//!
//! let mut access = InMemory::new(&db, Symbol::all(&db))?;
//! let mut options = Options::default();
//! options.parameters = 1;
//! let learned = learn(&mut access, &examples, &options, &Budget::default())?;
//! let Verdict::Yes(hypothesis) = learned.verdict else { panic!() };
//! assert_eq!(hypothesis.parameters()[0].id, "a");
//! # Ok::<(), relsep_focn_learner::Error>(())
//! ```

mod error;
mod explorer;
mod hypothesis;
mod learn;
mod parameters;
mod patch;
mod search;
#[cfg(feature = "simplify")]
mod simplify;

pub use error::{Error, Unknown};
pub use hypothesis::Hypothesis;
pub use learn::{Learned, Options, Rejection, learn, sufficient_radius};
pub use parameters::find_parameters;
