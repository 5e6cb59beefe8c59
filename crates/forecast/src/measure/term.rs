//! A measure whose names and paths are settled.

use relsep_core::{Attribute, Kind, Period, Step, Time};

/// Something that is worked out for a row. As in SQL it may be null, and so may a test.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Term {
    /// A number.
    Number(f64),
    /// A length of time, which is a number of days.
    Days(f64),
    /// An instant.
    Instant(Time),
    /// The cutoff.
    Cutoff,
    /// Whether the row's own time, or that of its parents, has passed.
    Exists,
    /// A column of the row or of a parent.
    Column(Attribute),
    /// The id of the row of that table which the steps lead to.
    Key(Vec<Step>, String),
    /// A number, unless it is one of these codes.
    Uncoded(Box<Term>, Vec<f64>),
    /// A number or a test that waits for a later time, and what it is until then.
    Initially(Box<Term>, f64),
    /// What many rows come to.
    Aggregate(Box<Aggregate>),
    /// Two numbers combined. Two times differ by days, and days can be added to a time.
    Arithmetic(Operator, Box<[Term; 2]>),
    /// Two numbers or two times compared, or two categories for equality.
    Compare(Comparison, Box<[Term; 2]>),
    /// Whether a category or an id is one of these.
    In(Box<Term>, Vec<String>),
    /// Whether a category matches this lower-case pattern of SQL's `LIKE`, in any letter case.
    Like(Box<Term>, String),
    /// Whether there is no value.
    IsNull(Box<Term>),
    /// The opposite.
    Not(Box<Term>),
    /// Both.
    And(Box<[Term; 2]>),
    /// Either.
    Or(Box<[Term; 2]>),
}

/// A function of the matches of a path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Aggregate {
    /// What is worked out.
    pub function: Function,
    /// The joins that lead to the rows.
    pub path: Vec<Step>,
    /// The table of the rows.
    pub table: String,
    /// The step whose time is that of a match, if any has one.
    pub dated: Option<usize>,
    /// What is taken of each row. Nulls are skipped.
    pub value: Term,
    /// The test that a row must pass.
    pub filter: Option<Term>,
    /// The times that count.
    pub window: Window,
}

/// What an [`Aggregate`] works out. Of no values, the first three are 0 and the others null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// The number of values.
    Count,
    /// The number of different ones.
    Distinct,
    /// Their sum.
    Sum,
    /// Their mean.
    Mean,
    /// The least.
    Min,
    /// The greatest.
    Max,
    /// That of the latest row. Of several at that time, the mean number or the greatest other value.
    Latest,
}

/// The times whose rows an [`Aggregate`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Window {
    /// All before the cutoff.
    Past,
    /// So long before it, with the first instant.
    Last(Period),
    /// The span that is predicted.
    Ahead,
}

/// An operator of arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`, which is null if the divisor is within 1e-9 of 0.
    Divide,
}

/// How two values are compared.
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

/// What the values of a [`Term`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// Yes or no. Among numbers, that is 1 or 0.
    Test,
    /// Numbers.
    Number,
    /// Instants.
    Time,
    /// Categories or ids.
    Category,
}

impl Term {
    /// What its values are.
    pub fn kind(&self) -> Type {
        match self {
            Self::Number(_) | Self::Days(_) | Self::Uncoded(..) => Type::Number,
            Self::Initially(it, _) => it.kind(),
            Self::Instant(_) | Self::Cutoff => Type::Time,
            Self::Key(..) => Type::Category,
            Self::Column(it) if it.kind == Kind::Number => Type::Number,
            Self::Column(it) if it.kind == Kind::Time => Type::Time,
            Self::Column(_) => Type::Category,
            Self::Aggregate(it) => match (it.function, it.value.kind()) {
                (Function::Count | Function::Distinct, _) | (_, Type::Test) => Type::Number,
                (_, kind) => kind,
            },
            Self::Arithmetic(_, parts) => {
                match parts.each_ref().map(|it| it.kind() == Type::Time) {
                    [true, false] | [false, true] => Type::Time,
                    _ => Type::Number,
                }
            }
            _ => Type::Test,
        }
    }

    /// The terms that it is made of, but not those inside an aggregate, which are about other rows.
    fn parts(&self) -> &[Self] {
        match self {
            Self::Arithmetic(_, parts)
            | Self::Compare(_, parts)
            | Self::And(parts)
            | Self::Or(parts) => &parts[..],
            Self::Uncoded(it, _)
            | Self::Initially(it, _)
            | Self::In(it, _)
            | Self::Like(it, _)
            | Self::IsNull(it)
            | Self::Not(it) => std::slice::from_ref(it),
            _ => &[],
        }
    }

    /// Its constants, columns and aggregates.
    pub(crate) fn leaves(&self) -> Vec<&Self> {
        match self.parts() {
            [] => vec![self],
            parts => parts.iter().flat_map(Self::leaves).collect(),
        }
    }

    /// The same with those inside the aggregates.
    fn all_leaves(&self) -> Vec<&Self> {
        let inner = self
            .aggregates()
            .flat_map(|it| it.filter.iter().chain([&it.value]));
        inner.flat_map(Self::leaves).chain(self.leaves()).collect()
    }

    pub(crate) fn aggregates(&self) -> impl Iterator<Item = &Aggregate> {
        self.leaves().into_iter().filter_map(|leaf| match leaf {
            Self::Aggregate(it) => Some(&**it),
            _ => None,
        })
    }

    /// Every column that it reads.
    pub fn columns(&self) -> impl Iterator<Item = &Attribute> {
        self.all_leaves().into_iter().filter_map(|leaf| match leaf {
            Self::Column(it) => Some(it),
            _ => None,
        })
    }

    /// Every join that it follows.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.all_leaves().into_iter().flat_map(|leaf| match leaf {
            Self::Column(Attribute { path, .. }) | Self::Key(path, _) => &path[..],
            Self::Aggregate(it) => &it.path,
            _ => &[],
        })
    }

    /// The column or key whose values a category has.
    pub fn origin(&self) -> &Self {
        match self {
            Self::Aggregate(it) => it.value.origin(),
            other => other,
        }
    }

    /// How far apart two numbers may be and still be equal. Engines add in different orders, so what
    /// is worked out gets a relative 1e-9, as on a card.
    pub fn slack(parts: &[Self; 2]) -> f64 {
        let is_rounded = |term: &Self| match term {
            _ if term.kind() != Type::Number => false,
            Self::Aggregate(it) => !matches!(it.function, Function::Count | Function::Distinct),
            other => matches!(other, Self::Arithmetic(..)),
        };
        let size = |term: &Self| term.constant().map_or(1.0, |number| number.abs().max(1.0));
        match parts.iter().any(is_rounded) {
            true => 1e-9 * size(&parts[0]).max(size(&parts[1])),
            false => 0.0,
        }
    }

    pub(crate) fn constant(&self) -> Option<f64> {
        match *self {
            Self::Number(number) | Self::Days(number) => Some(number),
            _ => None,
        }
    }

    /// The number as its column has it: with its codes, and null until it is known.
    pub(crate) fn coded(&self) -> &Self {
        match self {
            Self::Uncoded(it, _) | Self::Initially(it, _) => it.coded(),
            other => other,
        }
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self::And(Box::new([self, other]))
    }

    pub(crate) fn or(self, other: Self) -> Self {
        Self::Or(Box::new([self, other]))
    }

    pub(crate) fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }
}

impl Comparison {
    /// As SQL writes it.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::Unequal => "<>",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }

    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    /// The same with its sides changed.
    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            same => same,
        }
    }

    pub(crate) fn holds(self, left: f64, right: f64, slack: f64) -> bool {
        let is_equal = left == right || (left - right).abs() <= slack;
        match self {
            Self::Equal => is_equal,
            Self::Unequal => !is_equal,
            Self::Less => left < right && !is_equal,
            Self::AtMost => left < right || is_equal,
            Self::Greater => left > right && !is_equal,
            Self::AtLeast => left > right || is_equal,
        }
    }
}

impl Operator {
    /// As SQL writes it.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
        }
    }
}
