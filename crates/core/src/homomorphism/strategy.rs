//! Evidence that no query tells two tuples apart. The games find it, and certificates check it.

use serde::{Deserialize, Serialize};

use crate::Element;

/// Why Duplicator wins from one tuple to another of the same database. It covers the connected
/// component of the first tuple; elsewhere she answers each element with itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Strategy {
    /// Each element with its image. This wins every cover game.
    Homomorphism(Vec<(Element, Element)>),
    /// For each set of unpinned elements that Spoiler can pebble, the answers to it. Whatever pebbles
    /// he leaves in place, each answer agrees with an answer to his next set.
    Answers(Vec<(Vec<Element>, Vec<Vec<Element>>)>),
    /// An isomorphism between the components of the tuples. This wins every pebble game.
    Isomorphism(Vec<(Element, Element)>),
    /// Colours for the placements of k pebbles on a union of components. Placements of one colour
    /// satisfy the same atoms, and moving a pebble leads from them to the same colours.
    Colouring {
        /// The elements of the components, sorted.
        elements: Vec<Element>,
        /// A colour for each k-tuple of them, in lexicographic order.
        colours: Vec<u32>,
    },
}

/// A positive and a negative example that satisfy the same queries of some language.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clash {
    /// The index of the positive example.
    pub positive: usize,
    /// The index of the negative example.
    pub negative: usize,
    /// Why Duplicator wins from the positive to the negative.
    pub forth: Strategy,
    /// Why she wins the other way, if the language lacks negation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub back: Option<Strategy>,
}
