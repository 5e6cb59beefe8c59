#![cfg_attr(all(feature = "io", feature = "scorecard"), doc = include_str!("../README.md"))]
#![cfg_attr(
    not(all(feature = "io", feature = "scorecard")),
    doc = "Readable classifiers, and exact answers on separability, for relational databases."
)]

#[cfg(all(doctest, feature = "report"))]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;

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
#[cfg(feature = "forecast")]
pub use relsep_forecast as forecast;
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
