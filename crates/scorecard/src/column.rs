//! A value for each row, binned so that all tests on it can be scored in one pass, and rules of such
//! tests. A column may count the rows that pass a rule, so the two nest.

use std::sync::{Arc, OnceLock};

use relsep_core::{BitSet, Calendar, Query, Step, Time, Var};

use crate::cuts::{self, Unit};
use crate::tuning::{AND_CHARGE, ATOM_CHARGE, CHOICE_CHARGE, OR_CHARGE};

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
    /// The mean of the values at so many latest times.
    Last(String, usize),
    /// The number of different categories.
    Distinct(String),
    /// The age of the first row, by this column.
    Tenure(String),
    /// The length of a text of the one row there.
    Length(String),
    /// Whether a text, as `(table, column)`, has one of these words, out of so many.
    Mentions(String, String, Vec<String>, usize),
    /// One column of the examples over another, and one less another.
    Ratio([Arc<Column>; 2]),
    Difference([Arc<Column>; 2]),
    /// The age of the latest row that passes, by this column.
    Recency(String, Rule),
    /// A part of the example's cutoff.
    Calendar(Calendar),
    /// Whether a query holds of the row.
    Clause(Query),
    /// A line that the user has given, with the bin of each of its bands. With no bands, the column
    /// holds its answers.
    Given(Arc<relsep_core::Line>, Vec<u8>),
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
    /// The bins that each hold a code, and no quantity.
    pub(crate) special: Vec<u8>,
    /// The numbers behind the bins, if they may go into a ratio.
    pub(crate) values: Option<Vec<f32>>,
    /// The length of its name, once that is known, unless it may not have a line.
    pub(crate) words: OnceLock<Option<usize>>,
}

/// A test on a column, by the index of a cut or by category codes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Split {
    AtLeast(u8),
    Below(u8),
    In(Vec<u32>),
    Not(u32),
    /// The nulls, or the rows with a special code.
    Bin(u8),
}

#[derive(Clone, Debug)]
pub(crate) struct Literal {
    pub(crate) column: Arc<Column>,
    pub(crate) split: Split,
}

/// A conjunction. With no literal it passes every row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rule(pub(crate) Vec<Literal>);

impl Split {
    /// Whether it passes the rows of a bin or category.
    pub(crate) fn has(&self, bin: u32) -> bool {
        match self {
            Self::AtLeast(cut) => bin >= u32::from(*cut) + 2,
            Self::Below(cut) => (1..u32::from(*cut) + 2).contains(&bin),
            Self::In(codes) => codes.contains(&bin),
            Self::Not(code) => bin != 0 && bin != *code,
            Self::Bin(own) => bin == u32::from(*own),
        }
    }
}

impl Source {
    /// The attribute that it sums up, if any.
    pub(crate) fn column(&self) -> Option<&str> {
        match self {
            Self::Value(_, name)
            | Self::Recency(name, _)
            | Self::Last(name, _)
            | Self::Sum(name)
            | Self::Mean(name)
            | Self::Min(name)
            | Self::Max(name)
            | Self::Distinct(name) => Some(name),
            _ => None,
        }
    }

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

    /// Whether each of the `codes` is in the `set`.
    pub(crate) fn among(codes: &[u32], set: &BitSet) -> Self {
        let flags = Vec::from_iter((0..set.universe()).map(|code| set.contains(code)));
        Self::flags(codes.iter().map(|&code| Some(flags[code as usize])))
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
            Source::Ratio(parts) | Source::Difference(parts) => {
                (parts[0].atoms + parts[1].atoms, None)
            }
            _ => (1, None),
        };
        let own = own + path.atoms() + usize::from(window.is_some());
        let charge = ATOM_CHARGE * own as f64 + CHOICE_CHARGE * (choices as f64).ln();
        let atoms = own + filter.map_or(0, Rule::atoms);
        let choice = match &source {
            Source::Mentions(.., words, all) => {
                CHOICE_CHARGE * (*all as f64).ln() + list_charge(words.len(), *all)
            }
            Source::Ratio(_) | Source::Difference(_) => 2.0 * AND_CHARGE,
            _ => 0.0,
        };
        let charge = charge + choice + filter.map_or(0.0, Rule::charge);
        (choices > 0).then(|| Self {
            path: path.clone(),
            window,
            monotone: matches!(
                source,
                Source::Member(_) | Source::Clause(_) | Source::Mentions(..)
            ),
            atoms,
            charge,
            source,
            cells,
            fingerprint,
            special: Vec::new(),
            values: None,
            words: OnceLock::new(),
        })
    }

    /// With its numbers, unless it is too long to be half of a ratio.
    pub(crate) fn keeping(self, values: impl FnOnce() -> Vec<f32>) -> Self {
        let values = (self.atoms <= 3 + usize::from(self.window.is_some())).then(values);
        Self { values, ..self }
    }

    /// The same measure with these numbers for its rows, and these cuts. They count as reached a
    /// `slack` early.
    pub(crate) fn recut(
        &self,
        values: &[f64],
        cuts: Vec<f64>,
        special: Vec<u8>,
        slack: impl Fn(f64) -> f64,
    ) -> Self {
        let edges = Vec::from_iter(cuts.iter().map(|&cut| cut - slack(cut)));
        let bin = |value: &f64| {
            u8::from(!value.is_nan()) + edges.partition_point(|edge| edge <= value) as u8
        };
        let (Cells::Ordered { unit, .. }, bins) = (&self.cells, values.iter().map(bin).collect())
        else {
            unreachable!("a category has no cuts");
        };
        let (path, source, cells) = (
            self.path.clone(),
            self.source.clone(),
            Cells::Ordered {
                bins,
                cuts,
                unit: *unit,
            },
        );
        Self {
            path,
            source,
            cells,
            special,
            values: None,
            words: self.words.clone(),
            ..*self
        }
    }

    pub(crate) fn cuts(&self) -> &[f64] {
        match &self.cells {
            Cells::Ordered { cuts, .. } => cuts,
            Cells::Category { .. } => &[],
        }
    }

    /// Whether a line cuts it into bands. Any other holds or does not.
    pub(crate) fn has_bands(&self) -> bool {
        !self.monotone && self.path.cycle.is_none() && !matches!(self.source, Source::Missing(..))
    }

    /// Whether the two measure the same, however they are cut.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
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
