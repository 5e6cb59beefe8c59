//! A value for each row, binned so that all tests on it can be scored in one pass, and rules of such
//! tests. A column may count the rows that pass a rule, so the two nest.

use std::sync::Arc;

use relsep_core::{Calendar, Query, Step, Time, Var};

use crate::cuts::{self, Unit};

/// The nats that a feature must gain for each join and condition in it.
pub(crate) const ATOM_CHARGE: f64 = 0.5;

/// The part of the code length of a threshold or category that is charged.
pub(crate) const CHOICE_CHARGE: f64 = 0.4;

/// The nats charged for each test after the first, for the many pairs that were tried.
pub(crate) const AND_CHARGE: f64 = 1.5;

/// The same for each category in a list after the first, beside its code length.
const OR_CHARGE: f64 = 0.5;

/// Joins from one position of an example, or from the row of a filter.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Path {
    pub(crate) var: Var,
    pub(crate) steps: Vec<Step>,
    /// The one step that the cutoff limits, if it is to many rows.
    pub(crate) dated: Option<usize>,
    /// In place of steps, a cycle through the example, whose matches are the rows at the end.
    pub(crate) cycle: Option<Arc<Query>>,
}

impl Path {
    pub(crate) fn atoms(&self) -> usize {
        self.steps.len() + self.cycle.as_ref().map_or(0, |cycle| cycle.atoms.len())
    }
}

/// What a column holds about the end of its path.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    /// An attribute of the one row there, as `(table, column)`.
    Value(String, String),
    /// Whether that attribute is null.
    Missing(String, String),
    /// Whether the one element there is in a unary relation.
    Member(String),
    /// The number of rows there that pass.
    Count(Rule),
    /// Their share of all rows there.
    Share(Rule),
    Sum(String),
    Mean(String),
    Min(String),
    Max(String),
    /// The age of the latest row that passes, by this column.
    Recency(String, Rule),
    /// A part of the example's cutoff.
    Calendar(Calendar),
    /// Whether a query holds of the row.
    Clause(Query),
}

#[derive(Debug)]
pub(crate) enum Cells {
    /// Bin 0 is null, and bin `c + 2` is the first that reaches `cuts[c]`.
    Ordered {
        bins: Vec<u8>,
        cuts: Vec<f64>,
        unit: Unit,
    },
    /// Code 0 is null, and code `c + 1` is `names[c]`.
    Category { codes: Vec<u32>, names: Vec<String> },
}

#[derive(Debug)]
pub(crate) struct Column {
    pub(crate) path: Arc<Path>,
    pub(crate) window: Option<Time>,
    pub(crate) source: Source,
    pub(crate) cells: Cells,
    /// Whether a query may only say that a cut is reached, as negation is not conjunctive.
    pub(crate) monotone: bool,
    pub(crate) atoms: usize,
    /// The description length of one test on it.
    pub(crate) charge: f64,
    /// Equal for columns that split the rows alike.
    pub(crate) fingerprint: u64,
}

/// A test on a column, by the index of a cut or by category codes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Split {
    AtLeast(u8),
    Below(u8),
    In(Vec<u32>),
    Not(u32),
}

#[derive(Clone, Debug)]
pub(crate) struct Literal {
    pub(crate) column: Arc<Column>,
    pub(crate) split: Split,
}

/// A conjunction. With no literal it passes every row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rule(pub(crate) Vec<Literal>);

impl Source {
    /// What the rows at the end of the path must pass, if anything.
    pub(crate) fn filter(&self) -> Option<&Rule> {
        match self {
            Self::Count(rule) | Self::Share(rule) | Self::Recency(_, rule) => {
                Some(rule).filter(|rule| !rule.0.is_empty())
            }
            _ => None,
        }
    }
}

impl Cells {
    pub(crate) fn ordered(values: &[f32], unit: Unit) -> Self {
        let cuts = cuts::cuts(values, (values.len(), |row| values[row]), unit);
        let bins = cuts::bins(values, &cuts);
        Self::Ordered { bins, cuts, unit }
    }

    /// A column of yes, no and null.
    pub(crate) fn flags(flags: impl Iterator<Item = Option<bool>>) -> Self {
        let bins: Vec<u8> = flags
            .map(|f| f.map_or(0, |yes| 1 + u8::from(yes)))
            .collect();
        let varies = bins.contains(&2) && bins.iter().any(|&bin| bin != 2);
        Self::Ordered {
            bins,
            cuts: if varies { vec![1.0] } else { Vec::new() },
            unit: Unit::Count,
        }
    }
}

impl Column {
    /// The column, unless no test on it could tell rows apart.
    pub(crate) fn new(
        path: &Arc<Path>,
        window: Option<Time>,
        source: Source,
        cells: Cells,
    ) -> Option<Self> {
        let (choices, fingerprint) = match &cells {
            Cells::Ordered { bins, cuts, .. } => (cuts.len(), hash(bins, u64::from_le_bytes)),
            Cells::Category { codes, names } => {
                let varies = codes.iter().any(|&code| code != codes[0]);
                let pair = |[a, b]: [u32; 2]| u64::from(a) << 32 | u64::from(b);
                (if varies { names.len() } else { 0 }, hash(codes, pair))
            }
        };
        let (own, filter) = match &source {
            Source::Count(rule) | Source::Share(rule) => (0, Some(rule)),
            Source::Recency(_, rule) => (1, Some(rule)),
            Source::Clause(query) => (query.size(), None),
            _ => (1, None),
        };
        let own = own + path.atoms() + usize::from(window.is_some());
        let charge = ATOM_CHARGE * own as f64 + CHOICE_CHARGE * (choices as f64).ln();
        let atoms = own + filter.map_or(0, Rule::atoms);
        let charge = charge + filter.map_or(0.0, Rule::charge);
        (choices > 0).then(|| Self {
            path: path.clone(),
            window,
            monotone: matches!(source, Source::Member(_) | Source::Clause(_)),
            atoms,
            charge,
            source,
            cells,
            fingerprint,
        })
    }
}

impl Literal {
    fn charge(&self) -> f64 {
        match (&self.column.cells, &self.split) {
            (Cells::Category { names, .. }, Split::In(codes)) => {
                self.column.charge + list_charge(codes.len(), names.len())
            }
            _ => self.column.charge,
        }
    }
}

impl Rule {
    /// At least the size of its query, where joins to one row may be shared.
    pub(crate) fn atoms(&self) -> usize {
        self.0.iter().map(|literal| literal.column.atoms).sum()
    }

    pub(crate) fn charge(&self) -> f64 {
        let own: f64 = self.0.iter().map(Literal::charge).sum();
        own + AND_CHARGE * self.0.len().saturating_sub(1) as f64
    }
}

/// The charge for a list of `len` categories out of `levels`, beyond that for one.
pub(crate) fn list_charge(len: usize, levels: usize) -> f64 {
    (len - 1) as f64 * (OR_CHARGE + CHOICE_CHARGE * (levels as f64 / len as f64).ln())
}

/// Hashes `N` cells at a time, in four chains, as each round of one must wait for the last.
fn hash<T: Copy + Into<u64>, const N: usize>(cells: &[T], word: impl Fn([T; N]) -> u64) -> u64 {
    let (blocks, _) = cells.as_chunks::<N>().0.as_chunks::<4>();
    let mut chains = [N as u64; 4];
    for block in blocks {
        chains = std::array::from_fn(|at| mix(chains[at], word(block[at])));
    }
    let rest = cells[4 * N * blocks.len()..]
        .iter()
        .map(|&cell| cell.into());
    chains.into_iter().chain(rest).fold(0, mix)
}

/// One round of a hash with a fixed key, so that even a collision would be reproducible.
#[inline]
pub(crate) fn mix(state: u64, word: u64) -> u64 {
    let product = u128::from(state ^ word ^ 0x2545_F491_4F6C_DD1D) * 0x9E37_79B9_7F4A_7C15;
    ((product >> 64) as u64 ^ product as u64).wrapping_add(state.rotate_left(23))
}
