#![doc = include_str!("../README.md")]

mod body;
mod containment;
mod extensions;
mod options;
mod queries;

pub use containment::{canonical_form, core, is_contained};
pub use extensions::Extensions;
pub use options::Options;
pub use queries::Queries;
