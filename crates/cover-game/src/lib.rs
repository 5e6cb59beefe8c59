//! Separability for languages too large to enumerate, decided by games.
//!
//! Two tuples satisfy the same queries of a language exactly if Duplicator wins its [`Game`] both
//! ways. A [`Board`] plays one game on many tuples. Labels are separable if no class of equivalent
//! tuples mixes them, and the [`Separation`] classifies new tuples even when its queries are too
//! large to write down.
//!
//! ```
//! use relsep_core::{Budget, Examples, Facts, Tuples};
//! use relsep_cover_game::{Board, Game};
//!
//! let mut facts = Facts::default();
//! for edge in [["a", "b"], ["b", "c"], ["d", "e"]] {
//!     facts.add("edge", &edge);
//! }
//! let db = facts.build();
//! let tuples = Tuples::new(1, ["a", "b", "d"].map(|name| db.constant(name).unwrap()).into());
//! let examples = Examples::binary(tuples, |index| index == 0);
//!
//! let budget = Budget::default();
//! let board = Board::new(&db, examples.tuples(), Game::Cover(1), &budget)?;
//! let separation = board.separate(&examples, &budget)?;
//! assert!(separation.misclassified().is_empty());
//! let classifier = separation.queries(&budget)?;
//! let rules: Vec<_> = classifier.features().map(|feature| feature.query.rule()).collect();
//! assert_eq!(rules, ["q(X) :- entity(X), edge(X,Y), edge(Y,Z)."]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod challenger;
mod cover;
mod decomposition;
mod distinguish;
mod duel;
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
pub use game::Game;
pub use implicit::ImplicitClassifier;
pub use preorder::Preorder;
pub use separation::Separation;
pub use separator::{Error, Separator, select};
