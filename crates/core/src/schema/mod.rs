//! The tables of a database with their keys and column types, all settled.

mod background;
mod clock;
mod column;
mod tables;
mod visibility;

pub use background::{Argument, Background, Mode, Role};
pub use clock::{Clock, Dating};
pub use column::{Coding, Column, Kind, Spelling};
pub use tables::{ColumnName, Join, Reference, Schema, Table};
pub use visibility::{Arrival, Guard};
