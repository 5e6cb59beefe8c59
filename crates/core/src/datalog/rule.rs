//! Rules as they are written.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::spelling::{atom, constant};
use crate::Stop;

/// The name and arity of a relation.
pub type Predicate<'a> = (&'a str, usize);

/// `head :- body.`
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// What is derived.
    pub head: Call,
    /// What must hold for that, in any order.
    pub body: Vec<Goal>,
}

/// `relation(arguments)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    /// The name of the relation.
    pub relation: String,
    /// At least one.
    pub arguments: Vec<Term>,
}

/// An argument.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Term {
    /// `_`, which is a new variable each time.
    Any,
    /// A variable, by its name.
    Variable(String),
    /// A constant, by its name.
    Constant(String),
}

/// One conjunct of a body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// There is such a fact.
    Holds(Call),
    /// The variables that occur only here cannot be chosen so that all of these hold.
    Not(Vec<Goal>),
    /// The two terms compare in that way.
    Compare(Term, Operator, Term),
    /// The term is written as a whole number.
    Integer(Term),
}

/// A comparison. All but the first are false of what is no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    /// `=`: the same constant.
    Same,
    /// `=:=`
    Equal,
    /// `=\=`
    Unequal,
    /// `<`
    Less,
    /// `=<`
    AtMost,
    /// `>`
    Greater,
    /// `>=`
    AtLeast,
}

/// Why rules derive nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The rule with this index has no meaning in Datalog, for this reason.
    #[error("{1}")]
    Rule(usize, String),
    /// The budget ran out.
    #[error(transparent)]
    Stopped(#[from] Stop),
}

impl Rule {
    /// The most goals in a body, nested ones included.
    pub const MAX_GOALS: usize = 256;

    /// Each call in the body, and whether it is under a negation.
    pub fn calls(&self) -> Vec<(&Call, bool)> {
        let mut calls = Vec::new();
        for goal in &self.body {
            let is_negated = matches!(goal, Goal::Not(_));
            goal.visit(&mut |goal| {
                if let Goal::Holds(call) = goal {
                    calls.push((call, is_negated));
                }
            });
        }
        calls
    }

    /// The names of its constants.
    pub fn constants(&self) -> impl Iterator<Item = &str> {
        let terms = self.body.iter().flat_map(Goal::terms);
        (terms.chain(&self.head.arguments)).filter_map(|term| match term {
            Term::Constant(name) => Some(&**name),
            _ => None,
        })
    }
}

impl Call {
    /// What it calls.
    pub fn predicate(&self) -> Predicate<'_> {
        (&self.relation, self.arguments.len())
    }
}

impl Term {
    pub(super) fn variable(&self) -> Option<&str> {
        match self {
            Self::Variable(name) => Some(name),
            _ => None,
        }
    }
}

impl Goal {
    /// The goal with other terms, and with the name that `relation` gives each call.
    #[must_use]
    pub fn mapped(
        &self,
        term: &impl Fn(&Term) -> Term,
        relation: &impl Fn(&Call) -> String,
    ) -> Self {
        match self {
            Self::Holds(call) => Self::Holds(Call {
                relation: relation(call),
                arguments: call.arguments.iter().map(term).collect(),
            }),
            Self::Not(all) => Self::Not(all.iter().map(|it| it.mapped(term, relation)).collect()),
            Self::Compare(left, operator, right) => {
                Self::Compare(term(left), *operator, term(right))
            }
            Self::Integer(own) => Self::Integer(term(own)),
        }
    }

    /// Visits this goal and those inside it.
    pub(super) fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        if let Self::Not(goals) = self {
            goals.iter().for_each(|goal| goal.visit(visit));
        }
    }

    pub(super) fn terms(&self) -> Vec<&Term> {
        let mut terms = Vec::new();
        self.visit(&mut |goal| match goal {
            Self::Holds(call) => terms.extend(&call.arguments),
            Self::Compare(left, _, right) => terms.extend([left, right]),
            Self::Integer(term) => terms.push(term),
            Self::Not(_) => {}
        });
        terms
    }
}

impl Operator {
    pub(super) fn holds(self, left: f64, right: f64) -> bool {
        left.partial_cmp(&right).is_some_and(|order| match self {
            Self::Same | Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        })
    }
}

fn joined(parts: &[impl ToString], comma: &str) -> String {
    Vec::from_iter(parts.iter().map(ToString::to_string)).join(comma)
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.body[..] {
            [] => write!(f, "{}.", self.head),
            body => write!(f, "{} :- {}.", self.head, joined(body, ", ")),
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = joined(&self.arguments, ",");
        write!(f, "{}({arguments})", atom(&self.relation))
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("_"),
            Self::Variable(name) => f.write_str(name),
            Self::Constant(name) => f.write_str(&constant(name)),
        }
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Holds(call) => call.fmt(f),
            Self::Not(goals) => match &goals[..] {
                [Self::Holds(call)] => write!(f, "\\+ {call}"),
                [Self::Compare(left, Operator::Same, right)] => write!(f, "{left} \\= {right}"),
                [] => f.write_str("fail"),
                _ => write!(f, "\\+ ({})", joined(goals, ", ")),
            },
            Self::Compare(left, Operator::Equal, right) if left == right => {
                write!(f, "number({left})")
            }
            Self::Compare(left, operator, right) => write!(f, "{left} {operator} {right}"),
            Self::Integer(term) => write!(f, "integer({term})"),
        }
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Same => "=",
            Self::Equal => "=:=",
            Self::Unequal => "=\\=",
            Self::Less => "<",
            Self::AtMost => "=<",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        })
    }
}
