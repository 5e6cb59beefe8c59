//! Readable classifiers, and exact answers on separability, for relational databases.
//!
//! This crate only gathers the others. The shared types are at the top, and each other crate is a
//! module behind a cargo feature of its name. `sqlite`, `workbooks`, `arrow` (with JSON Lines),
//! `parquet` and `postgres` add sources to `io`; the last three are off by default.
//!
//! ```
//! # #[cfg(all(feature = "io", feature = "scorecard"))] {
//! use relsep::{Budget, io, scorecard};
//!
//! // Those who own a dog are positive.
//! let mut facts = String::new();
//! for i in 0..20 {
//!     let (label, kind) = if i % 2 == 0 { ("pos", "dog") } else { ("neg", "cat") };
//!     facts += &format!("owns(p{i},a{i}). {kind}(a{i}). {label}(t(p{i})).\n");
//! }
//! let data = io::parse_facts(&facts)?;
//!
//! let (options, budget) = (scorecard::Options::default(), Budget::default());
//! let fit = scorecard::fit(data.database(), data.training_examples()?, &options, &budget)?;
//! assert_eq!(fit.train_accuracy, 1.0);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use relsep_core::*;

#[cfg(feature = "approx-sep")]
pub use relsep_approx_sep as approx_sep;
#[cfg(feature = "certificate")]
pub use relsep_certificate as certificate;
#[cfg(feature = "cover-game")]
pub use relsep_cover_game as cover_game;
#[cfg(feature = "cq-enum")]
pub use relsep_cq_enum as cq_enum;
#[cfg(feature = "focn-learner")]
pub use relsep_focn_learner as focn_learner;
#[cfg(feature = "io")]
pub use relsep_io as io;
#[cfg(feature = "logic")]
pub use relsep_logic as logic;
#[cfg(feature = "model")]
pub use relsep_model as model;
#[cfg(feature = "qbe")]
pub use relsep_qbe as qbe;
#[cfg(feature = "report")]
pub use relsep_report as report;
#[cfg(feature = "scorecard")]
pub use relsep_scorecard as scorecard;
#[cfg(feature = "sql")]
pub use relsep_sql as sql;
#[cfg(feature = "workflow")]
pub use relsep_workflow as workflow;
