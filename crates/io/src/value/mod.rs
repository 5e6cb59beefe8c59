//! From cells to typed values.

pub(crate) mod case;
mod category;
mod conventions;
mod missing;
pub(crate) mod number;
mod reader;
pub(crate) mod special;
pub(crate) mod time;
pub(crate) mod unit;

pub(crate) use category::{categories, learn_categories, truth, truth_names};
pub(crate) use conventions::Conventions;
pub(crate) use missing::is_missing;
pub(crate) use reader::ColumnReader;
