//! From raw tables to a database: settle keys, join, type the attributes, put the rows in order.

mod assemble;
mod conform;
mod declared;
mod joins;
mod layout;
mod listed;
mod settle;

pub(crate) use conform::conform;
pub(crate) use declared::declared;
pub(crate) use layout::{Attribute, ForeignKey, Layout, is_parent};
pub(crate) use listed::{add as add_entities, of as values_of};
pub(crate) use settle::settle;
