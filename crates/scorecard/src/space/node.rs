//! A node of the finished tree.

use std::sync::Arc;

use super::attributes::{Dates, Numbers};
use super::route::Route;
use super::text::Vocabulary;
use crate::column::Column;

#[derive(Default)]
pub(crate) struct Node<'a> {
    pub(crate) len: usize,
    /// No two split the rows alike.
    pub(crate) columns: Vec<Arc<Column>>,
    pub(crate) routes: Vec<Route>,
    pub(crate) texts: Vec<Vocabulary>,
    pub(super) numbers: Vec<Numbers<'a>>,
    pub(super) dates: Option<Dates<'a>>,
}
