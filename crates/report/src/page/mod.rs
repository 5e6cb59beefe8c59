//! The report of a fit or an evaluation: one HTML page that needs no script and no other file.

mod card;
mod chart;
mod curves;
mod document;
mod fragment;
mod lines;
mod markup;
mod omissions;
mod quality;
mod ranking;
mod schema;
mod subject;

pub use document::{evaluation_html, html};
pub use fragment::card_html;
