//! The existential k-cover game: in general, and tuned for k = 1 on relations of arity at most 2.
//!
//! The tuple is pinned for the whole game. A source is numbered with the pinned elements first.

mod arena;
mod graph;
mod local;
mod pins;
mod play;
mod simulation;
mod unravel;

pub(crate) use arena::Arena;
pub(crate) use graph::Graph;
pub(crate) use local::Local;
pub(crate) use play::Play;
pub(crate) use simulation::Automaton;
pub(crate) use unravel::Unravelling;
