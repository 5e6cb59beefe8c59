//! The conjunctive queries with at most m atoms, CQ\[m\], and those among them in which each
//! variable occurs at most p times, CQ\[m,p\].
//!
//! [`Queries`] lists them up to equivalence, from the names of the relations alone.
//! [`Extensions`] lists what they select in one database, at a cost that follows the data.
//!
//! ```
//! use relsep_core::{Budget, Facts, Tuples};
//! use relsep_cq_enum::{Extensions, Options};
//!
//! let mut facts = Facts::default();
//! facts.add("edge", &["a", "b"]);
//! facts.add("edge", &["b", "c"]);
//! let (db, entities) = (facts.build(), Tuples::new(1, vec![0, 1, 2]));
//!
//! let sets = Extensions::new(&db, &entities, &Options::new(2), &Budget::default())?;
//! let only_a = (0..sets.len()).find(|&i| sets.set(i).iter().eq([0])).unwrap();
//! assert_eq!(sets.query(only_a).size(), 2);
//! # Ok::<(), relsep_core::Stop>(())
//! ```

mod body;
mod containment;
mod extensions;
mod options;
mod queries;

pub use containment::{canonical_form, core, is_contained};
pub use extensions::Extensions;
pub use options::Options;
pub use queries::Queries;
