//! The measure language: text is parsed, bound to a schema, and then evaluated, put in words, or
//! made the subject of a line.

mod aggregate;
mod bind;
mod columns;
mod evaluate;
mod lexer;
mod line;
mod names;
mod operators;
mod parser;
pub(crate) mod paths;
mod term;
mod timeline;
mod words;

pub(crate) use bind::{Direction, bind};
pub(crate) use columns::qualified;
pub use evaluate::Moment;
pub(crate) use lexer::words as mentioned;
pub use line::subject;
pub use term::{Aggregate, Comparison, Function, Operator, Term, Type, Window};
pub(crate) use words::Words;
