//! Inferring what nobody declared, from names and content but never from the order of rows.

mod attributes;
mod composite;
mod directory;
mod doubts;
mod keys;
mod lookup;
mod primary;
mod prose;
mod references;
mod serial;
mod time_column;
pub(crate) mod time_names;
mod use_of;

pub(crate) use attributes::{Timing, attributes};
pub(crate) use doubts::doubts;
pub(crate) use keys::{keys, single_keys};
pub(crate) use lookup::{Standing, standings};
