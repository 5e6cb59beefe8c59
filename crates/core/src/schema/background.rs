//! What is known of a database of facts, beside the facts.

use serde::{Deserialize, Serialize};

use super::column::is_default;
use crate::datalog::{Predicate, Rule};

/// What the files of facts declare, and how they were read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Background {
    /// The name of the predicate that the examples are of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// Its arity, or 0.
    #[serde(skip_serializing_if = "is_default")]
    pub arity: usize,
    /// Whether the negative examples are all the tuples that are not positive.
    #[serde(skip_serializing_if = "is_default")]
    pub closed_world: bool,
    /// The rules that some relations are derived by.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    /// The hints of a mode or bias file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modes: Vec<Mode>,
    /// What each argument holds, if the database is [typed](crate::Database::typed).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<Argument>,
}

/// What a user has declared of one relation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Mode {
    /// Its name.
    pub relation: String,
    /// Its arity.
    pub arity: usize,
    /// Whether it is listed among those that rules may use.
    #[serde(skip_serializing_if = "is_default")]
    pub in_body: bool,
    /// The type of each argument, or none at all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub types: Vec<String>,
    /// The positions at which rules may name a constant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub constants: Vec<usize>,
}

/// One argument position of a relation, or of the examples.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Argument {
    /// The name of the relation. The examples have none.
    pub relation: Option<String>,
    /// Its arity.
    pub arity: usize,
    /// From 0.
    pub position: usize,
    /// Equal constants are one element only within a domain.
    pub domain: usize,
    /// What it holds.
    pub role: Role,
    /// Whether it gives each thing one number, as a weight does, which no other such is equal to
    /// but by chance.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_measurement: bool,
}

/// What the constants at an argument position are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// They only join, and a query never names one.
    Thing,
    /// A query may name them.
    Category,
    /// Numbers, which a query may compare.
    Quantity,
    /// Numbers that recur, which a query may name or compare.
    Level,
}

impl Background {
    /// Whether `fit` may use the relation: any, unless the modes list some.
    pub fn admits(&self, (name, arity): Predicate<'_>) -> bool {
        let mut listed = self.modes.iter().filter(|mode| mode.in_body).peekable();
        listed.peek().is_none() || listed.any(|mode| mode.relation == name && mode.arity == arity)
    }

    /// The argument at that position of a relation, or with no relation, of the examples.
    pub fn argument(&self, relation: Option<Predicate<'_>>, position: usize) -> Option<&Argument> {
        let mut all = self.arguments.iter();
        all.find(|it| it.position == position && it.predicate() == relation)
    }

    /// Whether rules derive the relation.
    pub fn derives(&self, predicate: Predicate<'_>) -> bool {
        (self.rules.iter()).any(|rule| rule.head.predicate() == predicate)
    }
}

impl Mode {
    /// The mode that says nothing yet of that relation.
    pub fn new(relation: impl Into<String>, arity: usize) -> Self {
        Self {
            relation: relation.into(),
            arity,
            ..Self::default()
        }
    }
}

impl Argument {
    /// Its relation, unless it is of the examples.
    pub fn predicate(&self) -> Option<Predicate<'_>> {
        Some((self.relation.as_deref()?, self.arity))
    }

    /// Whether one variable may stand at both.
    pub fn joins(&self, other: &Self) -> bool {
        let are_measurements = self.is_measurement && other.is_measurement;
        self.domain == other.domain && (!are_measurements || self.relation == other.relation)
    }
}

impl Role {
    /// Whether a query may name one of the constants.
    pub fn is_named(self) -> bool {
        matches!(self, Self::Category | Self::Level)
    }

    /// Whether a query may compare them.
    pub fn is_ordered(self) -> bool {
        matches!(self, Self::Quantity | Self::Level)
    }
}
