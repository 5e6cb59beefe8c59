//! The report of a fit: one HTML page that needs no script and no other file.

mod card;
mod chart;
mod curves;
mod document;
mod markup;
mod quality;
mod schema;
mod subject;

pub use document::html;
