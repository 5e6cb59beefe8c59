//! A compiled formula: its nodes, its terms and its blocks of bound variables.

use relsep_core::{Relation, Sort, Values};

use super::number::Number;
use crate::{Aggregator, Comparison, Range, predicates};

/// The place of a variable's value.
pub(super) type Slot = usize;

pub(super) enum Node<'a> {
    Relation(Relation, Vec<Slot>),
    Equal(Slot, Slot),
    Distinct(Vec<Slot>),
    Compare(Value<'a>, Comparison, Value<'a>),
    Predicate(predicates::Test, Vec<Value<'a>>),
    Not(Box<Node<'a>>),
    All(Vec<Node<'a>>),
    Any(Vec<Node<'a>>),
    Iff(Box<[Node<'a>; 2]>),
    Exists(Box<Block<'a>>),
}

pub(super) enum Value<'a> {
    Constant(Number),
    Variable(Slot),
    Attribute(&'a Sort, &'a Values, Slot),
    Count(Box<Block<'a>>),
    Aggregate(Aggregator, Box<Value<'a>>, Box<Block<'a>>),
    Sum(Vec<Value<'a>>),
    Product(Vec<Value<'a>>),
}

/// Variables bound together by a quantifier, count or aggregate, over a conjunction.
pub(super) struct Block<'a> {
    pub(super) id: usize,
    pub(super) free: Vec<Slot>,
    pub(super) conjuncts: Vec<Node<'a>>,
    /// The conjuncts that need none of the block's variables.
    pub(super) first: Vec<usize>,
    pub(super) steps: Vec<Step>,
}

/// The choice of one variable.
pub(super) struct Step {
    pub(super) slot: Slot,
    pub(super) guard: Guard,
    /// The conjuncts that can be tested once it has a value.
    pub(super) tests: Vec<usize>,
    /// Each `distinct` list that it is in, by conjunct, with its place. The lists are sorted by
    /// step, so that a clash with an earlier variable shows at once.
    pub(super) differs: Vec<(usize, usize)>,
}

/// A superset of the values that can make a formula true.
pub(super) enum Guard {
    Same(Slot),
    /// The value of a side of the equation that is this conjunct.
    Solved {
        conjunct: usize,
        left: bool,
    },
    /// Position `to` of the tuples with the value of `slot` at position `from`.
    Index {
        relation: Relation,
        from: usize,
        slot: Slot,
        to: usize,
    },
    Union(Vec<Guard>),
    /// The second guard, with the slot set to each value of the first.
    Through(Slot, Box<[Guard; 2]>),
    Column(Relation, usize),
    All(Range),
}

impl Node<'_> {
    /// Adds the slots that are free in the node, with repeats.
    pub(super) fn free(&self, slots: &mut Vec<Slot>) {
        match self {
            Self::Relation(_, args) | Self::Distinct(args) => slots.extend(args),
            Self::Equal(a, b) => slots.extend([a, b]),
            Self::Compare(a, _, b) => [a, b].iter().for_each(|value| value.free(slots)),
            Self::Predicate(_, values) => values.iter().for_each(|value| value.free(slots)),
            Self::Not(inner) => inner.free(slots),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.free(slots)),
            Self::Iff(parts) => parts.iter().for_each(|part| part.free(slots)),
            Self::Exists(block) => slots.extend(&block.free),
        }
    }
}

impl Value<'_> {
    pub(super) fn free(&self, slots: &mut Vec<Slot>) {
        match self {
            Self::Constant(_) => {}
            Self::Variable(slot) | Self::Attribute(_, _, slot) => slots.push(*slot),
            Self::Count(block) | Self::Aggregate(_, _, block) => slots.extend(&block.free),
            Self::Sum(parts) | Self::Product(parts) => {
                parts.iter().for_each(|part| part.free(slots))
            }
        }
    }
}
