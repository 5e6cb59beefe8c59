//! The evidence for an exact verdict, and a checker for it.
//!
//! The checker shares no code with the searches. It evaluates queries by plain backtracking, adds
//! up integers, and reports what it has established and what it has not.
//!
//! ```
//! use relsep_certificate::{Certificate, Claim};
//! use relsep_core::{Atom, Budget, Examples, Facts, Language, Query, Tuples};
//!
//! let mut facts = Facts::default();
//! facts.add("edge", &["a", "b"]);
//! let db = facts.build();
//! let examples = Examples::binary(Tuples::new(1, vec![0, 1]), |i| i == 0);
//!
//! let query = Query::unary(vec![Atom::Relation("edge".into(), vec![0, 1])]);
//! let claims = vec![Claim::Explanation { query }];
//! let certificate = Certificate::new(&db, &examples, Language::Cq, claims);
//! let report = certificate.verify(&db, &examples, &Budget::default())?;
//! assert_eq!(report.established.len(), 1);
//! # Ok::<(), relsep_certificate::Fault>(())
//! ```

mod balance;
mod claim;
mod document;
mod evaluate;
mod exhaust;
mod fingerprint;
mod games;
mod layers;
mod product;
mod statement;
mod witness;

pub use claim::{Claim, Fold, Share};
pub use document::{Certificate, Fault, Report};
