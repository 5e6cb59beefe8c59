#![doc = include_str!("../README.md")]

mod board;
mod challenger;
mod cover;
mod decomposition;
mod distinguish;
mod duel;
mod error;
mod first_order;
mod game;
mod implicit;
mod numbering;
mod parts;
mod preorder;
mod separation;
mod separator;
mod walks;
mod weights;
mod witness;

pub use board::Board;
pub use decomposition::{Decomposition, decompose, width};
pub use distinguish::Unwritten;
pub use duel::{Winner, play};
pub use error::Error;
pub use game::Game;
pub use implicit::ImplicitClassifier;
pub use preorder::Preorder;
pub use separation::Separation;
pub use separator::{Separator, select};
