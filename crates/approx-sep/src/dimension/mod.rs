//! Classifiers with a bounded number of features.
//!
//! A feature with a negative weight is its complement with a positive one. So the searches choose
//! among literals, each a set or its complement, and more literals never lower a score.

mod closure;
mod cover;
mod layered;
mod literals;
mod tolerant;
mod up_sets;

pub(crate) use cover::cover;
pub(crate) use literals::Literals;
pub(crate) use tolerant::tolerate;
pub(crate) use up_sets::Order;
