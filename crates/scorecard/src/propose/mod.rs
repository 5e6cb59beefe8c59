//! Candidates that follow the gradient: columns, filters, patterns, ratios and words.

mod beam;
mod gradients;
mod miner;
mod motif;
mod pool;
mod proposer;
mod ratios;
mod scan;
#[cfg(feature = "timing")]
pub(crate) mod timing;
mod words;

pub(crate) use beam::Parent;
pub(crate) use proposer::Proposer;
