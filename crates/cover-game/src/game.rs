//! The games, and the languages that they stand for.

use relsep_core::Language;
use serde::{Deserialize, Serialize};

/// A way to compare two tuples. Duplicator wins from one to the other exactly if each query of the
/// language that is true of the first is true of the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Game {
    /// The existential k-cover game, for `ghw:K`.
    Cover(usize),
    /// Duplicator must show a homomorphism, for `cq` and `efo+`.
    Homomorphism,
    /// The k-pebble game, for `fo:K`. It has at least a pebble for each position of a tuple.
    Pebble(usize),
    /// Duplicator must show an isomorphism, for `fo`, `sigma:K` and `efo`.
    Isomorphism,
}

impl Game {
    /// The game of a language. A bound on the number of atoms has none.
    pub fn of(language: Language) -> Option<Self> {
        match language {
            Language::Ghw(k) => Some(Self::Cover(k)),
            Language::Cq | Language::EfoPositive => Some(Self::Homomorphism),
            Language::FoVariables(k) => Some(Self::Pebble(k)),
            Language::Fo | Language::Sigma(_) | Language::Efo => Some(Self::Isomorphism),
            _ => None,
        }
    }

    /// The game with a pebble for each position of a tuple, at least.
    pub(crate) fn on_tuples(self, arity: usize) -> Self {
        match self {
            Self::Pebble(k) => Self::Pebble(k.max(arity).max(1)),
            other => other,
        }
    }

    /// Whether the language lacks negation, so that a win may go one way only.
    pub(crate) fn is_positive(self) -> bool {
        matches!(self, Self::Cover(_) | Self::Homomorphism)
    }
}
