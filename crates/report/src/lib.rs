#![doc = include_str!("../README.md")]

#[cfg(feature = "arrow")]
mod batch;
mod card;
mod evaluation;
mod exact;
mod explanation;
mod facts;
mod fit;
mod focn;
mod form;
mod inspection;
mod look;
mod measures;
mod page;
mod protected;
mod question;
mod rows;
mod sheet;
mod validation;
mod words;

#[cfg(feature = "arrow")]
pub use batch::Batch;
pub use exact::{frontier_notes, frontier_row, refusal};
pub use explanation::explanation;
pub use form::{Report, Rows};
pub use inspection::{summary, task};
pub use look::Look;
pub use page::{card_html, evaluation_html, html};
pub use rows::legend;
pub use words::counted;
