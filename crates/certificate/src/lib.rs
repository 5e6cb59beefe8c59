#![doc = include_str!("../README.md")]

mod balance;
mod checker;
mod claim;
mod document;
mod evaluate;
mod exhaust;
mod fault;
mod fingerprint;
mod games;
mod layers;
mod product;
mod statement;
mod witness;

pub use claim::{Claim, Fold, Share};
pub use document::{Certificate, Report};
pub use fault::Fault;
