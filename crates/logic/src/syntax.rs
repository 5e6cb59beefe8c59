//! Formulas and terms.

use relsep_core::{Condition, Symbol};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A formula. It is parsed with [`str::parse`], printed in ASCII with `{}` and in Unicode with
/// `{:#}`, and saved as its text.
///
/// A variable stands for a number if a term uses it or it is equated with such a variable, or else
/// if its name begins with a Greek letter and no atom uses it. The others stand for elements.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Formula {
    /// `true` or `false`.
    Constant(bool),
    /// `E(x,y)`. Over tables, `loan(x)` says that `x` is a row of `loan`.
    Relation(String, Vec<String>),
    /// `trans.type(x) = 'credit'`: the variable is a row that passes the condition.
    Condition(String, Condition),
    /// `x = y`, between two elements or two numbers.
    Equal(String, String),
    /// `distinct(x,y,z)`: no two of these elements are equal.
    Distinct(Vec<String>),
    /// `s <= t`. False if a side has no value.
    Compare(Term, Comparison, Term),
    /// `prime(t)`: one of the [`Predicates`](crate::Predicates). False unless all terms are whole.
    Predicate(String, Vec<Term>),
    /// `not φ`.
    Not(Box<Formula>),
    /// `φ and ψ`.
    And(Vec<Formula>),
    /// `φ or ψ`.
    Or(Vec<Formula>),
    /// `φ -> ψ`.
    Implies(Box<Formula>, Box<Formula>),
    /// `φ <-> ψ`.
    Iff(Box<Formula>, Box<Formula>),
    /// `exists x,y (φ)`. A number ranges from 0 to the number of elements.
    Exists(Vec<String>, Box<Formula>),
    /// `forall x,y (φ)`.
    Forall(Vec<String>, Box<Formula>),
}

/// A term, whose value is a number or is missing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Term {
    /// `3`.
    Integer(i64),
    /// `0.5`.
    Decimal(f64),
    /// A number variable.
    Variable(String),
    /// `trans.amount(x)`. It has no value if that is null, or if the row is of another table.
    Attribute {
        /// The table.
        table: String,
        /// A number column, or a time column, which counts milliseconds from 1970.
        column: String,
        /// The element variable.
        row: String,
    },
    /// `#(y,z).φ`: the number of tuples of elements that satisfy the formula.
    Count(Vec<String>, Box<Formula>),
    /// `sum(y; t; φ)`: the values of the term over the tuples that satisfy the formula. Missing
    /// values are skipped. With none left a sum is 0, and the others have no value.
    Aggregate(Aggregator, Vec<String>, Box<Term>, Box<Formula>),
    /// `s + t`.
    Sum(Vec<Term>),
    /// `s * t`.
    Product(Vec<Term>),
    /// `-t`.
    Negative(Box<Term>),
}

/// How two terms are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `=`
    Equal,
    /// `!=`
    Unequal,
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `>`
    Greater,
    /// `>=`
    AtLeast,
}

/// How the values of a term are summed up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aggregator {
    /// `sum`
    Sum,
    /// `min`
    Min,
    /// `max`
    Max,
    /// `avg`
    Mean,
}

impl Aggregator {
    pub(crate) const NAMED: [(&str, Self); 4] = [
        ("sum", Self::Sum),
        ("min", Self::Min),
        ("max", Self::Max),
        ("avg", Self::Mean),
    ];
}

impl Formula {
    /// The deepest nesting of connectives, quantifiers and terms that can be read or evaluated.
    pub const MAX_DEPTH: usize = 200;

    /// The atom that applies `symbol` to these variables.
    pub fn atom(symbol: &Symbol, mut args: Vec<String>) -> Self {
        match symbol {
            Symbol::Condition(condition) => Self::Condition(args.remove(0), condition.clone()),
            Symbol::Relation(name, _) => Self::Relation(name.clone(), args),
            _ => Self::Constant(false),
        }
    }

    /// The conjunction of any number of formulas, flattened.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, true)
    }

    /// The disjunction of any number of formulas, flattened.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, false)
    }

    fn join(parts: impl IntoIterator<Item = Self>, conjunction: bool) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match (part, conjunction) {
                (Self::And(inner), true) | (Self::Or(inner), false) => flat.extend(inner),
                (Self::Constant(value), _) if value == conjunction => {}
                (decisive @ Self::Constant(_), _) => return decisive,
                (part, _) => flat.push(part),
            }
        }
        match flat.len() {
            0 => Self::Constant(conjunction),
            1 => flat.remove(0),
            _ if conjunction => Self::And(flat),
            _ => Self::Or(flat),
        }
    }

    /// `exists variables (body)`, or the body alone if there is no variable.
    pub fn exists(variables: Vec<String>, body: Self) -> Self {
        if variables.is_empty() {
            body
        } else {
            Self::Exists(variables, body.into())
        }
    }

    /// The negation, without a double `not`.
    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            Self::Constant(value) => Self::Constant(!value),
            other => Self::Not(other.into()),
        }
    }
}

/// A formula or a term, for walks that treat both alike.
#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    Formula(&'a Formula),
    Term(&'a Term),
}

impl<'a> Part<'a> {
    /// The parts directly inside, in the order of the text.
    pub(crate) fn children(self) -> Vec<Self> {
        use {Formula as F, Term as T};
        match self {
            Self::Formula(F::Not(a) | F::Exists(_, a) | F::Forall(_, a))
            | Self::Term(T::Count(_, a)) => vec![Self::Formula(a)],
            Self::Formula(F::And(all) | F::Or(all)) => all.iter().map(Self::Formula).collect(),
            Self::Formula(F::Implies(a, b) | F::Iff(a, b)) => {
                vec![Self::Formula(a), Self::Formula(b)]
            }
            Self::Formula(F::Compare(a, _, b)) => vec![Self::Term(a), Self::Term(b)],
            Self::Formula(F::Predicate(_, all)) | Self::Term(T::Sum(all) | T::Product(all)) => {
                all.iter().map(Self::Term).collect()
            }
            Self::Term(T::Aggregate(_, _, a, b)) => vec![Self::Term(a), Self::Formula(b)],
            Self::Term(T::Negative(a)) => vec![Self::Term(a)],
            _ => Vec::new(),
        }
    }

    /// The variables that this part binds.
    pub(crate) fn binds(self) -> &'a [String] {
        match self {
            Self::Formula(Formula::Exists(bound, _) | Formula::Forall(bound, _))
            | Self::Term(Term::Count(bound, _) | Term::Aggregate(_, bound, ..)) => bound,
            _ => &[],
        }
    }

    /// This part and all inside it, without recursion.
    pub(crate) fn walk(self) -> impl Iterator<Item = Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let part = stack.pop()?;
            stack.extend(part.children().into_iter().rev());
            Some(part)
        })
    }
}

impl Serialize for Formula {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Formula {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(de::Error::custom)
    }
}
