//! The one database type: sorts of elements, relations between them, and attributes.

mod conditions;
mod facts;
mod relation;
mod sort;
mod store;
mod tables;
mod visibility;

pub(crate) use conditions::quantile_tests;
pub use facts::Facts;
pub use relation::Relation;
pub use sort::{NULL, Names, Sort, Values};
pub use store::Database;
pub use tables::Rows;
